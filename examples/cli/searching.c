#include "searching.h"

#include "gallery.h"
#include "inputs.h"

#include <inttypes.h>
#include <stdlib.h>

enum { RESULT_BUDGET = 256 << 20, BYTES_PER_CANDIDATE = 128 };

const struct stage STAGES[STAGE_COUNT] = {{"eligible", FPI_STATISTIC_ELIGIBLE},
                                          {"shortlisted", FPI_STATISTIC_SHORTLISTED},
                                          {"followed", FPI_STATISTIC_FOLLOWED},
                                          {"compared", FPI_STATISTIC_COMPARED}};

bool ranks_subjects(const struct job *job) {
    return job->by_subject || job->one_subject;
}

bool prepare_search(struct job *job) {
    if (job->by_subject && job->one_subject)
        return misuse(job, "give --by-subject or --one-subject, not both");
    if (job->trust_fingers && !ranks_subjects(job))
        return misuse(job, "--trust-fingers needs --by-subject or --one-subject");
    if (job->shortlist && ranks_subjects(job))
        return misuse(job, "a search by subject has no --shortlist");
    if (job->shortlist && job->threshold > 0)
        return misuse(job, "a --shortlist has no rates, so it takes no --threshold");
    return set_option(job, FPI_OPTION_TRUST_FINGERS, job->trust_fingers) &&
           set_option(job, FPI_OPTION_SHORTLIST, job->shortlist) && open_gallery(job);
}

static bool hand_over(struct job *job, struct searching *searching, const struct answer *answer) {
    progress_hide(&job->progress);
    searching->searches++;
    searching->unsearched += answer->results == NULL;
    searching->in_vain +=
        answer->results && fpi_results_statistic(answer->results, FPI_STATISTIC_ELIGIBLE) == 0;
    return searching->take(job, answer, searching->state);
}

static bool answer_query(struct job *job, struct searching *searching, const fpi_prints *prints,
                         size_t place, const fpi_results *results) {
    uint64_t number = searching->prints++;
    struct answer answer = {&number, 1, fpi_prints_label(prints, place), results, NULL};
    if (fpi_results_status(results) != FPI_OK) {
        const char *fault = fpi_prints_fault(prints, place);
        answer.results = NULL;
        answer.reason = fault ? fault : fpi_results_reason(results);
        report_unsearchable(job, prints, place, "query", number, answer.reason);
    }
    return hand_over(job, searching, &answer);
}

struct batching {
    struct searching *searching;
    size_t largest;
};

static bool search_batch(struct job *job, struct batch *batch, void *state) {
    const struct batching *batching = state;
    fpi_results *results[LARGEST_BATCH];
    double began = seconds_now();
    if (fpi_search_batch(job->index, batch->prints, job->options, results, &job->error))
        return false;
    double seconds = seconds_now() - began;
    batching->searching->seconds += seconds;
    size_t size = next_batch_size(batch->next_size, seconds);
    batch->next_size = size < batching->largest ? size : batching->largest;

    bool done = true;
    for (size_t i = 0; i < fpi_prints_count(batch->prints); i++) {
        done = done && answer_query(job, batching->searching, batch->prints, i, results[i]);
        fpi_results_release(results[i]);
    }
    return done && flush_output(job);
}

static bool search_prints(struct job *job, struct searching *searching) {
    uint64_t prints;
    if (fpi_index_get(job->index, FPI_INDEX_PRINTS, &prints, &job->error))
        return false;
    uint64_t candidates = searching->top < prints ? searching->top : prints;
    struct batching batching = {searching,
                                RESULT_BUDGET / ((candidates + 1) * BYTES_PER_CANDIDATE) + 1};
    if (read_inputs(job, "searching", 1, search_batch, &batching))
        return true;
    if (job->error.status == FPI_ERROR_CANCELLED)
        add_to_failure(job, "; queries from %" PRIu64 " on were not searched", searching->prints);
    return false;
}

/* A query, with its subject or later with the number of its subject's first query. */
struct member {
    uint64_t key, number;
};

static int compare_members(const void *one, const void *other) {
    const struct member *first = one, *second = other;
    int order = compare_numbers(&first->key, &second->key);
    return order ? order : compare_numbers(&first->number, &second->number);
}

/* Gives each query the number of its subject's first. A query without a subject is its own. */
static void find_leaders(const fpi_prints *prints, struct member *members, uint64_t *leaders) {
    size_t count = fpi_prints_count(prints);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct member){fpi_prints_get(prints, i, FPI_ATTRIBUTE_SUBJECT), i};
    qsort(members, count, sizeof *members, compare_members);
    for (const struct member *member = members; member < members + count; member++) {
        bool follows = member > members && member->key == member[-1].key &&
                       member->key < (uint64_t)FPI_SUBJECT_SAME;
        leaders[member->number] = follows ? leaders[member[-1].number] : member->number;
    }
    for (size_t i = 0, last = count; i < count; i++) {
        uint64_t subject = fpi_prints_get(prints, i, FPI_ATTRIBUTE_SUBJECT);
        if (subject == (uint64_t)FPI_SUBJECT_SAME && last < count)
            leaders[i] = leaders[last];
        if (subject != (uint64_t)FPI_SUBJECT_NONE)
            last = i;
        else if (fpi_prints_fault(prints, i))
            last = count; /* the gap may have begun another person's record */
    }
}

struct grouping {
    fpi_prints *queries, *probes;
    struct member *members; /* by their leaders */
    uint64_t *numbers;      /* the members' */
};

static bool group_queries(struct job *job, struct grouping *grouping) {
    size_t count = fpi_prints_count(grouping->queries);
    struct member *members = grouping->members = calloc(count, sizeof *members);
    uint64_t *numbers = grouping->numbers = calloc(count, sizeof *numbers);
    if (!members || !numbers)
        return fail(job, "out of memory");
    if (job->by_subject)
        find_leaders(grouping->queries, members, numbers);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct member){numbers[i], i};
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++)
        numbers[i] = members[i].number;
    return true;
}

static bool search_subject(struct job *job, struct searching *searching,
                           const struct grouping *grouping, const uint64_t *numbers, size_t count) {
    const fpi_prints *queries = grouping->queries;
    if (count > FPI_MAX_SUBJECT_PROBES)
        return fail(job,
                    "the subject of query %" PRIu64 " has %zu prints; a search takes at most %d",
                    *numbers, count, FPI_MAX_SUBJECT_PROBES);
    fpi_prints_clear(grouping->probes);
    for (size_t i = 0; i < count; i++) {
        const char *problem = print_problem(queries, numbers[i]);
        if (problem)
            report_unsearchable(job, queries, numbers[i], "query", numbers[i], problem);
        if (fpi_prints_append_copy(grouping->probes, queries, numbers[i], &job->error))
            return false;
    }
    fpi_results *results;
    double began = seconds_now();
    fpi_status status =
        fpi_search_subject(job->index, grouping->probes, job->options, &results, &job->error);
    searching->seconds += seconds_now() - began;
    if (status == FPI_ERROR_CANCELLED)
        add_to_failure(job, "; subjects from that of query %" PRIu64 " on were not searched",
                       *numbers);
    struct answer answer = {numbers, count, fpi_prints_label(queries, *numbers), results,
                            results ? NULL : job->error.message};
    bool done = (status == FPI_OK || status == FPI_ERROR_UNSEARCHABLE) &&
                hand_over(job, searching, &answer) && flush_output(job);
    fpi_results_release(results);
    return done;
}

static bool search_subjects(struct job *job, struct searching *searching) {
    struct grouping grouping = {0};
    bool done = gather_inputs(job, job->inputs, &grouping.queries) &&
                fpi_prints_create(job->context, &grouping.probes, &job->error) == FPI_OK &&
                group_queries(job, &grouping);
    size_t count = done ? fpi_prints_count(grouping.queries) : 0;
    searching->prints = count;
    for (size_t first = 0, end = 0; done && first < count; first = end) {
        while (end < count && grouping.members[end].key == grouping.members[first].key)
            end++;
        progress_show(&job->progress, "searching", (double)first / (double)count);
        done = search_subject(job, searching, &grouping, grouping.numbers + first, end - first);
    }
    if (done && job->by_subject && count > 1 && searching->searches == count)
        warn(job, "no two queries share a subject; a --manifest gives subjects, and --one-subject "
                  "takes all as one person's");
    free(grouping.members);
    free(grouping.numbers);
    fpi_prints_release(grouping.queries);
    fpi_prints_release(grouping.probes);
    return done;
}

bool search_inputs(struct job *job, struct searching *searching) {
    fpi_options_set_progress(job->options, NULL, NULL); /* the line shows the whole input's */
    bool done = set_option(job, FPI_OPTION_TOP, searching->top) &&
                (ranks_subjects(job) ? search_subjects : search_prints)(job, searching);
    progress_hide(&job->progress);
    if (done && searching->in_vain)
        warn(job, "%s has no print that passes the filters (searches: %" PRIu64 " of %" PRIu64 ")",
             job->target, searching->in_vain, searching->searches);
    return done;
}
