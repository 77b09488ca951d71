// What the parts of the stand-in CUDA driver share.
#ifndef STAND_IN_DRIVER_H
#define STAND_IN_DRIVER_H

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "entry.h"

namespace stand_in {

// The values of `CUresult`.
enum Result : int {
    success = 0,
    invalid_value = 1,
    out_of_memory = 2,
    not_initialized = 3,
    no_device = 100,
    invalid_device = 101,
    invalid_image = 200,
    invalid_context = 201,
    no_binary_for_gpu = 209,
    invalid_handle = 400,
    not_found = 500,
    illegal_address = 700,
    context_is_destroyed = 709,
    misaligned_address = 716,
    launch_failed = 719,
};

// The first address of each block of device memory, and its size.
using Allocations = std::map<std::uintptr_t, std::size_t>;

struct Module {
    void* library;
    std::set<const Entry*> functions;
};

struct Launch {
    const Entry* entry;
    Dim3 grid, block;
    std::vector<std::vector<char>> arguments;
};

// Launches wait here for a synchronisation, so that a missing one shows.
struct Stream {
    std::deque<Launch> queue;
};

// The primary context of one device.
struct Context {
    int retained = 0;
    // As on a GPU, a kernel that crashes fails every later call in its context.
    Result crash = success;
    Allocations allocations;
    std::set<Module*> modules;
    std::set<Stream*> streams;
};

struct Driver {
    bool initialized = false;
    int rejections = 0;
    // One for each device.
    std::deque<Context> contexts;
};

// Only for use inside `call`, which holds the lock.
Driver& driver();
Context*& current_context();

// The number in an environment variable.
long setting(const char* name, long otherwise);
// The compute capability, such as 90.
inline long architecture() { return setting("SOA_STAND_IN_ARCH", 90); }

// Runs the body of the driver function `name`.
Result call(const char* name, const std::function<Result()>& body);
// The same for a function that needs a current context.
Result call_in_context(const char* name, const std::function<Result(Context&)>& body);

// Reports a misuse of the driver and returns `result`. The process then exits with a failure,
// because a destructor such as cust's ignores what a call returns.
Result reject(Result result, const std::string& reason);

// Whether one allocation holds all `size` bytes at `address`.
bool holds(const Allocations& allocations, std::uintptr_t address, std::size_t size);
// Runs all threads of a launch, and rejects a bad access or undefined arithmetic.
Result run_checked(Launch& launch, const Allocations& allocations);
// Runs the launches that wait in all streams.
Result synchronize(Context& context);

}  // namespace stand_in

#endif
