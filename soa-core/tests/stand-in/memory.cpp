// Device memory, which is host memory with every use checked.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "calls.h"

using namespace stand_in;

namespace {

constexpr std::size_t page = 4096;
// Keeps neighbours apart, so that an overrun of one does not pass as a use of the next.
constexpr std::size_t gap = page;
// New memory is not zero on a GPU either. Only its start is filled, so that huge tables cost little.
constexpr int junk = 0xA5;
constexpr std::size_t most_junk = 1 << 20;

std::size_t available(const Context& context) {
    const auto subtract = [](std::size_t left, const auto& block) { return left - block.second; };
    return std::accumulate(context.allocations.begin(), context.allocations.end(), capacity(), subtract);
}

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

Result allocate(Allocations& allocations, void** pointer, std::size_t size) {
    if (size == 0) {
        return reject(invalid_value, "the size is 0");
    }
    *pointer = mmap(nullptr, size + gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (*pointer == MAP_FAILED) {
        return out_of_memory;
    }
    std::memset(*pointer, junk, std::min(size, most_junk));
    allocations[address(*pointer)] = size;
    current_context()->serial_numbers[address(*pointer)] = driver().calls;
    return success;
}

// This does not wait for queued work: the real driver may, but does not promise to.
Result release(Allocations& allocations, std::uintptr_t start) {
    const auto block = allocations.find(start);
    if (block == allocations.end()) {
        return reject(invalid_value, "a double free, or memory of another context");
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer.
    munmap(reinterpret_cast<void*>(start), block->second + gap);
    allocations.erase(block);
    return success;
}

Result check_bounds(const Context& context, const void* on_device, std::size_t size) {
    const bool fits = holds(context.allocations, address(on_device), size);
    return fits ? success : reject(invalid_value, "a copy of " + std::to_string(size) + " bytes is out of bounds");
}

// These copies use the default stream, which waits for all blocking ones.
Result copy(Context& context, void* to, const void* from, std::size_t size, const void* on_device) {
    Result result = check_bounds(context, on_device, size);
    result = result == success ? synchronize(context) : result;
    if (result == success) {
        std::memcpy(to, from, size);
        driver().bytes_copied += static_cast<long>(size);
    }
    return result;
}

// Queues `work`, if `check` passes now and again when its turn comes.
Result defer(Stream& stream, const std::function<Result()>& check, const std::function<void()>& work) {
    const Result result = check();
    return result != success ? result : enqueue(stream, [check, work] {
        if (check() != success) {
            return reject(illegal_address, "memory was freed before the copy that uses it ran");
        }
        work();
        return success;
    });
}

// Whole pages of zeros are left to the system.
void fill(char* start, int byte, std::size_t size) {
    const std::size_t paged = byte == 0 && address(start) % page == 0 ? size / page * page : 0;
    madvise(start, paged, MADV_DONTNEED);
    std::memset(start + paged, byte, size - paged);
}

}  // namespace

// The real driver takes pageable memory too, but then stages it and waits.
Result stand_in::copy_later(Context& context, Stream& stream, void* to, const void* from, std::size_t size,
                            bool to_device) {
    const auto check = [=, &context] {
        if (!holds(context.pinned, address(to_device ? from : to), size)) {
            return reject(invalid_value, "an asynchronous copy needs pinned memory");
        }
        return check_bounds(context, to_device ? to : from, size);
    };
    driver().bytes_copied += static_cast<long>(size);
    driver().copying_streams.insert(&stream);
    return defer(stream, check, [=] { std::memcpy(to, from, size); });
}

Result stand_in::fill_later(Context& context, Stream& stream, char* start, int byte, std::size_t size) {
    const auto check = [=, &context] { return check_bounds(context, start, size); };
    return defer(stream, check, [=] { fill(start, byte, size); });
}

bool stand_in::holds(const Allocations& allocations, std::uintptr_t address, std::size_t size) {
    auto block = allocations.upper_bound(address);
    if (block == allocations.begin()) {
        return false;
    }
    --block;
    const std::size_t offset = address - block->first;
    return offset <= block->second && size <= block->second - offset;
}

void stand_in::release_memory(Context& context) {
    for (Allocations* allocations : {&context.allocations, &context.pinned}) {
        while (!allocations->empty()) {
            release(*allocations, allocations->begin()->first);
        }
    }
}

// A `CUdeviceptr` is a 64-bit integer, which is passed as a pointer is.
extern "C" {

Result cuMemAlloc_v2(void** pointer, std::size_t size) {
    return call_in_context(__func__, [&](Context& context) {
        return size > available(context) ? out_of_memory : allocate(context.allocations, pointer, size);
    });
}

Result cuMemFree_v2(void* pointer) {
    return call_in_context(__func__, [&](Context& context) { return release(context.allocations, address(pointer)); });
}

Result cuMemAllocHost_v2(void** pointer, std::size_t size) {
    return call_in_context(__func__, [&](Context& context) { return allocate(context.pinned, pointer, size); });
}

Result cuMemFreeHost(void* pointer) {
    return call_in_context(__func__, [&](Context& context) { return release(context.pinned, address(pointer)); });
}

Result cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
    return call_in_context(__func__, [&](Context& context) {
        *free = available(context);
        *total = capacity();
        return success;
    });
}

Result cuMemcpyHtoD_v2(void* to, const void* from, std::size_t size) {
    return call_in_context(__func__, [&](Context& context) { return copy(context, to, from, size, to); });
}

Result cuMemcpyDtoH_v2(void* to, const void* from, std::size_t size) {
    return call_in_context(__func__, [&](Context& context) { return copy(context, to, from, size, from); });
}

Result cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t size, Stream* stream) {
    return call_on_stream(__func__, stream,
                          [&](Context& context) { return copy_later(context, *stream, to, from, size, true); });
}

Result cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t size, Stream* stream) {
    return call_on_stream(__func__, stream,
                          [&](Context& context) { return copy_later(context, *stream, to, from, size, false); });
}

Result cuMemcpyDtoDAsync_v2(void* to, const void* from, std::size_t size, Stream* stream) {
    return call_on_stream(__func__, stream, [&](Context& context) {
        const auto check = [=, &context] {
            const Result result = check_bounds(context, to, size);
            return result == success ? check_bounds(context, from, size) : result;
        };
        return defer(*stream, check, [=] { std::memcpy(to, from, size); });
    });
}

Result cuMemsetD8Async(char* start, unsigned char byte, std::size_t size, Stream* stream) {
    return call_on_stream(__func__, stream,
                          [&](Context& context) { return fill_later(context, *stream, start, byte, size); });
}

}  // extern "C"
