/* Chooses a context's SIMD level. */
#include "simd/level.h"

#include "core/buffer.h"
#include "core/context.h"
#include "core/error.h"

#include <stdlib.h>
#include <strings.h>

static const char *const NAMES[] = {
    [FPI_SIMD_PORTABLE] = "portable",
    [FPI_SIMD_NEON] = "neon",
    [FPI_SIMD_AVX2] = "avx2",
    [FPI_SIMD_AVX512] = "avx512",
};

uint32_t fpi_simd_detect(void) {
#if defined(__x86_64__)
    /* These also check that the system saves the wide registers. */
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
          __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")))
        return FPI_SIMD_PORTABLE;
#ifndef FPI_EMULATE_AVX512
    if (!(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
          __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vpopcntdq")))
        return FPI_SIMD_AVX2;
#endif
    return FPI_SIMD_AVX512;
#elif defined(__aarch64__)
    return FPI_SIMD_NEON;
#else
    return FPI_SIMD_PORTABLE;
#endif
}

static fpi_status capped_level(uint32_t *level, fpi_error *error) {
    *level = fpi_simd_detect();
    const char *name = getenv("FPINDEX_SIMD");
    if (!name || !*name)
        return FPI_OK;
    for (uint32_t cap = 0; cap < FPI_LENGTH(NAMES); cap++) {
        if (strcasecmp(name, NAMES[cap]) != 0)
            continue;
        if (cap < *level)
            *level = cap == FPI_SIMD_NEON ? FPI_SIMD_PORTABLE : cap;
        return FPI_OK;
    }
    return fpi_fail(error, FPI_ERROR_ARGUMENT,
                    "FPINDEX_SIMD is \"%s\"; it must be portable, neon, avx2 or avx512", name);
}

fpi_status fpi_context_create(const fpi_allocator *allocator, uint32_t threads,
                              fpi_context **context, fpi_error *error) {
    FPI_REQUIRE(context, error);
    *context = NULL;
    uint32_t level;
    FPI_TRY(capped_level(&level, error));
    return fpi_context_start(allocator, threads, level, context, error);
}

const char *fpi_context_simd(const fpi_context *context) {
    return context ? NAMES[context->simd_level] : "";
}
