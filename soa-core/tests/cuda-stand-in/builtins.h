// What CUDA C has built in, for g++. No system header is included: that keeps a compile quick, and
// NVRTC has none either.
#ifndef STAND_IN_BUILTINS_H
#define STAND_IN_BUILTINS_H

#include "entry.h"

#define __global__
#define __device__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))

// The driver runs one thread at a time.
inline stand_in::Dim3 gridDim, blockDim, blockIdx, threadIdx;

template <class T> T exchange(T* word, T value) {
    const T old = *word;
    *word = value;
    return old;
}

inline unsigned long long atomicMin(unsigned long long* word, unsigned long long value) {
    return exchange(word, value < *word ? value : *word);
}
inline unsigned atomicMax(unsigned* word, unsigned value) { return exchange(word, value > *word ? value : *word); }
inline unsigned atomicAdd(unsigned* word, unsigned value) { return exchange(word, *word + value); }

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x) != 0; }

inline void* memcpy(void* to, const void* from, unsigned long bytes) { return __builtin_memcpy(to, from, bytes); }

extern "C" long long clock64();
// Ends the kernel as a fault of the hardware would.
extern "C" void stand_in_crash();

// All of these are exact or correctly rounded, in CUDA as in libm.
extern "C" {
float fabsf(float), sqrtf(float), floorf(float), ceilf(float), truncf(float), rintf(float);
double fabs(double), sqrt(double), floor(double), ceil(double), trunc(double), rint(double);
float fmodf(float, float), copysignf(float, float);
double fmod(double, double), copysign(double, double);
float fmaf(float, float, float);
double fma(double, double, double);
}

// Only fast arithmetic calls these, and it promises no bits.
extern "C" {
float sinf(float), cosf(float), tanf(float), asinf(float), acosf(float), atanf(float);
double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double);
float expf(float), exp2f(float), logf(float), log2f(float), log10f(float);
double exp(double), exp2(double), log(double), log2(double), log10(double);
float sinhf(float), coshf(float), tanhf(float), asinhf(float), atanhf(float);
double sinh(double), cosh(double), tanh(double), asinh(double), atanh(double);
float cbrtf(float), acoshf(float), log1pf(float), expm1f(float);
double cbrt(double), acosh(double), log1p(double), expm1(double);
float atan2f(float, float), powf(float, float), hypotf(float, float);
double atan2(double, double), pow(double, double), hypot(double, double);
}

namespace stand_in {

template <auto kernel> struct Launcher;

template <class... Parameter, void (*kernel)(Parameter...)> struct Launcher<kernel> {
    static constexpr unsigned sizes[] = {sizeof(Parameter)..., 0};

    explicit Launcher(Parameter... arguments) { kernel(arguments...); }

    // The arguments are in host memory, which only the kernel itself must keep out of.
    __attribute__((no_sanitize_address)) static void run(const Thread& thread, void* const* next) {
        gridDim = thread.grid;
        blockDim = thread.block;
        blockIdx = thread.block_index;
        threadIdx = thread.index;
        // Braces, unlike a call, evaluate from left to right.
        Launcher{*static_cast<Parameter*>(*next++)...};
    }

    static constexpr Entry entry(unsigned most_threads) { return {sizes, most_threads, run}; }
};

}  // namespace stand_in

#endif
