#include "core/control.h"

#include "core/error.h"
#include "core/options.h"
#include "core/shared.h"

#include <time.h>

struct fpi_cancellation {
    fpi_shared shared;
    atomic_bool requested;
};

fpi_status fpi_cancellation_create(fpi_context *context, fpi_cancellation **cancellation,
                                   fpi_error *error) {
    FPI_REQUIRE(cancellation, error);
    *cancellation = NULL;
    FPI_REQUIRE(context, error);
    *cancellation = fpi_shared_create(context, sizeof **cancellation, error);
    return *cancellation ? FPI_OK : FPI_ERROR_MEMORY;
}

void fpi_cancellation_request(fpi_cancellation *cancellation) {
    if (cancellation)
        cancellation->requested = true;
}

void fpi_cancellation_release(fpi_cancellation *cancellation) {
    fpi_shared_release(cancellation);
}

uint64_t fpi_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

fpi_control fpi_control_start(const fpi_options *options) {
    if (!options)
        return (fpi_control){0};
    uint64_t milliseconds = (uint64_t)options->numbers[FPI_OPTION_DEADLINE];
    return (fpi_control){.cancellation = options->cancellation,
                         .deadline = milliseconds ? fpi_nanoseconds() + milliseconds * 1000000 : 0,
                         .progress = options->progress,
                         .progress_user = options->progress_user};
}

fpi_status fpi_control_check(const fpi_control *control, const char *stage, fpi_error *error) {
    if (control->cancellation && control->cancellation->requested)
        return fpi_fail(error, FPI_ERROR_CANCELLED, "cancelled while %s", stage);
    if (control->deadline && fpi_nanoseconds() >= control->deadline)
        return fpi_fail(error, FPI_ERROR_DEADLINE, "the deadline passed while %s", stage);
    return FPI_OK;
}

fpi_status fpi_control_report(const fpi_control *control, const char *stage, double fraction,
                              fpi_error *error) {
    if (control->progress && control->progress(control->progress_user, stage, fraction))
        return fpi_fail(error, FPI_ERROR_CANCELLED, "cancelled while %s", stage);
    return fpi_control_check(control, stage, error);
}

int64_t fpi_control_time_left(const fpi_control *control) {
    uint64_t now = fpi_nanoseconds(), left = control->deadline > now ? control->deadline - now : 0;
    return control->deadline ? (int64_t)(left / 1000000 + 1) : 0;
}
