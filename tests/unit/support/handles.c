#include "handles.h"

#include "print/prints.h"

#include <string.h>

fpi_prints *new_prints(void) {
    fpi_context *context = context_at(NULL, 1);
    fpi_prints *prints;
    ASSERT_OK(fpi_prints_create(context, &prints, &error));
    fpi_context_release(context);
    return prints;
}

static bool same_items(const void *a, size_t a_count, const void *b, size_t b_count, size_t size) {
    return a_count == b_count && (a_count == 0 || memcmp(a, b, a_count * size) == 0);
}

bool same_print(const fpi_prints *a, size_t a_number, const fpi_prints *b, size_t b_number) {
    fpi_print_view p = fpi_prints_view(a, a_number), q = fpi_prints_view(b, b_number);
    return p.finger == q.finger && p.impression == q.impression &&
           same_items(p.minutiae, p.minutia_count, q.minutiae, q.minutia_count,
                      sizeof(fpi_point)) &&
           same_items(p.cores, p.core_count, q.cores, q.core_count, sizeof(fpi_point)) &&
           same_items(p.ridge_counts, p.ridge_count_count, q.ridge_counts, q.ridge_count_count,
                      sizeof(fpi_ridge_count));
}

void fail_each_allocation(uint32_t threads, fpi_status (*work)(fpi_context *context)) {
    for (long fail_at = 1;; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        fpi_context *context;
        fpi_status status = fpi_context_create(&counter.allocator, threads, &context, &error);
        if (status == FPI_OK)
            status = work(context);
        fpi_context_release(context);
        ck_assert_int_eq(counter.live, 0);
        if (counter.calls < fail_at) {
            ASSERT_OK(status);
            return;
        }
        ASSERT_FAILS(status, FPI_ERROR_MEMORY, "memory");
    }
}
