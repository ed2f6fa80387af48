#include "support.h"

#include "core/context.h"
#include "simd/level.h"

#include <stdlib.h>
#include <string.h>

fpi_error error;

Suite *suite_of(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    for (; *tests; tests++)
        tcase_add_test(all, *tests);
    suite_add_tcase(suite, all);
    return suite;
}

void assert_status(fpi_status got, fpi_status wanted, const char *words, const char *call,
                   const char *file, int line) {
    if (got != wanted)
        ck_abort_msg("%s:%d: %s gave \"%s\", not \"%s\": %s", file, line, call,
                     fpi_status_text(got), fpi_status_text(wanted), got ? error.message : "");
    if (got != FPI_OK && (error.status != got || !strstr(error.message, words)))
        ck_abort_msg("%s:%d: %s reported \"%s\" (%s), which lacks \"%s\"", file, line, call,
                     error.message, fpi_status_text(error.status), words);
}

const char *const *simd_levels(void) {
    static const char *const up_to[][4] = {
        [FPI_SIMD_PORTABLE] = {"portable"},
        [FPI_SIMD_NEON] = {"portable", "neon"},
        [FPI_SIMD_AVX2] = {"portable", "avx2"},
        [FPI_SIMD_AVX512] = {"portable", "avx2", "avx512"},
    };
    return up_to[fpi_simd_detect()];
}

fpi_context *context_at(const char *simd, uint32_t threads) {
    fpi_context *context;
    ASSERT_OK(fpi_context_start(NULL, threads, fpi_simd_detect(), &context, &error));
    while (simd && strcmp(fpi_context_simd(context), simd) != 0) {
        ck_assert_msg(context->simd_level > FPI_SIMD_PORTABLE, "cannot run %s here", simd);
        context->simd_level--;
    }
    return context;
}

static void *counted_allocate(void *user, size_t size, size_t alignment) {
    counting_allocator *counter = user;
    void *block;
    if (++counter->calls == counter->fail_at || posix_memalign(&block, alignment, size) != 0)
        return NULL;
    counter->live++;
    return block;
}

static void counted_release(void *user, void *block) {
    counting_allocator *counter = user;
    counter->live--;
    free(block);
}

void counting_allocator_init(counting_allocator *counter, long fail_at) {
    *counter = (counting_allocator){{counted_allocate, counted_release, counter}, 0, 0, fail_at};
}
