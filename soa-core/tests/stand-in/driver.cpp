// What every call of the stand-in driver goes through: the lock, injected failures and rejections.
#include "driver.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace stand_in {
namespace {

constexpr int exit_after_rejection = 70;

std::mutex lock;
const char* running = "";

std::map<std::string, long>& calls_of() {
    static auto* const counts = new std::map<std::string, long>;
    return *counts;
}

bool is_open(const Context& context) { return context.retained > 0 || !vendor.retains_contexts; }

// See `stand_in_fail_call`.
struct {
    long calls_left = 0;
    Result result = success;
    bool loses_device = false;
} countdown;

// `SOA_STAND_IN_FAIL=cuInit:803` makes that function return that code.
Result failure_of(const char* name) {
    const char* wanted = std::getenv("SOA_STAND_IN_FAIL");
    const std::size_t length = std::strlen(name);
    if (wanted == nullptr || std::strncmp(wanted, name, length) != 0 || wanted[length] != ':') {
        return success;
    }
    return static_cast<Result>(std::atoi(wanted + length + 1));
}

Result injected_failure(const char* name) {
    if (countdown.calls_left > 0 && --countdown.calls_left == 0) {
        for (Context& context : driver().contexts) {
            if (countdown.loses_device && is_open(context)) {
                context.crash = countdown.result;
            }
        }
        return countdown.result;
    }
    const Result failure = failure_of(running);
    return failure != success ? failure : failure_of(name);
}

// A wait or a release fails by passing on the error of earlier work, when its own is done.
bool fails_afterwards(const char* name) {
    const std::array verbs = {"Synchronize", "Free", "Destroy", "Unload", "Release"};
    return std::any_of(verbs.begin(), verbs.end(), [&](const char* verb) { return std::strstr(name, verb); });
}

__attribute__((destructor)) void fail_if_misused() {
    if (driver().rejections > 0) {
        std::fprintf(stderr, "%s stand-in: %d calls were rejected\n", vendor.name, driver().rejections);
        std::_Exit(exit_after_rejection);
    }
}

}  // namespace

Driver& driver() {
    // Never destroyed, since other threads may still call in while the process exits.
    static auto* const state = new Driver;
    return *state;
}

Context*& current_context() {
    thread_local Context* context = nullptr;
    return context;
}

const char*& outer_function() {
    thread_local const char* name = nullptr;
    return name;
}

long setting(const char* name, long otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : std::atol(text);
}

Result call(const char* name, const std::function<Result()>& body) {
    const std::lock_guard guard(lock);
    running = outer_function() == nullptr ? name : outer_function();
    ++driver().calls;
    ++calls_of()[name];
    calls_of()[running] += running == name ? 0 : 1;
    const Result failure = injected_failure(name);
    if (failure != success && !fails_afterwards(name)) {
        return failure;
    }
    if (!driver().initialized && std::strcmp(name, "cuInit") != 0) {
        return reject(not_initialized, "cuInit has not succeeded");
    }
    const Result result = body();
    return failure != success ? failure : result;
}

Result call_in_context(const char* name, const std::function<Result(Context&)>& body) {
    return call(name, [&] {
        Context* context = current_context();
        if (context == nullptr) {
            return reject(invalid_context, "no context is current on this thread");
        }
        if (!is_open(*context)) {
            return reject(context_is_destroyed, "the current context has been released");
        }
        return context->crash != success ? context->crash : body(*context);
    });
}

bool is_empty(const Context& context) {
    return context.allocations.empty() && context.pinned.empty() && context.modules.empty() &&
           context.streams.empty() && context.events.empty() && context.graphs.empty() &&
           context.executable_graphs.empty();
}

// A real driver frees what is left in a context, so a leak would never show there.
Result destroy(Context& context) {
    const std::size_t allocations = context.allocations.size() + context.pinned.size();
    const std::size_t graphs = context.graphs.size() + context.executable_graphs.size();
    const bool empty = is_empty(context);
    const std::string left = std::to_string(allocations) + " allocations, " + std::to_string(context.modules.size()) +
                             " modules, " + std::to_string(context.streams.size()) + " streams, " +
                             std::to_string(context.events.size()) + " events and " + std::to_string(graphs) + " graphs";
    const bool crashed = context.crash != success;
    release_memory(context);
    context = Context();
    return empty || crashed ? success : reject(invalid_context, "the context leaks " + left);
}

Result reject(Result result, const std::string& reason) {
    ++driver().rejections;
    std::fprintf(stderr, "%s stand-in: %s: %s\n", vendor.name, running, reason.c_str());
    return result;
}

}  // namespace stand_in

// What tests call to steer and to watch the stand-in.
extern "C" {

// Makes the `nth` call from now return `code`, and with `loses_device` all later ones in open
// contexts too. Returns how many calls the previous countdown had left.
long stand_in_fail_call(long nth, int code, bool loses_device) {
    const std::lock_guard guard(stand_in::lock);
    const long left = stand_in::countdown.calls_left;
    stand_in::countdown = {nth, static_cast<stand_in::Result>(code), loses_device};
    return left;
}

long stand_in_calls_of(const char* function) {
    const std::lock_guard guard(stand_in::lock);
    return stand_in::calls_of()[function];
}

// The streams of the first device that the default stream waits for.
long stand_in_blocking_streams() {
    const std::lock_guard guard(stand_in::lock);
    const auto& all = stand_in::driver().contexts.front().streams;
    return std::count_if(all.begin(), all.end(), [](const auto* stream) { return stream->is_blocking; });
}

// Whether the first device has a user of its context, or under HIP, which counts none, anything on it.
bool stand_in_is_in_use() {
    const std::lock_guard guard(stand_in::lock);
    const auto& all = stand_in::driver().contexts;
    return !all.empty() && (all.front().retained > 0 || !stand_in::is_empty(all.front()));
}

long stand_in_calls_timed() { return stand_in::driver().calls_timed; }
long stand_in_waits() { return stand_in::driver().waits; }
long stand_in_copying_streams() { return static_cast<long>(stand_in::driver().copying_streams.size()); }
long stand_in_bytes_copied() { return stand_in::driver().bytes_copied; }
long stand_in_bytes_accessed() { return stand_in::driver().bytes_accessed; }

}  // extern "C"
