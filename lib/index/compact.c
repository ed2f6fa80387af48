#include "index/compact.h"

#include "core/error.h"
#include "index/rewrite.h"

#include <sys/statvfs.h>

enum { LEAST_WASTE = 1 << 20 };

static fpi_status compact(fpi_job *job, const char *path, fpi_error *error) {
    FPI_TRY(fpi_job_open(job, path, error));
    return fpi_rewrite(job, (fpi_rewrite_plan){.retrains = job->state.provisional}, error);
}

fpi_status fpi_compact(fpi_context *context, const char *path, const fpi_options *options,
                       fpi_error *error) {
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    fpi_job job;
    fpi_job_start(&job, context, FPI_REWRITING, options);
    fpi_status status = compact(&job, path, error);
    fpi_job_end(&job);
    return fpi_in_file(path, status, error);
}

static uint64_t live_bytes(const fpi_snapshot *snapshot) {
    return snapshot->bytes - snapshot->dead_bytes;
}

static bool has_outgrown_sample(const fpi_snapshot *snapshot) {
    const fpi_state *state = &snapshot->state;
    return state->provisional && fpi_snapshot_live_prints(snapshot) >=
                                     FPI_CLAMP(2 * (uint64_t)state->sample, 1, FPI_SAMPLE_PRINTS);
}

/* Waste counts from the last failure, so that failing costs no more than succeeding would. */
static bool is_due(const fpi_snapshot *snapshot) {
    const fpi_state *state = &snapshot->state;
    uint64_t waste = snapshot->dead_bytes - FPI_MIN(state->dead_at_failure, snapshot->dead_bytes);
    return waste > FPI_MAX(live_bytes(snapshot) / 4, LEAST_WASTE) ||
           (state->compaction_status == FPI_OK && has_outgrown_sample(snapshot));
}

bool fpi_compaction_is_due(const fpi_job *writer) {
    if (writer->mode != FPI_APPENDING)
        return false;
    fpi_error ignored;
    fpi_snapshot *latest;
    bool due =
        fpi_snapshot_create(writer->context, "", &latest, &ignored) == FPI_OK &&
        fpi_output_open(writer->output, writer->context, &latest->store, &ignored) == FPI_OK &&
        fpi_snapshot_read(latest, writer->centroids, &ignored) == FPI_OK && is_due(latest);
    fpi_snapshot_release(latest);
    return due;
}

/* A copy that cannot fit is not begun, as it would fill the disk for every other program too. */
static fpi_status free_waste(fpi_job *job, const char *path, fpi_error *error) {
    FPI_TRY(fpi_job_open(job, path, error));
    struct statvfs disk;
    if (statvfs(path, &disk) == 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize < live_bytes(job->base))
        return FPI_ERROR_NO_SPACE;
    fpi_rewrite_plan plan = {.retrains = has_outgrown_sample(job->base), .only_frees = true};
    return fpi_rewrite(job, plan, error);
}

static fpi_status record_failure(fpi_job *job, const char *path, fpi_status cause,
                                 fpi_error *error) {
    FPI_TRY(fpi_job_fall_back(job, path, error));
    job->state.compaction_status = cause;
    job->state.dead_at_failure = job->base->dead_bytes;
    return fpi_job_commit(job, error);
}

void fpi_compact_unasked(fpi_job *writer, const char *path) {
    fpi_error ignored;
    fpi_job job;
    fpi_job_start(&job, writer->context, FPI_REWRITING, &writer->options);
    job.hosting.control = writer->hosting.control;
    job.options.numbers[FPI_OPTION_WAIT] = 0;
    fpi_status status = free_waste(&job, path, &ignored);
    /* These two are unlikely to stop the next writer, who tries at once. A deadline would. */
    if (status != FPI_ERROR_BUSY && status != FPI_ERROR_CANCELLED) {
        writer->state.compaction_status = status;
        if (status != FPI_OK)
            (void)record_failure(&job, path, status, &ignored);
    }
    fpi_job_end(&job);
}
