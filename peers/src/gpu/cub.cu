// CUB's reduce, scan, select and sort behind one C signature. `cuda-peers` loads them from the
// library that cluster/kit/build-cub makes of this file.
//
// Each returns a cudaError_t. With a null `scratch` it only sets `*scratch_bytes`, as CUB does.
// `columns` are addresses on the device.

#include <cstddef>
#include <cstdint>

#include <cub/cub.cuh>

namespace {

struct IsPositive {
    __host__ __device__ bool operator()(float value) const { return value > 0.0F; }
};

template <typename T> T* column(void* const* columns, int index) { return static_cast<T*>(columns[index]); }

}  // namespace

extern "C" {

// As CUB_VERSION: 200301 is 2.3.1.
int cub_version() { return CUB_VERSION; }

const char* cub_error(int code) { return cudaGetErrorString(static_cast<cudaError_t>(code)); }

// The values, and their sum.
int cub_reduce(void* scratch, std::size_t* scratch_bytes, void* const* columns, int rows, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, *scratch_bytes, column<const float>(columns, 0), column<float>(columns, 1),
                                  rows, stream);
}

// The values, and the sum of those before each.
int cub_scan(void* scratch, std::size_t* scratch_bytes, void* const* columns, int rows, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveSum(scratch, *scratch_bytes, column<const std::uint32_t>(columns, 0),
                                         column<std::uint32_t>(columns, 1), rows, stream);
}

// The values, the positive ones in their order, and how many those are.
int cub_select(void* scratch, std::size_t* scratch_bytes, void* const* columns, int rows, cudaStream_t stream) {
    return cub::DeviceSelect::If(scratch, *scratch_bytes, column<const float>(columns, 0), column<float>(columns, 1),
                                 column<int>(columns, 2), rows, IsPositive{}, stream);
}

// The keys and their values, and then both in the stable order of the keys.
int cub_sort(void* scratch, std::size_t* scratch_bytes, void* const* columns, int rows, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(scratch, *scratch_bytes, column<const std::uint32_t>(columns, 0),
                                           column<std::uint32_t>(columns, 2), column<const std::uint32_t>(columns, 1),
                                           column<std::uint32_t>(columns, 3), rows, 0, 32, stream);
}

}  // extern "C"
