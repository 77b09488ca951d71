template <class T> __device__ T load(const char* table, u64 offset) {
    return *reinterpret_cast<const T*>(table + offset);
}

template <class T> __device__ void store(char* table, u64 offset, T value) {
    *reinterpret_cast<T*>(table + offset) = value;
}

__device__ u32* word_at(char* table, u64 offset) { return reinterpret_cast<u32*>(table + offset); }

// A list's words in the report: the complement of its lowest row, and a 64-bit count.
__device__ void count_left_out(u32* words, u32 row) {
    atomicMax(words, ~row);
    if (atomicAdd(words + 1, 1u) == ~0u) atomicAdd(words + 2, 1u);
}

// Lets neighbouring fields move in one wide instruction.
template <class T> __device__ T* aligned(T* table) {
    return static_cast<T*>(__builtin_assume_aligned(table, 16));
}

// Neighbouring fields as one instruction loads them, and one of those fields.
template <int BYTES> struct __attribute__((aligned(BYTES), may_alias)) Wide { u32 words[BYTES / 4]; };
template <class T, int BYTES> __device__ T part(const Wide<BYTES>& wide, int offset) {
    T value;
    memcpy(&value, reinterpret_cast<const char*>(&wide) + offset, sizeof(T));
    return value;
}

// Hides a value from NVRTC, which turns `x < 0 ? x : 0` into a `min` that differs at -0.
template <class T> __device__ T opaque(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) asm("" : "+f"(x)); else asm("" : "+d"(x));
#endif
    return x;
}

template <class T> __device__ T wrapping_add(T a, T b) { return T(u64(a) + u64(b)); }

template <class T> __device__ T wrapping_sub(T a, T b) { return T(u64(a) - u64(b)); }

template <class T> __device__ T wrapping_mul(T a, T b) { return T(u64(a) * u64(b)); }

template <class T> __device__ T wrapping_shl(T a, T b) { return T(u64(a) << b); }

template <class T> __device__ T wrapping_neg(T a) { return T(0 - u64(a)); }

template <class T> __device__ T wrapping_abs(T a) { return a < 0 ? T(0 - u64(a)) : a; }

template <class T> __device__ T minimum(T a, T b) { return a < b ? a : b; }

template <class T> __device__ T maximum(T a, T b) { return a > b ? a : b; }

// A NaN loses, and -0 is below +0. NVRTC ignores that order when it folds fmin.
template <class T> __device__ T minimum_number(T a, T b) {
    return a < b || b != b || (a == b && signbit(a)) ? a : b;
}

// A NaN loses, and +0 is above -0. NVRTC ignores that order when it folds fmax.
template <class T> __device__ T maximum_number(T a, T b) {
    return a > b || b != b || (a == b && signbit(b)) ? a : b;
}

// Rust's `as` from a float to an integer.
template <class To, class From> __device__ To saturate(From x) {
    constexpr To high = To(~0ull >> (64 - 8 * sizeof(To) + (To(-1) < To(1))));
    constexpr To low = To(~high);
    return x != x ? To(0) : x <= From(low) ? low : x >= From(high) ? high : To(x);
}
