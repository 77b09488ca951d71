// A profiler for NVTX, which a program loads if NVTX_INJECTION64_PATH names the stand-in.
#include <cstddef>
#include <string>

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

int push(const char* name) {
    ranges.append("(").append(name);
    return 0;
}

int pop() {
    ranges.append(")");
    return 0;
}

}  // namespace

extern "C" {

int InitializeInjectionNvtx2(const void* (*export_table)(unsigned)) {
    const auto* callbacks = static_cast<const Callbacks*>(export_table(callbacks_table));
    Function** table = nullptr;
    unsigned length = 0;
    if (callbacks == nullptr || callbacks->size < sizeof(Callbacks) ||
        callbacks->module_table(core_module, &table, &length) == 0 || length <= range_pop) {
        return 0;
    }
    *table[range_push_a] = reinterpret_cast<Function>(push);
    *table[range_pop] = reinterpret_cast<Function>(pop);
    return 1;
}

// This thread's ranges since the last call, as in `(outer(inner))`.
const char* stand_in_ranges() {
    taken.swap(ranges);
    ranges.clear();
    return taken.c_str();
}

}  // extern "C"
