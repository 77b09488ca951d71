// Goes past the caches of a multiprocessor, which do not see other blocks' stores.
template <class T> __device__ T load_now(const char* table, u64 offset) {
    return *reinterpret_cast<const volatile T*>(table + offset);
}

template <class T> __device__ void store_now(char* table, u64 offset, T value) {
    *reinterpret_cast<volatile T*>(table + offset) = value;
}

__device__ u32 shuffle(u32 word, u32 lane) { return __shfl_sync(~0u, word, lane); }

__device__ u64 warp_ballot(bool test) { return __ballot_sync(~0u, test); }

__device__ void warp_barrier() { __syncwarp(); }

// Hides a value from NVRTC, which turns `x < 0 ? x : 0` into a `min` that differs at -0.
template <class T> __device__ T opaque(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) asm("" : "+f"(x)); else asm("" : "+d"(x));
#endif
    return x;
}
