/* A parallel loop whose steps can fail, and that ends early when its host is stopped. */
#ifndef FPI_CORE_TASKS_H
#define FPI_CORE_TASKS_H

#include "fpindex_backend.h"

typedef fpi_status (*fpi_step_fn)(void *argument, size_t item, uint32_t worker, fpi_error *error);

/* The part of a call's progress that a loop covers. An empty one reports nothing. */
typedef struct fpi_span {
    double from, to;
} fpi_span;

fpi_status fpi_run_steps(const fpi_host *host, size_t count, fpi_step_fn step, void *argument,
                         fpi_span span, fpi_error *error);

#endif
