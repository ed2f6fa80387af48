#include "commands.h"
#include "inputs.h"
#include "match.h"

enum { DECIDED = FIRST_PART };

enum {
    PROBE,
    CANDIDATE,
    SCORE,
    RATE,
    EXTRAPOLATED,
    MIRRORED,
    MATCH,
    PROBE_LABEL = MATCH + MATCH_COLUMN_COUNT,
    CANDIDATE_LABEL,
    DECISION
};

static const struct column COLUMNS[] = {
    {"a", 5, CELL_NUMBER, 0, 0},
    {"b", 5, CELL_NUMBER, 0, 0},
    {"score", 12, CELL_NUMBER, 0, 0},
    {"rate", 9, CELL_NUMBER, 0, 0},
    {"extrapolated", 0, CELL_NUMBER, 0, NOT_IN_TABLE},
    {"mirrored", 0, CELL_NUMBER, 0, NOT_IN_TABLE},
    MATCH_COLUMNS(0, 0),
    {"a_label", 0, CELL_TEXT, 0, NOT_IN_TABLE},
    {"b_label", 0, CELL_TEXT, 0, NOT_IN_TABLE},
    {"decision", 0, CELL_TEXT, 0, DECIDED},
    {0},
};

struct comparison {
    fpi_prints *sides[2];
    struct listing listing;
    uint32_t flags; /* of all rows */
};

static bool compare_pair(struct job *job, struct comparison *comparison, size_t a, size_t b) {
    struct listing *listing = &comparison->listing;
    listing_clear(listing, 0);
    set_integer(listing, PROBE, a);
    set_integer(listing, CANDIDATE, b);
    set_text(listing, PROBE_LABEL, fpi_prints_label(comparison->sides[0], a));
    set_text(listing, CANDIDATE_LABEL, fpi_prints_label(comparison->sides[1], b));
    fpi_match *match;
    fpi_status status = fpi_compare(job->context, comparison->sides[0], a, comparison->sides[1], b,
                                    job->options, &match, &job->error);
    if (status == FPI_ERROR_UNSEARCHABLE) {
        job->status = EXIT_UNSEARCHED;
        set_text(listing, DECISION, "not compared");
        listing_row(listing, 0);
        return true;
    }
    if (status != FPI_OK)
        return false;
    uint32_t flags = (uint32_t)fpi_match_get(match, FPI_MATCH_FLAGS);
    struct match_text text;
    comparison->flags |= flags;
    set_score(listing, SCORE, fpi_match_get(match, FPI_MATCH_SCORE));
    set_marked_rate(listing, RATE, fpi_match_get(match, FPI_MATCH_RATE), flags);
    set_flag(listing, MIRRORED, flags & FPI_CANDIDATE_MIRRORED);
    set_match(listing, MATCH, match, &text);
    set_text(listing, DECISION,
             fpi_decision_text((uint32_t)fpi_match_get(match, FPI_MATCH_DECISION)));
    listing_row(listing, 0);
    listing_remark(listing, text.pose, *text.pairs ? text.pairs : NULL);
    fpi_match_release(match);
    return true;
}

static bool read_side(struct job *job, const char *path, fpi_prints **side) {
    if (!gather_inputs(job, (struct paths){&path, 1}, side))
        return false;
    for (size_t i = 0; i < fpi_prints_count(*side); i++)
        if (fpi_prints_defect(*side, i))
            report_unsearchable(job, *side, i, "print", i, fpi_prints_defect(*side, i));
    return true;
}

bool run_compare(struct job *job) {
    struct comparison comparison = {.listing = {.format = job->format,
                                                .columns = COLUMNS,
                                                .omitted = job->threshold > 0 ? 0 : DECIDED}};
    bool done = read_side(job, job->target, &comparison.sides[0]) &&
                read_side(job, job->inputs.items[0], &comparison.sides[1]);
    for (size_t a = 0; done && a < fpi_prints_count(comparison.sides[0]); a++) {
        for (size_t b = 0; done && b < fpi_prints_count(comparison.sides[1]); b++)
            done = may_go_on(job) && compare_pair(job, &comparison, a, b);
        done = done && flush_output(job);
    }
    if (done) {
        listing_end(&comparison.listing);
        explain_marks(&comparison.listing, comparison.flags);
    }
    fpi_prints_release(comparison.sides[0]);
    fpi_prints_release(comparison.sides[1]);
    return done;
}
