// What the parts of the stand-in driver share. They have CUDA's functions, on which hip.cpp builds HIP's.
#ifndef STAND_IN_DRIVER_H
#define STAND_IN_DRIVER_H

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "entry.h"

namespace stand_in {

// The values of `CUresult`, and of `hipError_t`.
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
    contained = 226,
    invalid_handle = 400,
    not_found = 500,
    not_ready = 600,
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

// Launches, copies and events wait here for a synchronisation, so that a missing one shows.
struct Stream {
    std::deque<std::function<Result()>> queue;
    // How many have ever been queued.
    std::size_t queued = 0;
    // Whether the default stream waits for it.
    bool is_blocking = true;
};

struct Moment {
    std::chrono::steady_clock::time_point on_clock;
    // How many calls the host had made.
    long calls;
};

struct Event {
    bool is_timed;
    // Where it was last recorded, and how many of that stream's work it follows.
    Stream* stream = nullptr;
    std::size_t place = 0;
    // Shared with the queue, which may outlive the event. It is empty until the event has happened.
    std::shared_ptr<std::optional<Moment>> time = nullptr;
};

struct Graph;
struct ExecutableGraph;

// The primary context of one device.
struct Context {
    int retained = 0;
    // As on a GPU, a kernel that crashes fails every later call in its context.
    Result crash = success;
    Allocations allocations;
    Allocations pinned;
    // Tells each of those from an earlier one at the same address.
    std::map<std::uintptr_t, long> serial_numbers;
    std::set<Event*> events;
    std::set<Graph*> graphs;
    std::set<ExecutableGraph*> executable_graphs;
    std::set<Module*> modules;
    std::set<Stream*> streams;
};

struct Driver {
    bool initialized = false;
    int rejections = 0;
    // How often the host has waited, and the bytes that have crossed to or from it.
    long waits = 0;
    long bytes_copied = 0;
    // The bytes of device memory that kernels have loaded or stored.
    long bytes_accessed = 0;
    std::set<const Stream*> copying_streams;
    // All calls of the host, and those that came between the events of a reading.
    long calls = 0;
    long calls_timed = 0;
    // Whether the host waits for the kernel that is running, and so cannot end its spinning.
    bool is_host_waiting = true;
    // One for each device.
    std::deque<Context> contexts;
};

// What differs between CUDA and HIP below their functions. cuda.cpp defines it, or else hip.cpp.
struct Vendor {
    const char* name;
    // The variable that makes each launch wait.
    const char* launch_blocking;
    // In all blocks of a launch, along one axis.
    std::uint64_t most_threads;
    // Whether a context lives only while it has users.
    bool retains_contexts;
    long (*usual_warp)();
    // Whether the device runs code of that kind for that target, as in `sm` and `90`.
    bool (*runs)(const std::string& kind, const std::string& target);
};
extern const Vendor vendor;

// The function of HIP that this thread is in, if any. The call of CUDA's that serves it has both names.
const char*& outer_function();

// Only for use inside `call`, which holds the lock.
Driver& driver();
Context*& current_context();

// The number in an environment variable.
long setting(const char* name, long otherwise);
// The threads in a warp: a power of two up to 64.
inline long warp_width() { return setting("SOA_STAND_IN_WARP", vendor.usual_warp()); }
// The bytes of L2.
inline int cache_bytes() { return static_cast<int>(setting("SOA_STAND_IN_CACHE", 1L << 16)); }

// Runs the body of the driver function `name`.
Result call(const char* name, const std::function<Result()>& body);
// The same for a function that needs a current context.
Result call_in_context(const char* name, const std::function<Result(Context&)>& body);
// The same for a function that needs one of that context's streams.
Result call_on_stream(const char* name, Stream* stream, const std::function<Result(Context&)>& body);

// Reports a misuse of the driver and returns `result`. The process then exits with a failure,
// because a destructor such as cust's ignores what a call returns.
Result reject(Result result, const std::string& reason);

// Whether one allocation holds all `size` bytes at `address`.
bool holds(const Allocations& allocations, std::uintptr_t address, std::size_t size);
// Runs all threads of a launch, and rejects a bad access or undefined arithmetic. A kernel that
// spins on its clock while the host goes on gives `not_ready`, and must be run again later.
Result run_checked(Launch& launch, const Context& context);
// Checks `launch`, and gives it a copy of each of its arguments.
Result complete_launch(const Context& context, Launch& launch, unsigned shared_bytes, const char* const* arguments,
                       void** extra);
// These queue their work, and check its module or its memory again when its turn comes.
Result launch_later(Context& context, Stream& stream, const Launch& launch);
Result copy_later(Context& context, Stream& stream, void* to, const void* from, std::size_t size, bool to_device);
Result fill_later(Context& context, Stream& stream, char* start, int byte, std::size_t size);
// Queues `work`, which gives the crash that it causes, if any.
Result enqueue(Stream& stream, std::function<Result()> work);
// Runs what waits in a stream, until it has run `place` in all.
Result drain(Context& context, Stream& stream, std::size_t place = SIZE_MAX);
// Runs what waits in all streams that the default one waits for.
Result synchronize(Context& context);
// The bytes of memory that each device has.
inline std::size_t capacity() { return setting("SOA_STAND_IN_MEMORY", 16L << 30); }
// Gives back all memory of a context.
void release_memory(Context& context);
bool is_empty(const Context& context);
// Empties a context, and rejects what was left in it unless it has crashed.
Result destroy(Context& context);
// What a profiler is told when a range starts and ends.
int push_range(const char* name);
int pop_range();

}  // namespace stand_in

#endif
