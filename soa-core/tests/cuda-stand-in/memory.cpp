// Device memory, which is host memory with every use checked.
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "driver.h"

using namespace stand_in;

namespace {

constexpr std::size_t alignment = 256;
// Keeps neighbours apart, so that an overrun of one does not pass as a use of the next.
constexpr std::size_t gap = 4096;
// New memory is not zero on a GPU either.
constexpr int junk = 0xA5;

std::size_t capacity() { return setting("SOA_STAND_IN_MEMORY", 8L << 30); }

std::size_t available(const Context& context) {
    const auto subtract = [](std::size_t left, const auto& block) { return left - block.second; };
    return std::accumulate(context.allocations.begin(), context.allocations.end(), capacity(), subtract);
}

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// These copies use the default stream, which waits for all others.
Result copy(Context& context, void* to, const void* from, std::size_t size, const void* on_device) {
    if (!holds(context.allocations, address(on_device), size)) {
        return reject(invalid_value, "a copy of " + std::to_string(size) + " bytes is out of bounds");
    }
    const Result result = synchronize(context);
    if (result == success) {
        std::memcpy(to, from, size);
    }
    return result;
}

}  // namespace

bool stand_in::holds(const Allocations& allocations, std::uintptr_t address, std::size_t size) {
    auto block = allocations.upper_bound(address);
    if (block == allocations.begin()) {
        return false;
    }
    --block;
    const std::size_t offset = address - block->first;
    return offset <= block->second && size <= block->second - offset;
}

// A `CUdeviceptr` is a 64-bit integer, which is passed as a pointer is.
extern "C" {

Result cuMemAlloc_v2(void** pointer, std::size_t size) {
    return call_in_context(__func__, [&](Context& context) {
        if (size == 0) {
            return reject(invalid_value, "the size is 0");
        }
        if (size > available(context) || posix_memalign(pointer, alignment, size + gap) != 0) {
            return out_of_memory;
        }
        std::memset(*pointer, junk, size);
        context.allocations[address(*pointer)] = size;
        return success;
    });
}

// This does not wait for launches: the real one may, but does not promise to.
Result cuMemFree_v2(void* pointer) {
    return call_in_context(__func__, [&](Context& context) {
        if (context.allocations.erase(address(pointer)) == 0) {
            return reject(invalid_value, "a double free, or memory of another context");
        }
        std::free(pointer);
        return success;
    });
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

}  // extern "C"
