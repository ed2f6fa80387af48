#include "core/host.h"
#include "handles.h"

#include <stdlib.h>

START_TEST(the_environment_caps_the_simd_level) {
    fpi_context *context;
    const char *best = NULL;
    for (const char *const *level = simd_levels(); *level; best = *level++) {
        setenv("FPINDEX_SIMD", *level, 1);
        ASSERT_OK(fpi_context_create(NULL, 1, &context, &error));
        ck_assert_str_eq(fpi_context_simd(context), *level);
        fpi_context_release(context);
    }
    setenv("FPINDEX_SIMD", "avx512", 1);
    ASSERT_OK(fpi_context_create(NULL, 1, &context, &error));
    ck_assert_pstr_eq(fpi_context_simd(context), best);
    fpi_context_release(context);
    setenv("FPINDEX_SIMD", "mmx", 1);
    ASSERT_FAILS(fpi_context_create(NULL, 1, &context, &error), FPI_ERROR_ARGUMENT, "\"mmx\"");
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(thread_counts_are_checked) {
    fpi_context *context;
    ASSERT_FAILS(fpi_context_create(NULL, 1025, &context, &error), FPI_ERROR_LIMIT, "1024");
    ASSERT_OK(fpi_context_create(NULL, 0, &context, &error));
    ck_assert_uint_eq(fpi_context_threads(context), fpi_usable_cores());
    fpi_context_release(context);
}
END_TEST

static fpi_status create_handles(fpi_context *context) {
    fpi_options *options;
    fpi_prints *prints = NULL;
    fpi_status status = fpi_options_create(context, &options, &error);
    if (status == FPI_OK)
        status = fpi_prints_create(context, &prints, &error);
    fpi_options_release(options);
    fpi_prints_release(prints);
    return status;
}

START_TEST(failed_allocations_leak_nothing) {
    fail_each_allocation(3, create_handles);
}
END_TEST

START_TEST(a_handle_keeps_its_context_alive) {
    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    fpi_context *context;
    fpi_prints *prints;
    ASSERT_OK(fpi_context_create(&counter.allocator, 2, &context, &error));
    ASSERT_OK(fpi_prints_create(context, &prints, &error));
    fpi_context_release(context);
    ASSERT_OK(simulate_prints(prints, 0, 3, 0, SIMULATED_PLAIN, &error));
    fpi_prints_release(prints);
    ck_assert_int_eq(counter.live, 0);
}
END_TEST

START_TEST(a_host_keeps_to_its_budget) {
    const size_t budget = 16 << 20;
    fpi_context *context = context_at(NULL, 1);
    fpi_options *options;
    ASSERT_OK(fpi_options_create(context, &options, &error));
    ASSERT_OK(fpi_options_set(options, FPI_OPTION_MEMORY_BUDGET, (int64_t)budget, &error));
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, options, "testing");
    const fpi_host *host = &hosting.host;
    for (int round = 0; round < 2; round++) {
        void *block = host->allocate(host, budget, &error);
        ck_assert(block && (uintptr_t)block % 64 == 0);
        ck_assert_ptr_null(host->allocate(host, 1, &error));
        ck_assert_ptr_null(host->allocate(host, SIZE_MAX, &error));
        ASSERT_FAILS(error.status, FPI_ERROR_MEMORY, "budget");
        host->release(host, block);
    }
    fpi_options_release(options);
    fpi_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("context", the_environment_caps_the_simd_level, thread_counts_are_checked,
                    failed_allocations_leak_nothing, a_handle_keeps_its_context_alive,
                    a_host_keeps_to_its_budget);
}
