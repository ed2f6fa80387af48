#include "index/job.h"

#include "core/error.h"
#include "store/checksum.h"

#include <time.h>

enum { PAUSE_NS = 1000000, PAUSES_PER_REPORT = 50 };

void fpi_job_start(fpi_job *job, fpi_context *context, fpi_write_mode mode,
                   const fpi_options *options) {
    *job = (fpi_job){
        .context = fpi_context_retain(context), .mode = mode, .options = fpi_options_keep(options)};
    fpi_hosting_init(&job->hosting, context, &job->options, "indexing");
}

static fpi_status try_opening(fpi_job *job, const char *path, fpi_error *error) {
    const fpi_host *host = &job->hosting.host;
    switch (job->mode) {
    case FPI_CREATING:
        return fpi_output_create(host, path, FPI_INDEX_FILE,
                                 job->options.numbers[FPI_OPTION_REPLACE_FILE], &job->output,
                                 error);
    case FPI_APPENDING:
        return fpi_output_append(host, job->context, path, &job->base->store, &job->output, error);
    case FPI_REWRITING:
        return fpi_output_rewrite(host, job->context, path, &job->base->store, &job->output, error);
    default:
        return fpi_output_in_memory(host, &job->output, error);
    }
}

/* It polls, as nothing but a signal ends a wait inside flock(). */
static fpi_status wait_to_open(fpi_job *job, const char *path, fpi_error *error) {
    const fpi_control *control = &job->hosting.control;
    uint64_t start = fpi_nanoseconds();
    uint64_t patience = (uint64_t)job->options.numbers[FPI_OPTION_WAIT] * 1000000;
    FPI_TRY(fpi_control_check(control, "waiting", error));
    for (uint64_t pauses = 1;; pauses++) {
        fpi_status status = try_opening(job, path, error);
        uint64_t waited = fpi_nanoseconds() - start;
        if (status != FPI_ERROR_BUSY || waited >= patience)
            return status;
        fpi_output_release(job->output);
        job->output = NULL;
        (void)nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        FPI_TRY(
            pauses % PAUSES_PER_REPORT == 0
                ? fpi_control_report(control, "waiting", (double)waited / (double)patience, error)
                : fpi_control_check(control, "waiting", error));
    }
}

static fpi_status read_base(fpi_job *job, fpi_error *error) {
    FPI_TRY(fpi_snapshot_read(job->base, NULL, error));
    fpi_centroids_release(job->centroids);
    job->centroids = fpi_centroids_retain(job->base->centroids);
    job->state = job->base->state;
    return FPI_OK;
}

fpi_status fpi_job_open(fpi_job *job, const char *path, fpi_error *error) {
    if (job->mode == FPI_APPENDING || job->mode == FPI_REWRITING)
        FPI_TRY(fpi_snapshot_create(job->context, path, &job->base, error));
    FPI_TRY(wait_to_open(job, path, error));
    if (!job->base)
        return FPI_OK;
    FPI_TRY(read_base(job, error));
    return fpi_centroids_check_options(job->centroids, &job->options, error);
}

fpi_status fpi_job_fall_back(fpi_job *job, const char *path, fpi_error *error) {
    if (!fpi_output_can_fall_back(job->output))
        return fpi_fail(error, FPI_ERROR_BUSY, "busy: the lock is not held");
    job->mode = FPI_APPENDING;
    job->hosting.control = (fpi_control){0};
    fpi_segmenter_clear(&job->segmenter);
    fpi_snapshot_release(job->base);
    FPI_TRY(fpi_snapshot_create(job->context, path, &job->base, error));
    FPI_TRY(fpi_output_fall_back(job->output, job->context, path, &job->base->store, error));
    return read_base(job, error);
}

fpi_status fpi_job_train(fpi_job *job, const fpi_backend *backend, const fpi_entry *sample,
                         uint32_t count, fpi_error *error) {
    fpi_centroids_release(job->centroids);
    job->centroids = NULL;
    job->state.sample = count;
    job->state.provisional = backend->flags & FPI_BACKEND_LEARNS && count < FPI_SAMPLE_PRINTS;
    fpi_hosting *hosting = &job->hosting;
    fpi_entry_source prints = fpi_entry_source_of(sample, count);
    hosting->stage = "training";
    hosting->control.progress = count > 0 ? job->options.progress : NULL;
    fpi_status status = fpi_centroids_learn(job->context, &hosting->host, backend, &job->options,
                                            &prints.source, &job->centroids, error);
    hosting->stage = "indexing";
    hosting->control.progress = job->options.progress;
    return status;
}

fpi_status fpi_job_begin_file(fpi_job *job, fpi_error *error) {
    job->segmenter = fpi_segmenter_start(&job->hosting, job->output, job->centroids, &job->options);
    const fpi_parts *parts = &job->segmenter.parts;
    FPI_TRY(fpi_centroids_write(job->centroids, job->output, error));
    for (uint32_t part = FPI_BACKEND_PART + 1; part < parts->count; part++)
        FPI_TRY(fpi_label_write(job->output, part, parts->tables[part], error));
    return fpi_output_whole(job->output, FPI_SECTION_SETTINGS, 0, job->options.settings,
                            job->options.setting_count * sizeof(fpi_setting), error);
}

fpi_status fpi_job_commit(fpi_job *job, fpi_error *error) {
    const fpi_host *host = &job->hosting.host;
    if (job->mode == FPI_APPENDING) {
        fpi_output_drop(job->output, job->base->state_section);
    } else {
        /* A new file may take the place of one with any prints. */
        job->state.erasures = fpi_stir(job->segmenter.digest, job->state.transactions);
        job->state.dead_at_failure = 0;
        job->state.compaction_status = FPI_OK;
    }
    FPI_TRY(
        fpi_output_whole(job->output, FPI_SECTION_STATE, 0, &job->state, sizeof job->state, error));
    FPI_TRY(host->check_stop(host, error));
    return fpi_output_commit(job->output, error);
}

void fpi_job_close(fpi_job *job) {
    fpi_segmenter_clear(&job->segmenter);
    fpi_output_release(job->output);
    fpi_snapshot_release(job->base);
    job->output = NULL;
    job->base = NULL;
}

void fpi_job_end(fpi_job *job) {
    fpi_job_close(job);
    fpi_centroids_release(job->centroids);
    fpi_options_drop(&job->options);
    fpi_context_release(job->context);
}
