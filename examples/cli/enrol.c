/* build and add. */
#include "changes.h"
#include "commands.h"
#include "duplicates.h"
#include "gallery.h"
#include "inputs.h"
#include "interrupt.h"
#include "target.h"
#include "text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS_IN_A_LINE = 20 };

struct enrolment {
    struct job *job;
    fpi_writer *writer;
    const char *needs_ids; /* the option under which no print may go without an id of its own */
    uint64_t prints;
    struct numbers runs; /* of the ids given: the first and the last of each */
    /* Parts of the input: read, in finished segments, and up to the end of the current one. */
    double read, indexed, segment_end;
    double segment_done;
};

/* The library reports segment by segment. The line shows the whole build, if its size is known. */
static int32_t show_build(void *user, const char *stage, double fraction) {
    struct enrolment *build = user;
    if (build->read > 0 && strcmp(stage, "indexing") == 0) {
        if (fraction < build->segment_done)
            build->indexed = build->segment_end;
        build->segment_done = fraction;
        build->segment_end = build->read;
        if (build->indexed < 1) /* prints held back for training may fill several last segments */
            fraction = build->indexed + fraction * (build->segment_end - build->indexed);
    }
    return progress_callback(&build->job->progress, stage, fraction);
}

static bool note_id(struct enrolment *enrolment, uint64_t id) {
    struct numbers *runs = &enrolment->runs;
    enrolment->prints++;
    if (runs->count && id > 0 && runs->items[runs->count - 1] == id - 1)
        runs->count--;
    else if (!numbers_append(enrolment->job, runs, id))
        return false;
    return numbers_append(enrolment->job, runs, id);
}

/* `first` is the number of the first print in the whole input. */
static bool choose_ids(struct enrolment *enrolment, const fpi_prints *prints, uint64_t first,
                       uint64_t *ids) {
    struct job *job = enrolment->job;
    if (fpi_writer_next_ids(enrolment->writer, prints, ids, &job->error))
        return false;
    for (size_t i = 0; i < fpi_prints_count(prints); i++) {
        if (fpi_prints_fault(prints, i))
            continue;
        if (enrolment->needs_ids && !fpi_prints_get(prints, i, FPI_ATTRIBUTE_HAS_ID))
            return fail(job,
                        "%s needs --first-id or a manifest with ids; print %" PRIu64 " has none",
                        enrolment->needs_ids, first + i);
        if (fpi_prints_defect(prints, i))
            report_unsearchable(job, prints, i, "id", ids[i], fpi_prints_defect(prints, i));
        if (!note_id(enrolment, ids[i]))
            return false;
    }
    return true;
}

static bool enrol(struct enrolment *enrolment, const fpi_prints *prints, const uint64_t *ids) {
    struct job *job = enrolment->job;
    await_library(true);
    fpi_status status = (job->replace ? fpi_writer_replace : fpi_writer_add)(
        enrolment->writer, prints, ids, &job->error);
    await_library(status != FPI_OK);
    if (status == FPI_ERROR_DUPLICATE_ID && job->command->bit == ADD)
        add_to_failure(job, "; --replace replaces it");
    return status == FPI_OK && may_go_on(job);
}

static bool enrol_batch(struct job *job, struct batch *batch, void *state) {
    struct enrolment *enrolment = state;
    uint64_t ids[LARGEST_BATCH];
    enrolment->read = batch->fraction;
    if (enrolment->segment_end == 0)
        show_batch(job, batch, "reading");
    return choose_ids(enrolment, batch->prints, batch->first, ids) &&
           enrol(enrolment, batch->prints, ids);
}

/* The writer holds the lock meanwhile, so no duplicate can slip in after the check. */
static bool enrol_checked(struct job *job, struct enrolment *enrolment) {
    fpi_prints *prints;
    uint64_t *ids = NULL;
    bool done =
        gather_inputs(job, job->inputs, &prints) &&
        ((ids = calloc(fpi_prints_count(prints), sizeof *ids)) || fail(job, "out of memory")) &&
        choose_ids(enrolment, prints, 0, ids) && open_gallery(job) &&
        refuse_duplicates(job, prints, ids) && enrol(enrolment, prints, ids);
    free(ids);
    fpi_prints_release(prints);
    return done;
}

static void put_runs(const struct numbers *runs, size_t most) {
    size_t count = runs->count / 2;
    for (size_t i = 0; i < count && i < most; i++) {
        const uint64_t *run = &runs->items[2 * i];
        printf("%s%" PRIu64, i ? ", " : "", run[0]);
        if (run[1] != run[0])
            printf(" to %" PRIu64, run[1]);
    }
    if (count > most)
        fputs(" and more", stdout);
}

static void report_in_words(const struct job *job, const struct enrolment *enrolment) {
    put_text(stdout, FORMAT_TABLE, job->target);
    if (enrolment->prints == 0) {
        puts(": made an empty index; `fpindex add` enrols prints");
        return;
    }
    printf(": enrolled id%s ", enrolment->prints == 1 ? "" : "s");
    put_runs(&enrolment->runs, RUNS_IN_A_LINE);
    printf(" (prints: %" PRIu64 ", unsearchable: %" PRIu64, enrolment->prints, job->unsearchable);
    if (job->skipped)
        printf(", skipped: %" PRIu64, job->skipped);
    puts(")");
}

static void report_as_facts(const struct job *job, const struct enrolment *enrolment) {
    const char *quote = job->format == FORMAT_JSON ? "\"" : "";
    struct facts facts = {.format = job->format};
    fact_begin(&facts, "ids");
    fputs(quote, stdout);
    put_runs(&enrolment->runs, SIZE_MAX);
    fputs(quote, stdout);
    fact_end(&facts);
    fact(&facts, "prints", CELL_NUMBER, "%" PRIu64, enrolment->prints);
    fact(&facts, "unsearchable", CELL_NUMBER, "%" PRIu64, job->unsearchable);
    fact(&facts, "skipped", CELL_NUMBER, "%" PRIu64, job->skipped);
    facts_end(&facts);
}

static bool finish(struct job *job, struct enrolment *enrolment, bool done) {
    done = done && commit(job, enrolment->writer);
    fpi_writer_release(enrolment->writer);
    progress_hide(&job->progress);
    if (!done && job->error.status == FPI_ERROR_CANCELLED)
        add_to_failure(job, "; nothing was enrolled");
    if (done)
        (job->format == FORMAT_TABLE ? report_in_words : report_as_facts)(job, enrolment);
    free(enrolment->runs.items);
    return done;
}

static bool find_centroids(struct job *job) {
    if (job->centroids_path)
        return fpi_centroids_load(job->context, job->centroids_path, &job->centroids,
                                  &job->error) == FPI_OK;
    return !job->like_path || open_indexes(job, job->like_path, (struct paths){0});
}

/* Ids continue after the highest ever used, so an empty index uses up the one before its first. */
static bool start_empty(struct job *job, fpi_writer *writer) {
    uint64_t first = job->attributes[FPI_ATTRIBUTE_ID].value, before = first - 1;
    fpi_prints *blank = NULL;
    bool done = first == 0 || (fpi_prints_create(job->context, &blank, &job->error) == FPI_OK &&
                               fpi_prints_append(blank, NULL, 0, &job->error) == FPI_OK &&
                               fpi_writer_add(writer, blank, &before, &job->error) == FPI_OK &&
                               fpi_writer_remove(writer, &before, 1, &job->error) == FPI_OK);
    fpi_prints_release(blank);
    return done;
}

bool run_build(struct job *job) {
    if (job->like_path && job->centroids_path)
        return misuse(job, "give --like or --centroids, not both");
    if (job->like_path && !job->attributes[FPI_ATTRIBUTE_ID].given && !job->manifest)
        return misuse(job,
                      "--like needs --first-id or a manifest with ids, so that ids do not clash");
    struct enrolment build = {.job = job, .needs_ids = job->like_path ? "--like" : NULL};
    fpi_options_set_progress(job->options, show_build, &build);
    return finish(job, &build,
                  check_target(job, job->target, FILE_INDEX) && find_centroids(job) &&
                      fpi_writer_create(job->context, job->target, job->centroids, job->options,
                                        &build.writer, &job->error) == FPI_OK &&
                      (has_inputs(job) ? read_inputs(job, NULL, LARGEST_BATCH, enrol_batch, &build)
                                       : start_empty(job, build.writer)));
}

bool run_add(struct job *job) {
    if (!job->check_duplicates && job->options_checksum)
        return misuse(job, "--threshold, --calibration, --rotation and --effort need "
                           "--check-duplicates");
    struct enrolment add = {.job = job, .needs_ids = job->replace ? "--replace" : NULL};
    fpi_options_set_progress(job->options, show_build, &add);
    return finish(
        job, &add,
        fpi_writer_open(job->context, job->target, job->options, &add.writer, &job->error) ==
                FPI_OK &&
            (job->check_duplicates ? enrol_checked(job, &add)
                                   : read_inputs(job, NULL, LARGEST_BATCH, enrol_batch, &add)));
}
