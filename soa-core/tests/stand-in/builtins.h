// What CUDA C or HIP has built in, for g++. No system header is included: that keeps a compile quick, and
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

// Blocks take turns in this section. The linker marks its ends.
#define __shared__ static __attribute__((used, section("stand_in_shared")))
extern "C" __attribute__((weak, visibility("hidden"))) char __start_stand_in_shared[], __stop_stand_in_shared[];

extern "C" {
void stand_in_barrier(unsigned line), stand_in_warp_barrier();
unsigned stand_in_shuffle(unsigned word, unsigned lane);
unsigned long long stand_in_ballot(bool test);
// Checks an access, before which other threads may run.
void stand_in_access(const void* address, unsigned long size);
}

// Only for whole warps, whose width is a setting.
#define __syncthreads() stand_in_barrier(__LINE__)
#ifdef STAND_IN_HIP
inline void __builtin_amdgcn_wave_barrier() { stand_in_warp_barrier(); }
inline void __builtin_amdgcn_fence(int, const char*) {}
inline unsigned __shfl(unsigned word, int lane) { return stand_in_shuffle(word, lane); }
inline unsigned long long __ballot(bool test) { return stand_in_ballot(test); }

template <class T> T stand_in_load(const volatile T* word) { return *word; }
template <class T> void stand_in_store(volatile T* word, T value) { *word = value; }
#define __hip_atomic_load(word, order, scope) stand_in_load(word)
#define __hip_atomic_store(word, value, order, scope) stand_in_store(word, value)

// `clock64` is left out, since it soon wraps round on some of AMD's GPUs.
extern "C" long long wall_clock64();
#else
inline void __syncwarp() { stand_in_warp_barrier(); }
inline unsigned __shfl_sync(unsigned, unsigned word, unsigned lane) { return stand_in_shuffle(word, lane); }
inline unsigned long long __ballot_sync(unsigned, bool test) { return stand_in_ballot(test); }

extern "C" long long clock64();
#endif

#define STAND_IN_ATOMIC(name, result)                                                                   \
    template <class T> __attribute__((no_sanitize_address)) T name(T* word, decltype(+*word) value) { \
        stand_in_access(word, sizeof(T));                                                               \
        const T old = *word;                                                                            \
        *word = (result);                                                                               \
        return old;                                                                                     \
    }
STAND_IN_ATOMIC(atomicAdd, old + value)
STAND_IN_ATOMIC(atomicMin, value < old ? value : old)
STAND_IN_ATOMIC(atomicMax, value > old ? value : old)
STAND_IN_ATOMIC(atomicAnd, (old & value))
STAND_IN_ATOMIC(atomicOr, old | value)

inline int __popc(unsigned bits) {
    int count = 0;
    for (; bits != 0; bits &= bits - 1) {
        ++count;
    }
    return count;
}
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
inline unsigned __brev(unsigned bits) {
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return __builtin_bswap32((bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F));
}

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x) != 0; }

inline void* memcpy(void* to, const void* from, unsigned long bytes) { return __builtin_memcpy(to, from, bytes); }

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

__attribute__((no_sanitize_address)) inline void enter(const Thread& thread) {
    gridDim = thread.grid;
    blockDim = thread.block;
    blockIdx = thread.block_index;
    threadIdx = thread.index;
}

template <auto kernel> struct Launcher;

template <class... Parameter, void (*kernel)(Parameter...)> struct Launcher<kernel> {
    static constexpr unsigned sizes[] = {sizeof(Parameter)..., 0};

    explicit Launcher(Parameter... arguments) { kernel(arguments...); }

    // The arguments are in host memory, which only the kernel itself must keep out of.
    __attribute__((no_sanitize_address)) static void run(const Thread& thread, void* const* next) {
        enter(thread);
        // Braces, unlike a call, evaluate from left to right.
        Launcher{*static_cast<Parameter*>(*next++)...};
    }

    static constexpr Entry entry(unsigned most_threads, bool has_fibres) {
        return {sizes, most_threads, has_fibres, __start_stand_in_shared, __stop_stand_in_shared, enter, run};
    }
};

}  // namespace stand_in

#endif
