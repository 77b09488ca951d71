// What only CUDA has: its devices, and their primary contexts.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "driver.h"

using namespace stand_in;

namespace {

constexpr int driver_version = 12040;
constexpr int warp_size = 10;
constexpr int l2_cache_size = 38;
constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;

// The compute capability, such as 90.
inline long architecture() { return setting("SOA_STAND_IN_ARCH", 90); }

Result call_on_device(const char* name, int device, const std::function<Result(Context&)>& body) {
    return call(name, [&] {
        if (device < 0 || static_cast<std::size_t>(device) >= driver().contexts.size()) {
            return reject(invalid_device, "there is no device " + std::to_string(device));
        }
        return body(driver().contexts[device]);
    });
}

// Machine code serves its own generation, and PTX all later ones too.
bool runs(const std::string& kind, const std::string& target) {
    const long number = std::atol(target.c_str());
    return number <= architecture() && (kind == "compute" || (kind == "sm" && number / 10 == architecture() / 10));
}

}  // namespace

const Vendor stand_in::vendor = {"CUDA", "CUDA_LAUNCH_BLOCKING", UINT64_MAX, true, [] { return 32L; }, runs};

extern "C" {

Result cuInit(unsigned flags) {
    return call(__func__, [&] {
        if (flags != 0) {
            return reject(invalid_value, "the flags are not 0");
        }
        if (!driver().initialized) {
            driver().contexts.resize(setting("SOA_STAND_IN_DEVICES", 1));
            driver().initialized = !driver().contexts.empty();
        }
        return driver().initialized ? success : no_device;
    });
}

// It names only the codes that tests look for.
Result cuGetErrorName(int code, const char** name) {
    static const std::map<int, const char*> names = {{2, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                     {200, "CUDA_ERROR_INVALID_IMAGE"},
                                                     {214, "CUDA_ERROR_ECC_UNCORRECTABLE"},
                                                     {700, "CUDA_ERROR_ILLEGAL_ADDRESS"},
                                                     {701, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"}};
    const auto found = names.find(code);
    *name = found == names.end() ? nullptr : found->second;
    return *name == nullptr ? invalid_value : success;
}

Result cuDriverGetVersion(int* version) {
    *version = driver_version;
    return success;
}

Result cuDeviceGetCount(int* count) {
    return call(__func__, [&] {
        *count = static_cast<int>(driver().contexts.size());
        return success;
    });
}

Result cuDeviceGet(int* device, int ordinal) {
    return call_on_device(__func__, ordinal, [&](Context&) {
        *device = ordinal;
        return success;
    });
}

Result cuDeviceGetName(char* name, int size, int device) {
    return call_on_device(__func__, device, [&](Context&) {
        std::snprintf(name, size, "CUDA stand-in (not a GPU)");
        return success;
    });
}

Result cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
    return call_on_device(__func__, device, [&](Context&) {
        *bytes = capacity();
        return success;
    });
}

Result cuDeviceGetAttribute(int* value, int attribute, int device) {
    return call_on_device(__func__, device, [&](Context&) {
        if (attribute == l2_cache_size) {
            *value = cache_bytes();
            return success;
        }
        if (attribute == warp_size) {
            *value = static_cast<int>(warp_width());
            return success;
        }
        if (attribute != compute_capability_major && attribute != compute_capability_minor) {
            return reject(invalid_value, "the stand-in lacks attribute " + std::to_string(attribute));
        }
        const auto both = static_cast<int>(architecture());
        *value = attribute == compute_capability_major ? both / 10 : both % 10;
        return success;
    });
}

Result cuDevicePrimaryCtxRetain(Context** handle, int device) {
    return call_on_device(__func__, device, [&](Context& context) {
        ++context.retained;
        *handle = &context;
        return success;
    });
}

Result cuDevicePrimaryCtxRelease_v2(int device) {
    return call_on_device(__func__, device, [&](Context& context) {
        if (context.retained == 0) {
            return reject(invalid_context, "the context is released more often than retained");
        }
        return --context.retained == 0 ? destroy(context) : success;
    });
}

// The flags say how a thread waits, which makes no difference here.
Result cuDevicePrimaryCtxSetFlags_v2(int device, unsigned) {
    return call_on_device(__func__, device, [](Context&) { return success; });
}

Result cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
    return call_on_device(__func__, device, [&](Context& context) {
        *flags = 0;
        *active = static_cast<int>(context.retained > 0);
        return success;
    });
}

Result cuCtxGetCurrent(Context** handle) {
    return call(__func__, [&] {
        *handle = current_context();
        return success;
    });
}

Result cuCtxSetCurrent(Context* handle) {
    return call(__func__, [&] {
        const auto& all = driver().contexts;
        const auto is_it = [&](const Context& context) { return &context == handle; };
        if (handle != nullptr && std::none_of(all.begin(), all.end(), is_it)) {
            return reject(invalid_context, "this is no context");
        }
        current_context() = handle;
        return success;
    });
}

}  // extern "C"
