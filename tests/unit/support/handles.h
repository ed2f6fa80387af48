/* Shortcuts for the tests of contexts, prints and readers. */
#ifndef TESTS_HANDLES_H
#define TESTS_HANDLES_H

#include "support.h"

#include <stdbool.h>

/* An empty list, on a context of its own. */
fpi_prints *new_prints(void);

/* Equal as the index would keep them: minutiae, cores, ridge counts and attributes. */
bool same_print(const fpi_prints *a, size_t a_number, const fpi_prints *b, size_t b_number);

/*
 * Runs `work` on a new context whose first allocation fails, then its second, and so on until none
 * does. Each run must report the failure in `error`, and leak nothing.
 */
void fail_each_allocation(uint32_t threads, fpi_status (*work)(fpi_context *context));

#endif
