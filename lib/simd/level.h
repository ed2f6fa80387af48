/*
 * Run-time dispatch. A file listed in `kernel_sources` is compiled once per SIMD level and defines
 *
 *     const fpi_thing_kernels FPI_KERNELS(fpi_thing) = {...};
 *
 * Its header says FPI_DECLARE_KERNELS(fpi_thing), and callers use fpi_thing_kernels_for(level).
 */
#ifndef FPI_SIMD_LEVEL_H
#define FPI_SIMD_LEVEL_H

#include "fpindex_backend.h"

/* The best level that both the CPU and this build have. */
uint32_t fpi_simd_detect(void);

#define FPI_JOIN_EXPANDED(name, level) name##_##level
#define FPI_JOIN(name, level) FPI_JOIN_EXPANDED(name, level)
#define FPI_KERNELS(name) FPI_JOIN(name, FPI_LEVEL)

#if defined(__x86_64__)
#define FPI_PICK_KERNELS(name, level)                                                              \
    ((level) == FPI_SIMD_AVX512 ? &name##_avx512                                                   \
     : (level) == FPI_SIMD_AVX2 ? &name##_avx2                                                     \
                                : &name##_portable)
#elif defined(__aarch64__)
#define FPI_PICK_KERNELS(name, level) ((level) == FPI_SIMD_NEON ? &name##_neon : &name##_portable)
#else
#define FPI_PICK_KERNELS(name, level) ((void)(level), &name##_portable)
#endif

#define FPI_DECLARE_KERNELS(name)                                                                  \
    extern const name##_kernels name##_portable, name##_neon, name##_avx2, name##_avx512;          \
    static inline const name##_kernels *name##_kernels_for(uint32_t level) {                       \
        return FPI_PICK_KERNELS(name, level);                                                      \
    }                                                                                              \
    struct name##_takes_a_semicolon

#endif
