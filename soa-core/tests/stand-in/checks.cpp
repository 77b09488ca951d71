// Runs a kernel under watch. A stand-in compiler has g++ put a call to one of the functions here
// before each load and store, and at each undefined integer operation or cast.
#undef _FORTIFY_SOURCE  // It refuses a jump to another stack.
#include <dlfcn.h>

#include <csetjmp>

#include "threads.h"

using namespace stand_in;

namespace {

// The launch that is running. The driver's lock is held throughout.
struct Watch {
    const Context* context;
    const Entry* entry;
    Result crash;
    // Null if the program is not to blame.
    const char* reason;
    // How often the kernel has read its clock.
    long long readings;
    std::jmp_buf exit;
} watch;

std::uintptr_t as_address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Whether `address` is in the kernel's own module, as its tables of constants are.
bool is_in_module(std::uintptr_t address) {
    Dl_info found, own;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return dladdr(reinterpret_cast<const void*>(address), &found) != 0 && dladdr(watch.entry, &own) != 0 &&
           found.dli_fbase == own.dli_fbase;
}

void check(std::uintptr_t address, std::size_t size) {
    if (address > as_address(__builtin_frame_address(0)) && address < stack_top) {
        return;
    }
    if (address >= as_address(watch.entry->shared) && address + size <= as_address(watch.entry->shared_end)) {
        return;
    }
    preempt();
    driver().bytes_accessed += static_cast<long>(size);
    if (!holds(watch.context->allocations, address, size) && !holds(watch.context->pinned, address, size) &&
        !is_in_module(address)) {
        crash(illegal_address, "a kernel's access is out of bounds");
    }
    if (address % size != 0) {
        crash(misaligned_address, "a kernel's access is misaligned");
    }
}

[[noreturn]] void undefined() { crash(launch_failed, "a kernel's arithmetic is undefined in C"); }

}  // namespace

void stand_in::crash(Result result, const char* reason) {
    watch.crash = result;
    watch.reason = reason;
    std::longjmp(watch.exit, 1);
}

Result stand_in::run_checked(Launch& launch, const Context& context) {
    std::vector<void*> arguments;
    arguments.reserve(launch.arguments.size());
    for (auto& bytes : launch.arguments) {
        arguments.push_back(bytes.data());
    }
    watch.context = &context;
    watch.entry = launch.entry;
    watch.readings = 0;
    if (setjmp(watch.exit) != 0) {
        return watch.reason == nullptr ? watch.crash : reject(watch.crash, watch.reason);
    }
    run_threads(launch, arguments.data());
    return success;
}

#define CHECK_ACCESSES_OF(size)                                                       \
    void __asan_load##size##_noabort(std::uintptr_t address) { check(address, size); } \
    void __asan_store##size##_noabort(std::uintptr_t address) { check(address, size); }

extern "C" {

// Each reading is a million cycles after the one before.
long long clock64() {
    if (++watch.readings > 1 && !driver().is_host_waiting) {
        crash(not_ready, nullptr);
    }
    return watch.readings * 1000000;
}

// AMD's steady clock has a twentieth of those ticks.
long long wall_clock64() { return clock64() / 20; }

void stand_in_crash() { crash(contained, nullptr); }

void stand_in_access(const void* address, std::size_t size) { check(as_address(address), size); }

CHECK_ACCESSES_OF(1)
CHECK_ACCESSES_OF(2)
CHECK_ACCESSES_OF(4)
CHECK_ACCESSES_OF(8)
CHECK_ACCESSES_OF(16)

// The reads of a `memcpy`.
void __asan_loadN_noabort(std::uintptr_t address, std::size_t size) { check(address, size); }

void __ubsan_handle_add_overflow() { undefined(); }
void __ubsan_handle_sub_overflow() { undefined(); }
void __ubsan_handle_mul_overflow() { undefined(); }
void __ubsan_handle_negate_overflow() { undefined(); }
void __ubsan_handle_divrem_overflow() { undefined(); }
void __ubsan_handle_shift_out_of_bounds() { undefined(); }
void __ubsan_handle_float_cast_overflow() { undefined(); }
void __ubsan_handle_out_of_bounds() { crash(illegal_address, "a kernel's index is beyond its array"); }

}  // extern "C"
