/* What can stop a long call: a cancellation, a deadline and the progress callback. */
#ifndef FPI_CORE_CONTROL_H
#define FPI_CORE_CONTROL_H

#include "fpindex.h"

/* It borrows from its options. All zero never stops. */
typedef struct fpi_control {
    const fpi_cancellation *cancellation;
    uint64_t deadline; /* on fpi_nanoseconds(), or 0 */
    fpi_progress_fn progress;
    void *progress_user;
} fpi_control;

/* For a call that starts now. `options` may be NULL. */
fpi_control fpi_control_start(const fpi_options *options);

/* Any thread. `stage` goes into the error. */
fpi_status fpi_control_check(const fpi_control *control, const char *stage, fpi_error *error);

/* The calling thread alone. It checks too. */
fpi_status fpi_control_report(const fpi_control *control, const char *stage, double fraction,
                              fpi_error *error);

/* As a value of FPI_OPTION_DEADLINE, for a call within the call. */
int64_t fpi_control_time_left(const fpi_control *control);

/* A monotonic clock. */
uint64_t fpi_nanoseconds(void);

#endif
