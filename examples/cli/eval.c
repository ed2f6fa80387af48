/* Where each search's mate and its best stranger end up. */
#include "commands.h"
#include "curves.h"
#include "gallery.h"
#include "mates.h"
#include "searching.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_DEPTH = 100 };

struct evaluation {
    struct mates mates;
    uint64_t prints;
    struct numbers subjects; /* of the gallery, while they are counted */
    struct outcomes outcomes;
    struct numbers non_mate_rates; /* of the best non-mate, for each search that has a mate */
    uint64_t stage_sums[STAGE_COUNT];
    struct searching searching;
};

struct verdicts {
    const struct mates *mates;
    const struct answer *answer;
    bool by_subject;
};

static bool has_mate(const struct mates *mates, const struct answer *answer) {
    for (size_t i = 0; i < answer->query_count; i++)
        if (first_mate(mates, answer->queries[i]) < first_mate(mates, answer->queries[i] + 1))
            return true;
    return false;
}

/* A subject is a mate if it owns a mate of any of the search's prints. */
static bool is_mate(const struct verdicts *verdicts, size_t place) {
    const struct mates *mates = verdicts->mates;
    const struct answer *answer = verdicts->answer;
    uint64_t id = fpi_results_ids(answer->results)[place];
    uint64_t subject = fpi_results_subjects(answer->results)[place];
    bool owns = verdicts->by_subject && subject != (uint64_t)FPI_SUBJECT_NONE;
    for (size_t i = 0; i < answer->query_count; i++)
        for (size_t pair = first_mate(mates, answer->queries[i]);
             pair < mates->count && mates->pairs[pair].query == answer->queries[i]; pair++)
            if (mates->pairs[pair].id == id || (owns && mates->subjects[pair] == subject))
                return true;
    return false;
}

/* The rank of the best mate, behind every stranger that scores as much. */
static uint64_t rank_of_mate(const struct outcomes *outcomes, const struct verdicts *verdicts) {
    size_t count = fpi_results_count(verdicts->answer->results), best = 0;
    const double *scores = fpi_results_scores(verdicts->answer->results);
    while (best < count && !is_mate(verdicts, best))
        best++;
    if (best == count)
        return MISSED;
    uint64_t rank = best + 1;
    size_t next = best + 1;
    for (; next < count && scores[next] == scores[best]; next++)
        rank += !is_mate(verdicts, next);
    bool tie_may_go_on = next == count && count > outcomes->depth && count < outcomes->gallery;
    return tie_may_go_on ? MISSED : rank;
}

/* The lowest rate among the measured candidates that are, or are not, mates. */
static uint64_t best_rate(const struct outcomes *outcomes, const struct verdicts *verdicts,
                          bool of_mates) {
    const fpi_results *results = verdicts->answer->results;
    uint64_t best = MISSED, depth = outcomes->depth + !of_mates;
    for (size_t place = 0; place < fpi_results_count(results) && place < depth; place++) {
        uint64_t key = rate_key(fpi_results_rates(results)[place]);
        if (key < best && is_mate(verdicts, place) == of_mates)
            best = key;
    }
    return best;
}

static bool take_answer(struct job *job, const struct answer *answer, void *state) {
    struct evaluation *evaluation = state;
    struct outcomes *outcomes = &evaluation->outcomes;
    const struct verdicts verdicts = {&evaluation->mates, answer, ranks_subjects(job)};
    bool mated = has_mate(&evaluation->mates, answer), ran = answer->results != NULL;
    for (int i = 0; ran && i < STAGE_COUNT; i++)
        evaluation->stage_sums[i] += fpi_results_statistic(answer->results, STAGES[i].key);
    if (ran && !job->shortlist &&
        !numbers_append(job, mated ? &evaluation->non_mate_rates : &outcomes->stranger_rates,
                        best_rate(outcomes, &verdicts, false)))
        return false;
    return !mated || (numbers_append(job, &outcomes->ranks,
                                     ran ? rank_of_mate(outcomes, &verdicts) : MISSED) &&
                      numbers_append(job, &outcomes->mate_rates,
                                     ran ? best_rate(outcomes, &verdicts, true) : MISSED));
}

static void report(const struct job *job, struct evaluation *evaluation) {
    const struct searching *searching = &evaluation->searching;
    struct outcomes outcomes = evaluation->outcomes;
    bool all_mated = outcomes.stranger_rates.count == 0;
    if (all_mated)
        outcomes.stranger_rates = evaluation->non_mate_rates;
    uint64_t searched = searching->searches - searching->unsearched;
    double share = searched ? 1 / (double)searched : 0;
    struct facts facts = {.format = job->format};
    fact(&facts, "backend", CELL_TEXT, "%s", fpi_centroids_backend(job->centroids));
    fact(&facts, "profile", CELL_TEXT, "%s", fpi_centroids_profile(job->centroids));
    fact(&facts, "prints", CELL_NUMBER, "%" PRIu64, evaluation->prints);
    if (ranks_subjects(job))
        fact(&facts, "subjects", CELL_NUMBER, "%" PRIu64, outcomes.gallery);
    fact(&facts, "queries", CELL_NUMBER, "%" PRIu64, searching->searches);
    fact(&facts, "mated_queries", CELL_NUMBER, "%zu", outcomes.ranks.count);
    fact(&facts, "unsearchable", CELL_NUMBER, "%" PRIu64, searching->unsearched);
    fact(&facts, "nonmated_searches", CELL_NUMBER, "%zu", outcomes.stranger_rates.count);
    fact(&facts, "fpir_from", CELL_TEXT, all_mated ? "best non-mates" : "queries without a mate");
    fact(&facts, "top", CELL_NUMBER, "%" PRIu64, outcomes.depth);
    fact(&facts, "simd", CELL_TEXT, "%s", fpi_context_simd(job->context));
    fact(&facts, "threads", CELL_NUMBER, "%" PRIu32, fpi_context_threads(job->context));
    fact(&facts, "ms_per_query", CELL_NUMBER, "%.3f", 1000 * searching->seconds * share);
    for (int i = 0; job->statistics && i < STAGE_COUNT; i++)
        fact(&facts, STAGES[i].name, CELL_NUMBER, "%.1f",
             (double)evaluation->stage_sums[i] * share);
    report_curves(&outcomes, &facts);
    facts_end(&facts);
}

static bool note_subjects(struct job *job, const fpi_prints *prints, void *state) {
    struct evaluation *evaluation = state;
    for (size_t i = 0; i < fpi_prints_count(prints); i++) {
        uint64_t subject = fpi_prints_get(prints, i, FPI_ATTRIBUTE_SUBJECT);
        if (subject == (uint64_t)FPI_SUBJECT_NONE)
            evaluation->outcomes.gallery++;
        else if (!numbers_append(job, &evaluation->subjects, subject))
            return false;
    }
    return true;
}

static bool measure_gallery(struct job *job, struct evaluation *evaluation) {
    if (fpi_index_count(job->index, job->options, &evaluation->prints, &job->error) ||
        (ranks_subjects(job) && !walk_gallery(job, "counting", note_subjects, evaluation)))
        return false;
    numbers_make_set(&evaluation->subjects);
    evaluation->outcomes.gallery +=
        ranks_subjects(job) ? evaluation->subjects.count : evaluation->prints;
    return true;
}

static bool prepare(struct job *job, struct evaluation *evaluation) {
    if (!prepare_search(job) || !read_mates(job, &evaluation->mates) ||
        !measure_gallery(job, evaluation))
        return false;
    struct outcomes *outcomes = &evaluation->outcomes;
    bool paper = strcmp(fpi_centroids_profile(job->centroids), "paper") == 0;
    uint64_t usual = paper && outcomes->gallery > USUAL_DEPTH ? outcomes->gallery : USUAL_DEPTH;
    outcomes->depth = job->top ? job->top : usual;
    outcomes->threshold = job->threshold;
    evaluation->searching = (struct searching){
        /* One more shows whether the last of them is tied. */
        .top = outcomes->depth + (outcomes->depth < outcomes->gallery),
        .take = take_answer,
        .state = evaluation,
    };
    return true;
}

bool run_eval(struct job *job) {
    struct evaluation evaluation = {0};
    bool done = prepare(job, &evaluation) && search_inputs(job, &evaluation.searching) &&
                check_queries_exist(job, &evaluation.mates, evaluation.searching.prints);
    if (done)
        report(job, &evaluation);
    free(evaluation.mates.pairs);
    free(evaluation.mates.subjects);
    free(evaluation.subjects.items);
    free(evaluation.non_mate_rates.items);
    free(evaluation.outcomes.ranks.items);
    free(evaluation.outcomes.mate_rates.items);
    free(evaluation.outcomes.stranger_rates.items);
    return done;
}
