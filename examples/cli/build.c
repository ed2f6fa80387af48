#include "inputs.h"
#include "interrupt.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct enrolment {
    struct job *job;
    fpi_writer *writer;
    uint64_t prints;
    /* Parts of the input: read, in finished segments, and up to the end of the current one. */
    double read, indexed, segment_end;
    double segment_done;
};

/* The library reports segment by segment. The line shows the whole build, if its size is known. */
static int32_t show_build(void *user, const char *stage, double fraction) {
    struct enrolment *build = user;
    if (build->read >= 0 && strcmp(stage, "indexing") == 0) {
        if (fraction < build->segment_done)
            build->indexed = build->segment_end;
        build->segment_done = fraction;
        build->segment_end = build->read;
        if (build->indexed < 1) /* prints held back for training may fill several last segments */
            fraction = build->indexed + fraction * (build->segment_end - build->indexed);
    }
    progress_show(&build->job->progress, stage, fraction);
    return interrupted();
}

static bool enrol_batch(struct job *job, struct batch *batch, void *state) {
    struct enrolment *build = state;
    size_t count = fpi_prints_count(batch->prints);
    build->prints += count;
    build->read = batch->fraction;
    if (build->prints - 1 > UINT64_MAX - job->first_id)
        return fail(job, "with --first-id %" PRIu64 " the ids would pass 2^64 - 1", job->first_id);
    uint64_t ids[LARGEST_BATCH];
    for (size_t i = 0; i < count; i++) {
        ids[i] = job->first_id + batch->first + i;
        if (fpi_prints_defect(batch->prints, i))
            report_unsearchable(job, batch, i, "id", ids[i]);
    }
    if (build->segment_end == 0)
        show_batch(job, batch, "reading");
    return !interrupted() &&
           fpi_writer_add(build->writer, batch->prints, ids, &job->error) == FPI_OK;
}

bool run_build(struct job *job) {
    struct enrolment build = {.job = job};
    fpi_options_set_progress(job->options, show_build, &build);
    if (!check_target(job) ||
        (job->centroids_path &&
         fpi_centroids_load(job->context, job->centroids_path, &job->centroids, &job->error)))
        return false;
    defer_interrupts();
    bool done = fpi_writer_create(job->context, job->target, job->centroids, job->options,
                                  &build.writer, &job->error) == FPI_OK &&
                read_inputs(job, NULL, LARGEST_BATCH, enrol_batch, &build) && !interrupted() &&
                fpi_writer_commit(build.writer, &job->error) == FPI_OK;
    fpi_writer_release(build.writer);
    if (!done)
        return false;
    progress_hide(&job->progress);
    printf("%s: enrolled ids %" PRIu64 " to %" PRIu64 " (prints: %" PRIu64
           ", unsearchable: %" PRIu64 ")\n",
           job->target, job->first_id, job->first_id + (build.prints - 1), build.prints,
           job->unsearchable);
    return true;
}
