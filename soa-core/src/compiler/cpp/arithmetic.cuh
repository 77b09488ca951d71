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
