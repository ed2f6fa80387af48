#include "duplicates.h"

#include "commands.h"
#include "gallery.h"
#include "inputs.h"
#include "journal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ID, OTHER, SCORE, RATE, SUBJECT, OTHER_SUBJECT, FINGER, OTHER_FINGER, LABEL, OTHER_LABEL };

static const struct column COLUMNS[] = {
    {"id", 10, CELL_ID, 0, 0},
    {"other", 10, CELL_ID, 0, 0},
    {"score", 12, CELL_NUMBER, 0, 0},
    {"rate", 8, CELL_NUMBER, 0, 0},
    {"subject", 10, CELL_ID, 0, 0},
    {"other_subject", 13, CELL_ID, 0, 0},
    {"finger", 6, CELL_NUMBER, 0, 0},
    {"other_finger", 12, CELL_NUMBER, 0, 0},
    {"label", 0, CELL_TEXT, 0, 0},
    {"other_label", 0, CELL_TEXT, 0, 0},
    {0},
};

struct newcomer {
    uint64_t id;
    size_t place;
};

struct report {
    struct listing listing;
    fpi_prints *sides[2];
    const fpi_prints *new_prints; /* those that the index does not have yet */
    struct newcomer *newcomers;   /* by id */
    uint64_t pairs;
};

static bool start_report(struct job *job, struct report *report) {
    report->listing = (struct listing){.format = job->format, .columns = COLUMNS};
    return fpi_prints_create(job->context, &report->sides[0], &job->error) == FPI_OK &&
           fpi_prints_create(job->context, &report->sides[1], &job->error) == FPI_OK;
}

static void release_report(struct report *report) {
    fpi_prints_release(report->sides[0]);
    fpi_prints_release(report->sides[1]);
    free(report->newcomers);
}

static bool fetch(struct job *job, const struct report *report, uint64_t id, fpi_prints *side) {
    const struct newcomer *found =
        report->newcomers ? bsearch(&id, report->newcomers, fpi_prints_count(report->new_prints),
                                    sizeof *found, compare_numbers)
                          : NULL;
    if (!found)
        return read_enrolled(job, &id, 1, side);
    fpi_prints_clear(side);
    return fpi_prints_append_copy(side, report->new_prints, found->place, &job->error) == FPI_OK;
}

/* A pair is left out if one of its prints has been removed since. */
static bool list_pair(struct job *job, const fpi_duplicate *pair, void *state) {
    struct report *report = state;
    struct listing *listing = &report->listing;
    for (int i = 0; i < 2; i++) {
        uint64_t id = i ? pair->other : pair->id;
        fpi_prints *side = report->sides[i];
        if (!fetch(job, report, id, side))
            return false;
        if (fpi_prints_count(side) == 0)
            return true;
        set_integer(listing, ID + i, id);
        set_subject(listing, SUBJECT + i, fpi_prints_get(side, 0, FPI_ATTRIBUTE_SUBJECT));
        set_integer(listing, FINGER + i, fpi_prints_get(side, 0, FPI_ATTRIBUTE_FINGER));
        set_text(listing, LABEL + i, fpi_prints_label(side, 0));
    }
    set_score(listing, SCORE, pair->score);
    set_rate(listing, RATE, pair->rate);
    listing_row(listing, 0);
    report->pairs++;
    return true;
}

static bool list_new_pairs(struct job *job, struct report *report, const uint64_t *ids,
                           const fpi_duplicate *pairs, size_t pair_count) {
    size_t count = fpi_prints_count(report->new_prints);
    report->newcomers = calloc(count, sizeof *report->newcomers);
    if (!report->newcomers)
        return fail(job, "out of memory");
    for (size_t i = 0; i < count; i++)
        report->newcomers[i] = (struct newcomer){ids[i], i};
    qsort(report->newcomers, count, sizeof *report->newcomers, compare_numbers);
    progress_hide(&job->progress);
    for (size_t i = 0; i < pair_count; i++)
        if (!list_pair(job, &pairs[i], report))
            return false;
    listing_end(&report->listing);
    return true;
}

bool refuse_duplicates(struct job *job, const fpi_prints *prints, const uint64_t *ids) {
    fpi_duplicates *found;
    if (fpi_dedupe_new(job->index, prints, ids, job->options, &found, &job->error))
        return false;
    size_t count;
    const fpi_duplicate *pairs = fpi_duplicates_pairs(found, &count);
    struct report report = {.new_prints = prints};
    if (count && start_report(job, &report) && list_new_pairs(job, &report, ids, pairs, count)) {
        job->status = EXIT_DUPLICATES;
        set_failure(job, "%s: found duplicates (pairs: %zu), so nothing was enrolled", job->target,
                    count);
    }
    release_report(&report);
    fpi_duplicates_release(found);
    return count == 0;
}

static bool check_slice(struct job *job, struct journal *journal, const uint64_t *ids,
                        size_t count) {
    fpi_duplicates *found;
    if (fpi_dedupe(job->index, ids, count, job->options, &found, &job->error))
        return false;
    size_t pair_count;
    const fpi_duplicate *pairs = fpi_duplicates_pairs(found, &pair_count);
    bool done = journal_append(job, journal, ids, count, pairs, pair_count);
    fpi_duplicates_release(found);
    return done;
}

static bool check_the_rest(struct job *job, struct journal *journal,
                           const struct enrolled *enrolled) {
    size_t begun = journal->checked, size = 1;
    if (begun)
        warn(job, "going on after %zu of %zu prints", begun, enrolled->count);
    fpi_options_set_progress(job->options, NULL, NULL);
    while (journal->checked < enrolled->count) {
        size_t left = enrolled->count - journal->checked;
        progress_show(&job->progress, "checking",
                      1 - (double)left / (double)(enrolled->count - begun));
        double began = seconds_now();
        if (!check_slice(job, journal, enrolled->ids + journal->checked, size < left ? size : left))
            return false;
        size = next_batch_size(size, seconds_now() - began);
    }
    progress_hide(&job->progress);
    return true;
}

bool run_dedupe(struct job *job) {
    struct enrolled enrolled = {0};
    struct journal journal = {0};
    struct report report = {0};
    bool done = open_gallery(job) && list_enrolled(job, &enrolled) && start_report(job, &report) &&
                journal_open(job, &journal, &enrolled) && check_the_rest(job, &journal, &enrolled);
    if (!done && journal.path && (journal.checked || job->error.status == FPI_ERROR_CANCELLED))
        add_to_failure(job,
                       "; %zu of %zu prints are checked. Run the same command again to go on and "
                       "get the pairs",
                       journal.checked, enrolled.count);
    done = done && journal_replay(job, &journal, list_pair, &report);
    if (done)
        listing_end(&report.listing);
    if (done && job->format == FORMAT_TABLE)
        announce(job, job->target, "checked %zu prints (pairs: %" PRIu64 ")", enrolled.count,
                 report.pairs);
    done = done && flush_output(job);
    journal_close(&journal, done);
    release_report(&report);
    fpi_array_release(enrolled.array);
    return done;
}
