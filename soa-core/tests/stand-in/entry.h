// How the stand-in driver calls a kernel that a stand-in compiler has compiled.
#ifndef STAND_IN_ENTRY_H
#define STAND_IN_ENTRY_H

namespace stand_in {

struct Dim3 {
    unsigned x, y, z;
};

// The place of one thread in a launch.
struct Thread {
    Dim3 grid, block, block_index, index;
};

// A module exports one for each kernel, as `stand_in_entry_<name>`.
struct Entry {
    // The size of each parameter, and then 0.
    const unsigned* sizes;
    // In a block, by its `__launch_bounds__`.
    unsigned most_threads;
    // Whether its threads meet or wait for each other, so that each needs a stack of its own.
    bool has_fibres;
    // All `__shared__` variables of its module.
    char *shared, *shared_end;
    // Sets `threadIdx` and the like, for a thread that goes on.
    void (*enter)(const Thread& thread);
    void (*run)(const Thread& thread, void* const* arguments);
};

}  // namespace stand_in

#endif
