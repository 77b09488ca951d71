// Sees the stores of all blocks, even where the GPU has several L2 caches.
template <class T> __device__ T load_now(const char* table, u64 offset) {
    const T* place = reinterpret_cast<const T*>(table + offset);
    return __hip_atomic_load(place, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T> __device__ void store_now(char* table, u64 offset, T value) {
    T* place = reinterpret_cast<T*>(table + offset);
    __hip_atomic_store(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ u32 shuffle(u32 word, u32 lane) { return __shfl(word, int(lane)); }

__device__ u64 warp_ballot(bool test) { return __ballot(test); }

// A wave runs in step, so this only has to keep the compiler from moving loads and stores across it.
__device__ void warp_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Hides a value from hiprtc, which turns `x < 0 ? x : 0` into a `min` that differs at -0.
template <class T> __device__ T opaque(T x) {
#ifdef __AMDGCN__
    asm("" : "+v"(x));
#endif
    return x;
}
