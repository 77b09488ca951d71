// How the threads of a launch are run, and what the checks of their accesses must know of that.
#ifndef STAND_IN_THREADS_H
#define STAND_IN_THREADS_H

#include "driver.h"

namespace stand_in {

// Runs all threads of a launch to their ends, or until one crashes.
void run_threads(const Launch& launch, void* const* arguments);

// The locals of the thread that is running are below this address.
inline std::uintptr_t stack_top = 0;

// Now and then lets other threads and blocks run, in a kernel whose threads meet.
void preempt();

// Ends the launch. `reason` is null if the program is not to blame.
[[noreturn]] void crash(Result result, const char* reason);

}  // namespace stand_in

#endif
