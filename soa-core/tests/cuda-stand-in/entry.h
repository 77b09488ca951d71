// How the stand-in driver calls a kernel that the stand-in NVRTC has compiled.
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
    void (*run)(const Thread& thread, void* const* arguments);
};

}  // namespace stand_in

#endif
