#include "index/rewrite.h"

#include "core/error.h"

#include <math.h>
#include <string.h>

static const double FULL = 0.875, ROUNDING = 1e-9;

typedef struct rewriting {
    fpi_sink sink; /* takes what is copied */
    fpi_job *job;
    fpi_rewrite_plan plan;
    uint64_t copied;
} rewriting;

static fpi_status gather_sample(const fpi_snapshot *source, fpi_entry *sample, uint32_t *count,
                                fpi_error *error) {
    for (const fpi_run *run = source->runs; run < source->runs + source->run_count; run++)
        for (uint32_t i = 0; i < run->roster.count && *count < FPI_SAMPLE_PRINTS; i++)
            if (!fpi_bitmap_has(run->removed_bits, i))
                FPI_TRY(fpi_run_entry(run, i, &sample[(*count)++], error));
    return FPI_OK;
}

static fpi_status retrain(fpi_job *job, fpi_error *error) {
    const fpi_host *host = &job->hosting.host;
    fpi_entry *sample = host->allocate(host, FPI_SAMPLE_PRINTS * sizeof *sample, error);
    if (!sample)
        return FPI_ERROR_MEMORY;
    uint32_t count = 0;
    fpi_status status = gather_sample(job->base, sample, &count, error);
    if (status == FPI_OK)
        status = fpi_job_train(job, fpi_centroids_table(job->centroids), sample, count, error);
    host->release(host, sample);
    return status;
}

static void recall_settings(fpi_options *options, fpi_section settings) {
    memcpy(options->settings, settings.bytes, settings.size);
    options->setting_count = (uint32_t)(settings.size / sizeof(fpi_setting));
    for (fpi_setting *at = options->settings; at < options->settings + options->setting_count; at++)
        at->name[sizeof at->name - 1] = at->value[sizeof at->value - 1] = '\0';
}

static fpi_status write_copied(fpi_sink *sink, const void *bytes, size_t count, fpi_error *error) {
    rewriting *work = (rewriting *)sink;
    work->copied += count;
    double fraction = FPI_MIN((double)work->copied / (double)work->job->base->bytes, 1.0);
    FPI_TRY(fpi_control_report(&work->job->hosting.control, "copying", fraction, error));
    return fpi_output_write(work->job->output, bytes, count, error);
}

static fpi_status copy_run(rewriting *work, const fpi_run *run, fpi_error *error) {
    const fpi_extent *extents = fpi_run_extents(run);
    work->job->segmenter.digest += run->summary.digest;
    for (const fpi_extent *extent = extents; extent < extents + run->section_count; extent++) {
        FPI_TRY(fpi_output_section(work->job->output, extent->type, extent->part, error));
        fpi_status status = fpi_store_copy(&run->file->store, extent, &work->sink, error);
        work->job->segmenter.damaged = status == FPI_ERROR_DAMAGED ? run : NULL;
        FPI_TRY(status);
    }
    return FPI_OK;
}

static bool is_untouched(const rewriting *work, const fpi_run *run) {
    return fpi_run_is_segment(run) && run->removed.prints == 0 &&
           run->roster.count <= work->job->segmenter.most_prints;
}

static bool is_full(const rewriting *work, const fpi_run *run) {
    return fpi_segmenter_fullness(&work->job->segmenter, &run->summary) >= FULL;
}

/* Rebuilding costs many times what copying does, so it must save a segment. */
static bool gains_by_merging(const rewriting *work) {
    const fpi_snapshot *source = work->job->base;
    double rebuilt = 0, mergeable = 0;
    uint32_t mergeable_count = 0;
    for (const fpi_run *run = source->runs; run < source->runs + source->run_count; run++) {
        double fullness = fpi_segmenter_fullness(&work->job->segmenter, &run->summary);
        if (!is_untouched(work, run)) {
            rebuilt += fullness * fpi_run_live_prints(run) / run->roster.count;
        } else if (!is_full(work, run)) {
            mergeable += fullness;
            mergeable_count++;
        }
    }
    return ceil(rebuilt + mergeable - ROUNDING) < ceil(rebuilt - ROUNDING) + mergeable_count;
}

static fpi_status write_runs(rewriting *work, fpi_error *error) {
    const fpi_snapshot *source = work->job->base;
    fpi_segmenter *segmenter = &work->job->segmenter;
    bool small =
        fpi_segmenter_suits_tail(segmenter, fpi_snapshot_live_prints(source), FPI_SMALL_GALLERY);
    bool may_copy = !small && fpi_centroids_equal(source->centroids, work->job->centroids);
    bool merges = !work->plan.only_frees && gains_by_merging(work);
    for (const fpi_run *run = source->runs; run < source->runs + source->run_count; run++) {
        if (may_copy && is_untouched(work, run) && (!merges || is_full(work, run)))
            FPI_TRY(copy_run(work, run, error));
        else
            FPI_TRY(fpi_segmenter_add_run(segmenter, run, error));
    }
    bool keeps_tail =
        work->plan.only_frees &&
        fpi_segmenter_suits_tail(segmenter, segmenter->waiting.count, FPI_TAIL_PRINTS);
    return fpi_segmenter_flush(segmenter, small || keeps_tail, error);
}

fpi_status fpi_rewrite(fpi_job *job, fpi_rewrite_plan plan, fpi_error *error) {
    rewriting work = {{.size = sizeof work.sink, .write = write_copied}, job, plan, 0};
    recall_settings(&job->options, job->base->settings);
    if (plan.retrains)
        FPI_TRY(retrain(job, error));
    FPI_TRY(fpi_job_begin_file(job, error));
    FPI_TRY(write_runs(&work, error));
    return fpi_job_commit(job, error);
}

static fpi_status save(fpi_job *job, fpi_index *index, const char *path, fpi_error *error) {
    /* The lock comes first, or saving over the index or a shard could undo a commit to it. */
    FPI_TRY(fpi_in_file(path, fpi_job_open(job, path, error), error));
    FPI_TRY(fpi_snapshot_acquire(index, &job->base, error));
    job->centroids = fpi_centroids_retain(job->base->centroids);
    job->state = job->base->state;
    fpi_status status = fpi_rewrite(job, (fpi_rewrite_plan){0}, error);
    const fpi_run *damaged = job->segmenter.damaged;
    return fpi_in_file(damaged ? damaged->file->name : path, status, error);
}

fpi_status fpi_index_save(fpi_index *index, const char *path, const fpi_options *options,
                          fpi_error *error) {
    FPI_REQUIRE(index, error);
    FPI_REQUIRE(path, error);
    fpi_job job;
    fpi_job_start(&job, fpi_index_context(index), FPI_CREATING, options);
    fpi_status status = save(&job, index, path, error);
    fpi_job_end(&job);
    return status;
}
