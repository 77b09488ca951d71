// A profiler for NVTX, which a program loads if NVTX_INJECTION64_PATH names the stand-in.
// hip.cpp gives it the ranges of ROCTx too.
#include <cstddef>
#include <string>

#include "driver.h"

namespace {

// From `nvtxTypes.h`.
constexpr unsigned callbacks_table = 1;
constexpr unsigned core_module = 1;
constexpr unsigned range_push_a = 9;
constexpr unsigned range_pop = 11;

using Function = void (*)();

struct Callbacks {
    std::size_t size;
    int (*module_table)(unsigned module, Function*** table, unsigned* length);
};

// Ranges belong to a thread.
thread_local std::string ranges;
// What the test has last asked for, and is still reading.
thread_local std::string taken;

}  // namespace

int stand_in::push_range(const char* name) {
    ranges.append("(").append(name);
    return 0;
}

int stand_in::pop_range() {
    ranges.append(")");
    return 0;
}

extern "C" {

int InitializeInjectionNvtx2(const void* (*export_table)(unsigned)) {
    const auto* callbacks = static_cast<const Callbacks*>(export_table(callbacks_table));
    Function** table = nullptr;
    unsigned length = 0;
    if (callbacks == nullptr || callbacks->size < sizeof(Callbacks) ||
        callbacks->module_table(core_module, &table, &length) == 0 || length <= range_pop) {
        return 0;
    }
    *table[range_push_a] = reinterpret_cast<Function>(stand_in::push_range);
    *table[range_pop] = reinterpret_cast<Function>(stand_in::pop_range);
    return 1;
}

// This thread's ranges since the last call, as in `(outer(inner))`.
const char* stand_in_ranges() {
    taken.swap(ranges);
    ranges.clear();
    return taken.c_str();
}

}  // extern "C"
