// The functions of CUDA's driver that HIP's are built on, and their structures.
#ifndef STAND_IN_CALLS_H
#define STAND_IN_CALLS_H

#include "driver.h"

namespace stand_in {

constexpr int host_memory = 1;
constexpr int device_memory = 2;

// `CUDA_KERNEL_NODE_PARAMS_v1`, `CUDA_MEMSET_NODE_PARAMS` and `CUDA_MEMCPY3D`.
struct KernelParameters {
    const Entry* entry;
    Dim3 grid, block;
    unsigned shared_bytes;
    const char* const* arguments;
    void** extra;
};

struct MemsetParameters {
    char* start;
    std::size_t pitch;
    unsigned value, element_size;
    std::size_t width, height;
};

struct MemcpyParameters {
    struct Side {
        std::size_t x, y, z, level;
        int memory_type;
        char *host, *device;
        void *array, *reserved;
        std::size_t pitch, height;
    } from, to;
    std::size_t width, height, depth;
};
static_assert(sizeof(KernelParameters) == 56 && sizeof(MemsetParameters) == 40 && sizeof(MemcpyParameters) == 200);

extern "C" {

Result cuStreamCreateWithPriority(Stream** handle, unsigned flags, int);
Result cuStreamSynchronize(Stream* stream);
Result cuStreamDestroy_v2(Stream* stream);
Result cuEventCreate(Event** handle, unsigned flags);
Result cuEventDestroy_v2(Event* event);
Result cuEventRecord(Event* event, Stream* stream);
Result cuEventSynchronize(Event* event);
Result cuEventElapsedTime(float* milliseconds, Event* start, Event* end);

Result cuMemAlloc_v2(void** pointer, std::size_t size);
Result cuMemFree_v2(void* pointer);
Result cuMemAllocHost_v2(void** pointer, std::size_t size);
Result cuMemFreeHost(void* pointer);
Result cuMemGetInfo_v2(std::size_t* free, std::size_t* total);
Result cuMemcpyHtoD_v2(void* to, const void* from, std::size_t size);
Result cuMemcpyDtoH_v2(void* to, const void* from, std::size_t size);
Result cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t size, Stream* stream);
Result cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t size, Stream* stream);
Result cuMemcpyDtoDAsync_v2(void* to, const void* from, std::size_t size, Stream* stream);
Result cuMemsetD8Async(char* start, unsigned char byte, std::size_t size, Stream* stream);

Result cuModuleLoadDataEx(Module** handle, const char* image, unsigned, void*, void*);
Result cuModuleUnload(Module* module);
Result cuModuleGetFunction(const Entry** entry, Module* module, const char* name);
Result cuLaunchKernel(const Entry* entry, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream* stream, const char* const* arguments, void** extra);

Result cuGraphCreate(Graph** handle, unsigned flags);
Result cuGraphDestroy(Graph* graph);
Result cuGraphAddKernelNode(void* node, Graph* graph, const void* after, std::size_t count, const void* kernel);
Result cuGraphAddMemsetNode(void* node, Graph* graph, const void* after, std::size_t count, const void* set,
                            const Context* context);
Result cuGraphAddMemcpyNode(void* node, Graph* graph, const void* after, std::size_t count, const void* copy,
                            const Context* context);
Result cuGraphInstantiateWithFlags(ExecutableGraph** handle, Graph* graph, unsigned long long flags);
Result cuGraphExecDestroy(ExecutableGraph* graph);
Result cuGraphExecKernelNodeSetParams(ExecutableGraph* graph, const void* node, const void* kernel);
Result cuGraphExecMemsetNodeSetParams(ExecutableGraph* graph, const void* node, const void* set,
                                      const Context* context);
Result cuGraphExecMemcpyNodeSetParams(ExecutableGraph* graph, const void* node, const void* copy,
                                      const Context* context);
Result cuGraphLaunch(ExecutableGraph* graph, Stream* stream);

}  // extern "C"

}  // namespace stand_in

#endif
