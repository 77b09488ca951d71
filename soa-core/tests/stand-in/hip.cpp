// The stand-in HIP runtime. It has HIP's devices and structures, and leaves the work to CUDA's functions.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "calls.h"

using namespace stand_in;

namespace {

constexpr unsigned coherent = 0x40000000;
constexpr int host_to_device = 1;
constexpr int device_to_host = 2;
constexpr int device_to_device = 3;

// `hipDeviceProp_tR0600`.
struct Properties {
    std::array<char, 256> name;
    std::array<char, 32> before_memory;
    std::size_t memory;
    std::array<char, 12> before_warp;
    int warp;
    std::array<char, 304> before_cache;
    int cache;
    std::array<char, 540> before_target;
    std::array<char, 256> target;
    std::array<char, 56> rest;
};
static_assert(sizeof(Properties) == 1472);

thread_local Result last_error = success;

long rocm() { return setting("SOA_STAND_IN_ROCM", 7); }

std::string own_target() {
    const char* named = std::getenv("SOA_STAND_IN_GFX");
    return named == nullptr ? "gfx90a:sramecc+:xnack-" : named;
}

// Code is for one processor, and each feature that it names must be set as the device has it.
bool runs(const std::string& kind, const std::string& target) {
    const std::string own = ":" + own_target() + ":";
    std::istringstream parts(target);
    bool fits = kind == "amdgcn";
    for (std::string part; std::getline(parts, part, ':');) {
        fits = fits && own.find(":" + part + ":") != std::string::npos;
    }
    return fits;
}

// How many of `count` devices the list in `variable` leaves. It ends at a number that none has.
long visible(long count, const char* variable) {
    const char* list = std::getenv(variable);
    if (list == nullptr) {
        return count;
    }
    std::istringstream numbers(list);
    std::set<long> chosen;
    for (long number = 0; numbers >> number && number >= 0 && number < count; numbers.ignore()) {
        chosen.insert(number);
    }
    return static_cast<long>(chosen.size());
}

// Any function starts the runtime, and a thread starts on the first device.
bool has_devices() {
    static const bool has_any = [] {
        const long all = setting("SOA_STAND_IN_DEVICES", 1);
        driver().contexts.resize(visible(visible(all, "ROCR_VISIBLE_DEVICES"), "HIP_VISIBLE_DEVICES"));
        return driver().initialized = !driver().contexts.empty();
    }();
    if (has_any && current_context() == nullptr) {
        current_context() = &driver().contexts.front();
    }
    return has_any;
}

// Runs the HIP function `name`. In ROCm 6 a success clears the thread's last error, and in 7 it stays.
Result as(const char* name, const std::function<Result()>& body) {
    outer_function() = name;
    const Result result = has_devices() ? body() : no_device;
    last_error = result == success && rocm() >= 7 ? last_error : result;
    return result;
}

// For one that CUDA's `function` does with these arguments.
template <typename... Parameter, typename... Argument>
Result as(const char* name, Result (*function)(Parameter...), Argument... arguments) {
    return as(name, [&] { return function(arguments...); });
}

// For one about the devices. From ROCm 7 on, these too fail after a crash.
Result on_device(const char* name, int device, const std::function<void(Context&)>& body) {
    const auto checked = [&] {
        if (device < 0 || static_cast<std::size_t>(device) >= driver().contexts.size()) {
            return reject(invalid_device, "there is no device " + std::to_string(device));
        }
        const Result crash = rocm() >= 7 ? current_context()->crash : success;
        if (crash == success) {
            body(driver().contexts[device]);
        }
        return crash;
    };
    return as(name, [&] { return call(name, checked); });
}

Result refuse(const char* name, const char* reason) {
    return as(name, [&] { return call(name, [&] { return reject(invalid_value, reason); }); });
}

}  // namespace

const Vendor stand_in::vendor = {
    "HIP", "HIP_LAUNCH_BLOCKING", UINT32_MAX, false, [] { return own_target().rfind("gfx9", 0) == 0 ? 64L : 32L; }, runs};

extern "C" {

Result hipRuntimeGetVersion(int* version) {
    *version = static_cast<int>(rocm() * 10000000 + 125424);
    return success;
}

// It names only the codes that tests look for, and answers for any other as the real one does.
const char* hipGetErrorName(int code) {
    static const std::map<int, const char*> names = {{2, "hipErrorOutOfMemory"},
                                                     {200, "hipErrorInvalidImage"},
                                                     {214, "hipErrorECCNotCorrectable"},
                                                     {700, "hipErrorIllegalAddress"},
                                                     {701, "hipErrorLaunchOutOfResources"}};
    const auto found = names.find(code);
    return found == names.end() ? "hipErrorUnknown" : found->second;
}

Result hipGetLastError() { return std::exchange(last_error, success); }

Result hipGetDeviceCount(int* count) {
    return on_device(__func__, 0, [&](Context&) { *count = static_cast<int>(driver().contexts.size()); });
}

Result hipGetDevicePropertiesR0600(Properties* properties, int device) {
    return on_device(__func__, device, [&](Context&) {
        *properties = {};
        std::snprintf(properties->name.data(), properties->name.size(), "HIP stand-in (not a GPU)");
        std::snprintf(properties->target.data(), properties->target.size(), "%s", own_target().c_str());
        properties->memory = capacity();
        properties->warp = static_cast<int>(warp_width());
        properties->cache = cache_bytes();
    });
}

Result hipGetDevice(int* device) {
    return on_device(__func__, 0, [&](Context&) {
        const auto& all = driver().contexts;
        const auto is_it = [](const Context& context) { return &context == current_context(); };
        *device = static_cast<int>(std::find_if(all.begin(), all.end(), is_it) - all.begin());
    });
}

Result hipSetDevice(int device) {
    return on_device(__func__, device, [](Context& context) { current_context() = &context; });
}

// Unlike the real one, it also undoes a crash, so that one process can lose a device many times.
Result hipDeviceReset() {
    return as(__func__, [] { return call("hipDeviceReset", [] { return destroy(*current_context()); }); });
}

Result hipStreamCreateWithFlags(Stream** handle, unsigned flags) {
    return as(__func__, cuStreamCreateWithPriority, handle, flags, 0);
}
Result hipStreamSynchronize(Stream* stream) { return as(__func__, cuStreamSynchronize, stream); }
Result hipStreamDestroy(Stream* stream) { return as(__func__, cuStreamDestroy_v2, stream); }

Result hipEventCreateWithFlags(Event** handle, unsigned flags) { return as(__func__, cuEventCreate, handle, flags); }
Result hipEventDestroy(Event* event) { return as(__func__, cuEventDestroy_v2, event); }
Result hipEventRecord(Event* event, Stream* stream) { return as(__func__, cuEventRecord, event, stream); }
Result hipEventSynchronize(Event* event) { return as(__func__, cuEventSynchronize, event); }
Result hipEventElapsedTime(float* milliseconds, Event* start, Event* end) {
    return as(__func__, cuEventElapsedTime, milliseconds, start, end);
}

Result hipMalloc(void** pointer, std::size_t size) { return as(__func__, cuMemAlloc_v2, pointer, size); }
Result hipFree(void* pointer) { return as(__func__, cuMemFree_v2, pointer); }
Result hipHostFree(void* pointer) { return as(__func__, cuMemFreeHost, pointer); }
Result hipMemGetInfo(std::size_t* free, std::size_t* total) { return as(__func__, cuMemGetInfo_v2, free, total); }

Result hipHostMalloc(void** pointer, std::size_t size, unsigned flags) {
    return flags == coherent ? as(__func__, cuMemAllocHost_v2, pointer, size)
                             : refuse(__func__, "a running kernel sees the host's stores only in coherent memory");
}

Result hipMemcpyAsync(void* to, const void* from, std::size_t size, int kind, Stream* stream) {
    switch (kind) {
        case host_to_device: return as(__func__, cuMemcpyHtoDAsync_v2, to, from, size, stream);
        case device_to_host: return as(__func__, cuMemcpyDtoHAsync_v2, to, from, size, stream);
        case device_to_device: return as(__func__, cuMemcpyDtoDAsync_v2, to, from, size, stream);
        default: return refuse(__func__, "the stand-in's copies name their direction, and use the device");
    }
}

Result hipMemcpyHtoD(void* to, const void* from, std::size_t size) {
    return as(__func__, cuMemcpyHtoD_v2, to, from, size);
}

Result hipMemsetAsync(char* start, int byte, std::size_t size, Stream* stream) {
    return as(__func__, cuMemsetD8Async, start, static_cast<unsigned char>(byte), size, stream);
}

Result hipModuleLoadData(Module** handle, const char* image) {
    return as(__func__, cuModuleLoadDataEx, handle, image, 0U, nullptr, nullptr);
}
Result hipModuleUnload(Module* module) { return as(__func__, cuModuleUnload, module); }
Result hipModuleGetFunction(const Entry** entry, Module* module, const char* name) {
    return as(__func__, cuModuleGetFunction, entry, module, name);
}

Result hipModuleLaunchKernel(const Entry* entry, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                             unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream* stream,
                             const char* const* arguments, void** extra) {
    return as(__func__, cuLaunchKernel, entry, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
              arguments, extra);
}

// A program finds these if LD_PRELOAD names the stand-in, as a profiler has it name ROCTx.
int roctxRangePushA(const char* name) { return push_range(name); }
int roctxRangePop() { return pop_range(); }

}  // extern "C"
