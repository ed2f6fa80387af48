#ifndef FPI_CORE_OPTIONS_H
#define FPI_CORE_OPTIONS_H

#include "fpindex_backend.h"

enum { FPI_OPTION_KEYS = FPI_OPTION_EFFORT + 1, FPI_MAX_SETTINGS = 16, FPI_NAME_SIZE = 32 };

/* Plain data but for `context`, so that a call can keep a copy. */
struct fpi_options {
    fpi_context *context;
    int64_t numbers[FPI_OPTION_KEYS];
    char backend[FPI_NAME_SIZE], profile[FPI_NAME_SIZE]; /* empty unless set */
    uint32_t setting_count;
    fpi_setting settings[FPI_MAX_SETTINGS];
    fpi_progress_fn progress;
    void *progress_user;
};

/* A copy of `options`, or the defaults for NULL. */
fpi_options fpi_options_or_defaults(const fpi_options *options);

#endif
