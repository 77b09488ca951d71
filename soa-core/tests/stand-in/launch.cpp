// Modules and launches.
#include <dlfcn.h>

#include <algorithm>
#include <sstream>

#include "calls.h"

using namespace stand_in;

namespace {

constexpr std::size_t max_parameter_bytes = 4096;

bool is_loaded(const Context& context, const Entry* entry) {
    const auto has_it = [&](const Module* module) { return module->functions.count(entry) != 0; };
    return std::any_of(context.modules.begin(), context.modules.end(), has_it);
}

bool fits(Dim3 size, Dim3 limit) {
    return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
}

Result call_on_module(const char* name, Module* module, const std::function<Result(Context&)>& body) {
    return call_in_context(name, [&](Context& context) {
        if (context.modules.count(module) == 0) {
            return reject(invalid_handle, "the module is not one of this context");
        }
        return body(context);
    });
}

}  // namespace

Result stand_in::complete_launch(const Context& context, Launch& launch, unsigned shared_bytes,
                                 const char* const* arguments, void** extra) {
    if (!is_loaded(context, launch.entry)) {
        return reject(invalid_handle, "the function is not one of this context");
    }
    if (!fits(launch.grid, {0x7FFFFFFF, 65535, 65535}) || !fits(launch.block, {1024, 1024, 64}) ||
        launch.block.x * launch.block.y * launch.block.z > launch.entry->most_threads ||
        std::uint64_t{launch.grid.x} * launch.block.x > vendor.most_threads) {
        return reject(invalid_value, "the grid or the block is empty or too large");
    }
    if (shared_bytes != 0 || extra != nullptr) {
        return reject(invalid_value, "the stand-in has no dynamic shared memory and no `extra`");
    }
    std::size_t bytes = 0;
    for (const unsigned* size = launch.entry->sizes; *size != 0; ++size, ++arguments) {
        launch.arguments.emplace_back(*arguments, *arguments + *size);
        bytes += *size;
    }
    return bytes > max_parameter_bytes ? reject(invalid_value, "the parameters are too large") : success;
}

Result stand_in::launch_later(Context& context, Stream& stream, const Launch& launch) {
    return enqueue(stream, [&context, own = launch]() mutable {
        return is_loaded(context, own.entry) ? run_checked(own, context)
                                             : reject(launch_failed, "a module was unloaded before its launch ran");
    });
}

extern "C" {

// An image is what a stand-in compiler wrote: `stand-in <sm, compute or amdgcn> <target> <path>`.
Result cuModuleLoadDataEx(Module** handle, const char* image, unsigned, void*, void*) {
    return call_in_context(__func__, [&](Context& context) {
        std::istringstream words(image);
        std::string magic, kind, target, path;
        std::getline(words >> magic >> kind >> target >> std::ws, path);
        if (magic != "stand-in") {
            return reject(invalid_image, "the image is not from a stand-in; set SOA_NVRTC or SOA_HIPRTC to one");
        }
        if (!vendor.runs(kind, target)) {
            return reject(no_binary_for_gpu, "the image is for " + kind + "_" + target);
        }
        // A process may have both stand-ins, and a kernel must call the one that it is linked to.
        void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
        if (library == nullptr) {
            return reject(invalid_image, dlerror());
        }
        *handle = new Module{library, {}};
        context.modules.insert(*handle);
        return success;
    });
}

Result cuModuleUnload(Module* module) {
    return call_on_module(__func__, module, [&](Context& context) {
        context.modules.erase(module);
        dlclose(module->library);
        delete module;
        return success;
    });
}

Result cuModuleGetFunction(const Entry** entry, Module* module, const char* name) {
    return call_on_module(__func__, module, [&](Context&) {
        const std::string symbol = std::string("stand_in_entry_") + name;
        *entry = static_cast<const Entry*>(dlsym(module->library, symbol.c_str()));
        if (*entry == nullptr) {
            return not_found;
        }
        module->functions.insert(*entry);
        return success;
    });
}

Result cuLaunchKernel(const Entry* entry, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream* stream, const char* const* arguments, void** extra) {
    return call_on_stream(__func__, stream, [&](Context& context) {
        Launch launch{entry, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, {}};
        const Result result = complete_launch(context, launch, shared_bytes, arguments, extra);
        if (result != success) {
            return result;
        }
        launch_later(context, *stream, launch);
        return setting(vendor.launch_blocking, 0) == 0 ? success : drain(context, *stream);
    });
}

}  // extern "C"
