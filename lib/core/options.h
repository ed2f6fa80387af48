#ifndef FPI_CORE_OPTIONS_H
#define FPI_CORE_OPTIONS_H

#include "fpindex_backend.h"

enum { FPI_OPTION_KEYS = FPI_OPTION_SKIP_BAD + 1, FPI_MAX_SETTINGS = 16, FPI_NAME_SIZE = 32 };

struct fpi_options {
    fpi_context *context;
    int64_t numbers[FPI_OPTION_KEYS];
    double threshold;
    /* Empty unless set. */
    char backend[FPI_NAME_SIZE], profile[FPI_NAME_SIZE];
    char format[FPI_NAME_SIZE], convention[FPI_NAME_SIZE];
    uint32_t setting_count;
    fpi_setting settings[FPI_MAX_SETTINGS];
    fpi_progress_fn progress;
    fpi_predicate_fn predicate;
    fpi_rescore_fn rescorer;
    void *progress_user, *predicate_user, *rescorer_user;
    /* Shared handles, or NULL. */
    fpi_cancellation *cancellation;
    fpi_calibration *calibration;
    fpi_array *ids;
};

/* A copy of `options`, or the defaults for NULL. It borrows their handles, so it serves one call.
 */
fpi_options fpi_options_or_defaults(const fpi_options *options);

/* The same, for a handle that outlives the call. It must be dropped; so may one that is all zero.
 */
fpi_options fpi_options_keep(const fpi_options *options);
void fpi_options_drop(fpi_options *kept);

#endif
