/* A new file from the prints of a snapshot: compaction, backup and merging. */
#include "index/rewrite.h"

#include "core/error.h"

#include <string.h>
#include <sys/statvfs.h>

enum { LEAST_WASTE = 1 << 20 };
static const double FULL = 0.875;

typedef struct rewriting {
    fpi_sink sink; /* takes what is copied */
    fpi_job job;
    const fpi_snapshot *source;
    bool unasked; /* then it is only to free space, and rebuilds as little as it can */
    uint64_t copied;
} rewriting;

static uint32_t live_prints(const fpi_snapshot *snapshot) {
    return snapshot->stored.prints - snapshot->removed.prints;
}

static bool has_outgrown_sample(const fpi_snapshot *snapshot) {
    const fpi_state *state = &snapshot->state;
    return state->provisional &&
           live_prints(snapshot) >= FPI_CLAMP(2 * (uint64_t)state->sample, 1, FPI_SAMPLE_PRINTS);
}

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
    double fraction = FPI_MIN((double)work->copied / (double)work->source->bytes, 1.0);
    FPI_TRY(fpi_control_report(&work->job.hosting.control, "copying", fraction, error));
    return fpi_output_write(work->job.output, bytes, count, error);
}

static fpi_status copy_run(rewriting *work, const fpi_run *run, fpi_error *error) {
    const fpi_extent *extents = fpi_run_extents(run);
    work->job.segmenter.digest += run->summary.digest;
    for (const fpi_extent *extent = extents; extent < extents + run->section_count; extent++) {
        FPI_TRY(fpi_output_section(work->job.output, extent->type, extent->part, error));
        fpi_status status = fpi_store_copy(&run->file->store, extent, &work->sink, error);
        work->job.segmenter.damaged = status == FPI_ERROR_DAMAGED ? run : NULL;
        FPI_TRY(status);
    }
    return FPI_OK;
}

static bool is_untouched(const rewriting *work, const fpi_run *run) {
    return fpi_run_is_segment(run) && run->removed.prints == 0 &&
           run->roster.count <= work->job.segmenter.most_prints;
}

static bool stays_as_it_is(const rewriting *work, const fpi_run *run) {
    return is_untouched(work, run) &&
           (work->unasked || fpi_segmenter_fullness(&work->job.segmenter, &run->summary) >= FULL);
}

static fpi_status write_runs(rewriting *work, fpi_error *error) {
    const fpi_snapshot *source = work->source;
    fpi_segmenter *segmenter = &work->job.segmenter;
    const fpi_run *runs = source->runs, *end = runs + source->run_count;
    bool small = fpi_segmenter_suits_tail(segmenter, live_prints(source), FPI_SMALL_GALLERY);
    bool may_copy = !small && fpi_centroids_equal(source->centroids, work->job.centroids);
    uint32_t others = 0; /* a lone one has nothing to merge with */
    for (const fpi_run *run = runs; run < end; run++)
        others += !stays_as_it_is(work, run);
    for (const fpi_run *run = runs; run < end; run++) {
        if (may_copy && (others == 1 ? is_untouched(work, run) : stays_as_it_is(work, run)))
            FPI_TRY(copy_run(work, run, error));
        else
            FPI_TRY(fpi_segmenter_add_run(segmenter, run, error));
    }
    bool keeps_tail = work->unasked && fpi_segmenter_suits_tail(segmenter, segmenter->waiting.count,
                                                                FPI_TAIL_PRINTS);
    return fpi_segmenter_flush(segmenter, small || keeps_tail, error);
}

static fpi_status rewrite(rewriting *work, bool retrains, fpi_error *error) {
    work->sink = (fpi_sink){.size = sizeof work->sink, .write = write_copied};
    recall_settings(&work->job.options, work->source->settings);
    if (retrains)
        FPI_TRY(retrain(&work->job, error));
    FPI_TRY(fpi_job_begin_file(&work->job, error));
    FPI_TRY(write_runs(work, error));
    return fpi_job_commit(&work->job, error);
}

static fpi_status compact(rewriting *work, const char *path, fpi_error *error) {
    FPI_TRY(fpi_job_open(&work->job, path, error));
    const fpi_snapshot *source = work->source = work->job.base;
    return rewrite(work, work->unasked ? has_outgrown_sample(source) : source->state.provisional,
                   error);
}

fpi_status fpi_compact(fpi_context *context, const char *path, const fpi_options *options,
                       fpi_error *error) {
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    rewriting work = {0};
    fpi_job_start(&work.job, context, FPI_REWRITING, options);
    fpi_status status = compact(&work, path, error);
    fpi_job_end(&work.job);
    return fpi_in_file(path, status, error);
}

/* Where the copy cannot fit, each commit would fill the disk and fail to make it. */
static bool is_due(const fpi_snapshot *snapshot, const char *path) {
    uint64_t dead = snapshot->dead_bytes, live = snapshot->bytes - dead;
    struct statvfs disk;
    return (has_outgrown_sample(snapshot) || (dead > live / 4 && dead > LEAST_WASTE)) &&
           statvfs(path, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize > live;
}

static bool is_due_at(const fpi_job *writer, const char *path, fpi_error *error) {
    fpi_snapshot *latest;
    bool due =
        fpi_snapshot_create(writer->context, path, &latest, error) == FPI_OK &&
        fpi_store_open(&latest->store, writer->context, path, FPI_INDEX_FILE, error) == FPI_OK &&
        fpi_snapshot_read(latest, writer->centroids, error) == FPI_OK && is_due(latest, path);
    fpi_snapshot_release(latest);
    return due;
}

void fpi_compact_if_due(const fpi_job *writer, const char *path) {
    fpi_error ignored;
    if (!is_due_at(writer, path, &ignored))
        return;
    rewriting work = {.unasked = true};
    fpi_job_start(&work.job, writer->context, FPI_REWRITING, &writer->options);
    work.job.hosting.control = writer->hosting.control;
    work.job.options.numbers[FPI_OPTION_WAIT] = 0;
    (void)compact(&work, path, &ignored);
    fpi_job_end(&work.job);
}

static fpi_status save(rewriting *work, const char *path, fpi_error *error) {
    work->job.centroids = fpi_centroids_retain(work->source->centroids);
    work->job.state = work->source->state;
    fpi_status status = rewrite(work, false, error);
    const fpi_run *damaged = work->job.segmenter.damaged;
    return fpi_in_file(damaged ? damaged->file->name : path, status, error);
}

fpi_status fpi_index_save(fpi_index *index, const char *path, const fpi_options *options,
                          fpi_error *error) {
    FPI_REQUIRE(index, error);
    FPI_REQUIRE(path, error);
    rewriting work = {0};
    fpi_job_start(&work.job, fpi_index_context(index), FPI_CREATING, options);
    /* The lock comes first, or saving over the index or a shard could undo a commit to it. */
    fpi_status status = fpi_in_file(path, fpi_job_open(&work.job, path, error), error);
    if (status == FPI_OK)
        status = fpi_snapshot_acquire(index, &work.job.base, error);
    work.source = work.job.base;
    if (status == FPI_OK)
        status = save(&work, path, error);
    fpi_job_end(&work.job);
    return status;
}
