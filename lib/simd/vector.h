/*
 * The vectors that kernels are written in: the compiler's generic vectors, at the level's width.
 * C's operators work on them lane by lane, and a comparison gives lanes of all ones or zeros.
 * Intrinsics stay in this folder. A kernel's result must not depend on the width.
 */
#ifndef FPI_SIMD_VECTOR_H
#define FPI_SIMD_VECTOR_H

#include "simd/level.h"

#include <stdint.h>
#include <string.h>

#if defined(FPI_AVX512)
#define VECTOR_BYTES 64
#ifdef FPI_EMULATE_AVX512
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#undef _mm512_madd_epi16 /* SIMDe 0.7.4 gives this alias the wrong arguments */
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#else
#include <immintrin.h>
#endif
#define X86(operation) _mm512_##operation
typedef __m512i x86_integers;
typedef __m512 x86_floats;
#elif defined(FPI_AVX2)
#define VECTOR_BYTES 32
#include <immintrin.h>
#define X86(operation) _mm256_##operation
typedef __m256i x86_integers;
typedef __m256 x86_floats;
#elif defined(FPI_NEON)
#define VECTOR_BYTES 16
#include <arm_neon.h>
#else
#define VECTOR_BYTES 16
#endif

enum {
    LANES8 = VECTOR_BYTES,
    LANES16 = VECTOR_BYTES / 2,
    LANES32 = VECTOR_BYTES / 4,
    LANES64 = VECTOR_BYTES / 8
};

#define VECTOR_INLINE static inline __attribute__((always_inline))

/* Loads and stores need no alignment. `choose` takes `yes` where the mask's lane is all ones. */
#define DEFINE_VECTOR(name, element, mask_element)                                                 \
    typedef element name __attribute__((vector_size(VECTOR_BYTES)));                               \
    typedef mask_element name##_mask __attribute__((vector_size(VECTOR_BYTES)));                   \
    VECTOR_INLINE name name##_load(const void *from) {                                             \
        name loaded;                                                                               \
        memcpy(&loaded, from, sizeof loaded);                                                      \
        return loaded;                                                                             \
    }                                                                                              \
    VECTOR_INLINE void name##_store(void *to, name value) {                                        \
        memcpy(to, &value, sizeof value);                                                          \
    }                                                                                              \
    VECTOR_INLINE name name##_splat(element value) {                                               \
        return value - (name){0};                                                                  \
    }                                                                                              \
    VECTOR_INLINE name name##_choose(name##_mask mask, name yes, name no) {                        \
        return (name)((mask & (name##_mask)yes) | (~mask & (name##_mask)no));                      \
    }

DEFINE_VECTOR(vu8, uint8_t, int8_t)
DEFINE_VECTOR(vi8, int8_t, int8_t)
DEFINE_VECTOR(vu16, uint16_t, int16_t)
DEFINE_VECTOR(vi16, int16_t, int16_t)
DEFINE_VECTOR(vu32, uint32_t, int32_t)
DEFINE_VECTOR(vi32, int32_t, int32_t)
DEFINE_VECTOR(vu64, uint64_t, int64_t)
DEFINE_VECTOR(vf32, float, int32_t)

#endif
