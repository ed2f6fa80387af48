/* The context's threads, and the one parallel loop that runs on them. */
#ifndef FPI_CORE_WORKERS_H
#define FPI_CORE_WORKERS_H

#include "fpindex_backend.h"

typedef struct fpi_workers fpi_workers;

uint32_t fpi_usable_cores(void);
fpi_status fpi_workers_start(fpi_context *context, fpi_error *error);
void fpi_workers_stop(fpi_context *context);

/*
 * The caller is worker 0. It runs the whole loop alone if `workers` is NULL, is busy with another
 * loop, or was left behind by fork.
 */
void fpi_workers_run(fpi_workers *workers, size_t count, fpi_task_fn task, void *argument);

#endif
