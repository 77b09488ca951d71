// As much of CUB as peers/src/gpu/cub.cu uses, as plain loops for the host's compiler. With the
// stand-in CUDA driver, whose memory is the host's, .ci/kit rehearses the comparison on it.
//
// SOA_STAND_IN_CUB_WRONG names a class whose result gets an error, which the comparison must notice.

#pragma once

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <vector>

#define CUB_VERSION 0
#define __host__
#define __device__

using cudaError_t = int;
using cudaStream_t = void*;

inline const char* cudaGetErrorString(cudaError_t /*code*/) { return "too little scratch memory"; }

namespace cub {

// Does `work`, unless this is the question for the scratch memory.
template <typename T, typename Work>
cudaError_t run(std::string_view name, const void* scratch, std::size_t& bytes, T* result, Work work) {
    constexpr std::size_t needed = 1001;
    if (scratch == nullptr) {
        bytes = needed;
        return 0;
    }
    if (bytes < needed) return 1;
    work();
    const char* wrong = std::getenv("SOA_STAND_IN_CUB_WRONG");
    if (wrong != nullptr && wrong == name) *result += 1;
    return 0;
}

struct DeviceReduce {
    template <typename T>
    static cudaError_t Sum(void* scratch, std::size_t& bytes, const T* in, T* out, int rows, cudaStream_t /*stream*/) {
        return run("DeviceReduce", scratch, bytes, out, [&] { *out = std::accumulate(in, in + rows, T{}); });
    }
};

struct DeviceScan {
    template <typename T>
    static cudaError_t ExclusiveSum(void* scratch, std::size_t& bytes, const T* in, T* out, int rows,
                                    cudaStream_t /*stream*/) {
        return run("DeviceScan", scratch, bytes, out, [&] { std::exclusive_scan(in, in + rows, out, T{}); });
    }
};

struct DeviceSelect {
    template <typename T, typename Test>
    static cudaError_t If(void* scratch, std::size_t& bytes, const T* in, T* out, int* count, int rows, Test test,
                          cudaStream_t /*stream*/) {
        return run("DeviceSelect", scratch, bytes, out,
                   [&] { *count = static_cast<int>(std::copy_if(in, in + rows, out, test) - out); });
    }
};

struct DeviceRadixSort {
    template <typename K, typename V>
    static cudaError_t SortPairs(void* scratch, std::size_t& bytes, const K* keys, K* sorted_keys, const V* values,
                                 V* sorted_values, int rows, int /*first_bit*/, int /*end_bit*/,
                                 cudaStream_t /*stream*/) {
        return run("DeviceRadixSort", scratch, bytes, sorted_values, [&] {
            std::vector<int> order(rows);
            std::iota(order.begin(), order.end(), 0);
            std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
            std::transform(order.begin(), order.end(), sorted_keys, [&](int row) { return keys[row]; });
            std::transform(order.begin(), order.end(), sorted_values, [&](int row) { return values[row]; });
        });
    }
};

}  // namespace cub
