/* What every unit test program shares. Each test runs in a process of its own. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "fingers.h"

#include <check.h>
#include <fpindex.h>
#include <stdatomic.h>

/* Each program defines this; main() runs it. */
Suite *test_suite(void);

/* A suite of the tests listed, for programs that need no fixtures or loops. */
#define SUITE_OF(name, ...) suite_of(name, (const TTest *const[]){__VA_ARGS__, NULL})
Suite *suite_of(const char *name, const TTest *const *tests);

/* For the last argument of the calls under test. Other threads need their own. */
extern fpi_error error;

#define ASSERT_OK(call) assert_status(call, FPI_OK, "", #call, __FILE__, __LINE__)

/* The call returns `status`, and the message in `error` contains `words`. */
#define ASSERT_FAILS(call, status, words)                                                          \
    assert_status(call, status, words, #call, __FILE__, __LINE__)

/* Equal status, ids and scores, bit for bit. */
#define ASSERT_SAME_RESULTS(a, b) assert_same_results(a, b, __FILE__, __LINE__)

void assert_status(fpi_status got, fpi_status wanted, const char *words, const char *call,
                   const char *file, int line);
void assert_same_results(const fpi_results *a, const fpi_results *b, const char *file, int line);

/* A path in a folder that is empty when the test starts, and removed afterwards. */
const char *scratch_path(const char *name);

/* A path under FPINDEX_DATA. If it is absent: NULL, and the test counts as skipped. */
const char *data_path(const char *relative);

/* The SIMD levels that this machine can run: "portable" first, NULL after the last. */
const char *const *simd_levels(void);

/* `simd` is one of simd_levels(), or NULL for the best. */
fpi_context *context_at(const char *simd, uint32_t threads);

/* Give `&counter.allocator` to fpi_context_create(). */
typedef struct counting_allocator {
    fpi_allocator allocator;
    atomic_long calls;   /* allocations asked for */
    atomic_long live;    /* blocks not yet released */
    atomic_long fail_at; /* the call that fails, counted from 1; 0 for none */
} counting_allocator;

void counting_allocator_init(counting_allocator *counter, long fail_at);

#endif
