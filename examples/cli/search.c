/* The candidate lists of `search`. */
#include "commands.h"
#include "match.h"
#include "searching.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { USUAL_TOP = 20 };
enum { SEARCHES, CANDIDATES, MATCHES };
enum { DECIDED = FIRST_PART, EXPLAINED = FIRST_PART << 1, COUNTED = FIRST_PART << 2 };
enum { ONLY_IN_JSON = NOT_IN_TABLE | NOT_IN_TSV };

enum {
    QUERY,
    STATUS,
    REASON,
    RANK,
    ID,
    SCORE,
    RATE,
    EXTRAPOLATED,
    PASSES,
    SUBJECT,
    FINGER,
    LABEL,
    MIRRORED,
    QUERY_LABEL,
    DECISION,
    QUERY_DECISION,
    PROBE,
    MATCHED_ID,
    MATCH,
    STATISTICS = MATCH + MATCH_COLUMN_COUNT,
    MILLISECONDS = STATISTICS + STAGE_COUNT,
};

static const struct column COLUMNS[] = {
    {"query", 5, CELL_NUMBER, SEARCHES, 0},
    {"status", 0, CELL_TEXT, SEARCHES, ONLY_IN_JSON},
    {"reason", 0, CELL_TEXT, SEARCHES, ONLY_IN_JSON},
    {"rank", 4, CELL_NUMBER, CANDIDATES, 0},
    {"id", 10, CELL_ID, CANDIDATES, 0},
    {"score", 12, CELL_NUMBER, CANDIDATES, 0},
    {"rate", 9, CELL_NUMBER, CANDIDATES, 0},
    {"extrapolated", 0, CELL_NUMBER, CANDIDATES, NOT_IN_TABLE},
    {"passes", 6, CELL_NUMBER, CANDIDATES, NOT_IN_TSV | DECIDED},
    {"subject", 19, CELL_ID, CANDIDATES, 0},
    {"finger", 6, CELL_NUMBER, CANDIDATES, 0},
    {"label", 0, CELL_TEXT, CANDIDATES, 0},
    {"mirrored", 0, CELL_NUMBER, CANDIDATES, NOT_IN_TABLE},
    {"query_label", 0, CELL_TEXT, SEARCHES, NOT_IN_TABLE},
    {"decision", 0, CELL_TEXT, CANDIDATES, NOT_IN_TABLE | DECIDED},
    {"query_decision", 0, CELL_TEXT, SEARCHES, NOT_IN_TABLE | DECIDED},
    {"probe", 0, CELL_NUMBER, MATCHES, NOT_IN_TABLE | EXPLAINED},
    {"matched_id", 0, CELL_ID, MATCHES, NOT_IN_TABLE | EXPLAINED},
    MATCH_COLUMNS(MATCHES, EXPLAINED),
    {"eligible", 0, CELL_NUMBER, SEARCHES, NOT_IN_TABLE | COUNTED},
    {"shortlisted", 0, CELL_NUMBER, SEARCHES, NOT_IN_TABLE | COUNTED},
    {"followed", 0, CELL_NUMBER, SEARCHES, NOT_IN_TABLE | COUNTED},
    {"compared", 0, CELL_NUMBER, SEARCHES, NOT_IN_TABLE | COUNTED},
    {"milliseconds", 0, CELL_NUMBER, SEARCHES, NOT_IN_TABLE | COUNTED},
    {0},
};

struct report {
    struct listing listing;
    uint32_t flags;                     /* of all candidates */
    char last_label[FPI_MAX_LABEL + 1]; /* a table names the queries where that changes */
};

static void set_statistics(struct listing *listing, const fpi_results *results) {
    for (int i = 0; i < STAGE_COUNT; i++)
        set_integer(listing, STATISTICS + i, fpi_results_statistic(results, STAGES[i].key));
    set_number(listing, MILLISECONDS, "%.3f",
               (double)fpi_results_statistic(results, FPI_STATISTIC_NANOSECONDS) / 1e6);
}

static void remark_on_statistics(struct listing *listing) {
    char line[256], *end = line;
    for (int i = 0; i < STAGE_COUNT; i++)
        end += sprintf(end, "%s %s, ", listing->cells[STATISTICS + i], STAGES[i].name);
    sprintf(end, "%s ms", listing->cells[MILLISECONDS]);
    listing_remark(listing, line, NULL);
}

static void start_answer(const struct job *job, struct report *report,
                         const struct answer *answer) {
    struct listing *listing = &report->listing;
    const fpi_results *results = answer->results;
    listing_clear(listing, SEARCHES);
    set_integer(listing, QUERY, *answer->queries);
    set_text(listing, STATUS, results ? "ok" : "unsearchable");
    set_text(listing, REASON, answer->reason);
    set_text(listing, QUERY_LABEL, answer->label);
    set_text(listing, QUERY_DECISION,
             results ? fpi_decision_text(fpi_results_decision(results)) : "not searched");
    if (results)
        set_statistics(listing, results);
    listing_object(listing, SEARCHES);

    if (strcmp(answer->label, report->last_label) != 0)
        listing_remark(listing, "from", *answer->label ? answer->label : "standard input");
    snprintf(report->last_label, sizeof report->last_label, "%s", answer->label);
    if (!results)
        listing_remark(listing, "NOT SEARCHED", answer->reason);
    else if (job->threshold > 0)
        listing_remark(listing, listing->cells[QUERY_DECISION], NULL);
    if (results && job->statistics)
        remark_on_statistics(listing);
}

static uint32_t decision_on(uint32_t flags) {
    if (!(flags & FPI_CANDIDATE_PASSES))
        return FPI_DECISION_NO_HIT;
    return flags & FPI_CANDIDATE_LATENT ? FPI_DECISION_EXAMINE : FPI_DECISION_HIT;
}

static void set_candidate(struct listing *listing, const fpi_results *results, size_t place) {
    uint32_t flags = fpi_results_flags(results)[place];
    listing_clear(listing, MATCHES);
    set_integer(listing, RANK, place + 1);
    set_integer(listing, ID, fpi_results_ids(results)[place]);
    set_score(listing, SCORE, fpi_results_scores(results)[place]);
    set_marked_rate(listing, RATE, fpi_results_rates(results)[place], flags);
    set_flag(listing, PASSES, flags & FPI_CANDIDATE_PASSES);
    set_subject(listing, SUBJECT, fpi_results_subjects(results)[place]);
    set_integer(listing, FINGER, fpi_results_fingers(results)[place]);
    set_text(listing, LABEL, fpi_results_label(results, place));
    set_flag(listing, MIRRORED, flags & FPI_CANDIDATE_MIRRORED);
    set_text(listing, DECISION, fpi_decision_text(decision_on(flags)));
}

static void list_match(struct listing *listing, uint64_t query, const fpi_match *match) {
    struct match_text text;
    char line[sizeof text.pose + 64];
    uint64_t id = fpi_prints_get(fpi_match_prints(match), 1, FPI_ATTRIBUTE_ID);
    set_integer(listing, PROBE, query);
    set_integer(listing, MATCHED_ID, id);
    set_match(listing, MATCH, match, &text);
    if (listing->format != FORMAT_TABLE)
        listing_row(listing, MATCHES);
    snprintf(line, sizeof line, "      query %" PRIu64 " on id %" PRIu64 ": %s", query, id,
             text.pose);
    listing_remark(listing, line, *text.pairs ? text.pairs : NULL);
}

/* TSV has a line for each match, and so several for a subject. */
static bool list_matches(struct job *job, struct listing *listing, const struct answer *answer,
                         size_t place) {
    for (size_t probe = 0; probe < answer->query_count; probe++) {
        fpi_match *match;
        fpi_status status = fpi_results_explain(answer->results, place, probe, &match, &job->error);
        if (status == FPI_OK)
            list_match(listing, answer->queries[probe], match);
        else if (status != FPI_ERROR_NOT_FOUND && status != FPI_ERROR_UNSEARCHABLE)
            return false;
        fpi_match_release(match);
    }
    if (listing->format == FORMAT_TSV && !listing->cells[PROBE])
        listing_line(listing);
    return may_go_on(job);
}

static bool list_candidate(struct job *job, struct report *report, const struct answer *answer,
                           size_t place) {
    struct listing *listing = &report->listing;
    uint32_t flags = fpi_results_flags(answer->results)[place];
    report->flags |= flags;
    set_candidate(listing, answer->results, place);
    if (!job->explain || listing->format != FORMAT_TSV)
        listing_row(listing, CANDIDATES);
    /* A full print may hit one enrolled print, and be a candidate for a latent as well. */
    if (decision_on(flags) == FPI_DECISION_EXAMINE &&
        fpi_results_decision(answer->results) != FPI_DECISION_EXAMINE)
        listing_remark(listing, "      a latent", listing->cells[DECISION]);
    if (flags & FPI_CANDIDATE_MIRRORED && !job->explain)
        listing_remark(listing, "      it matches the query's mirror image", NULL);
    return !job->explain || list_matches(job, listing, answer, place);
}

static bool list_answer(struct job *job, const struct answer *answer, void *state) {
    struct report *report = state;
    struct listing *listing = &report->listing;
    start_answer(job, report, answer);
    size_t count = answer->results ? fpi_results_count(answer->results) : 0;
    for (size_t place = 0; place < count; place++)
        if (!list_candidate(job, report, answer, place))
            return false;
    if (count == 0 && answer->results)
        listing_remark(listing, "no candidates", NULL);
    if (count == 0 && listing->format == FORMAT_TSV && (job->threshold > 0 || job->statistics)) {
        set_text(listing, DECISION, listing->cells[QUERY_DECISION]);
        listing_line(listing);
    }
    return true;
}

bool run_search(struct job *job) {
    struct report report = {.listing = {.format = job->format,
                                        .columns = COLUMNS,
                                        .omitted = (job->threshold > 0 ? 0 : DECIDED) |
                                                   (job->explain ? 0 : EXPLAINED) |
                                                   (job->statistics ? 0 : COUNTED),
                                        .lists = {"candidates", job->explain ? "matches" : NULL}}};
    struct searching searching = {
        .top = job->top ? job->top : USUAL_TOP, .take = list_answer, .state = &report};
    if (!prepare_search(job) || !search_inputs(job, &searching))
        return false;
    listing_end(&report.listing);
    explain_marks(&report.listing, report.flags);
    job->status = searching.unsearched ? EXIT_UNSEARCHED : 0;
    return true;
}
