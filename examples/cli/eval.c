/* The measures of the indexing literature: hit rate by rank, and error against penetration. */
#include "mates.h"
#include "search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t RANKS[] = {1, 2, 5, 10, 20, 50, 100};
/* In hundredths of a percent. */
static const uint64_t PENETRATIONS[] = {1,   2,   5,    10,   20,   50,   100,
                                        200, 500, 1000, 2000, 3000, 5000, 10000};

enum { USUAL_DEPTH = 100, WHOLE_GALLERY = 10000 };
static const uint64_t MISSED = UINT64_MAX;

struct evaluation {
    struct mates mates;
    size_t next_pair;
    uint64_t prints;
    uint64_t depth;  /* the ranks that are measured */
    uint64_t *ranks; /* one for each query that has a mate */
    size_t mated;
    struct searching searching;
};

/* The rank of the best mate, behind every stranger that scores as much. */
static uint64_t rank_of_mate(const struct evaluation *evaluation, uint64_t query,
                             const fpi_results *results) {
    size_t count = fpi_results_count(results), best = 0;
    const uint64_t *ids = fpi_results_ids(results);
    const double *scores = fpi_results_scores(results);
    while (best < count && !is_mate(&evaluation->mates, query, ids[best]))
        best++;
    if (best == count)
        return MISSED;
    uint64_t rank = best + 1;
    size_t next = best + 1;
    for (; next < count && scores[next] == scores[best]; next++)
        rank += !is_mate(&evaluation->mates, query, ids[next]);
    bool tie_may_go_on = next == count && count > evaluation->depth && count < evaluation->prints;
    return tie_may_go_on ? MISSED : rank;
}

static void take_results(void *state, uint64_t query, const fpi_results *results) {
    struct evaluation *evaluation = state;
    const struct mates *mates = &evaluation->mates;
    size_t first_pair = evaluation->next_pair;
    while (evaluation->next_pair < mates->count &&
           mates->pairs[evaluation->next_pair].query == query)
        evaluation->next_pair++;
    if (evaluation->next_pair > first_pair)
        evaluation->ranks[evaluation->mated++] = rank_of_mate(evaluation, query, results);
}

static double hit_rate(const struct evaluation *evaluation, uint64_t candidates) {
    size_t hits = 0;
    for (size_t i = 0; i < evaluation->mated; i++)
        hits += evaluation->ranks[i] <= candidates;
    return 100.0 * (double)hits / (double)evaluation->mated;
}

static void report_hit_rates(const struct evaluation *evaluation, struct facts *facts) {
    if (facts->format == FORMAT_TABLE)
        puts("\n       rank  hit rate");
    for (size_t i = 0; i < sizeof RANKS / sizeof *RANKS && RANKS[i] <= evaluation->depth; i++) {
        char name[32];
        snprintf(name, sizeof name, "hit_rate_%" PRIu64, RANKS[i]);
        if (facts->format == FORMAT_TABLE)
            printf("%11" PRIu64 "  %7.2f%%\n", RANKS[i], hit_rate(evaluation, RANKS[i]));
        else
            fact(facts, name, CELL_NUMBER, "%.2f", hit_rate(evaluation, RANKS[i]));
    }
}

static void report_error(const struct evaluation *evaluation, uint64_t penetration,
                         struct facts *facts) {
    uint64_t candidates = evaluation->prints * penetration / WHOLE_GALLERY;
    double percent = (double)penetration / 100;
    bool beyond = candidates > evaluation->depth;
    char name[32], error[16] = "";
    snprintf(name, sizeof name, "error_%g", percent);
    if (candidates > 0 && !beyond)
        snprintf(error, sizeof error, "%.2f", 100 - hit_rate(evaluation, candidates));
    if (facts->format != FORMAT_TABLE) {
        fact(facts, name, CELL_NUMBER, "%s", error);
        return;
    }
    printf("%10g%%  %10" PRIu64 "  ", percent, candidates);
    if (*error)
        printf("%6s%%\n", error);
    else if (beyond)
        printf("not measured: beyond --top %" PRIu64 "\n", evaluation->depth);
    else
        puts("not measured: less than one print");
}

static void report(const struct job *job, const struct evaluation *evaluation) {
    const struct searching *searching = &evaluation->searching;
    uint64_t searched = searching->queries - job->unsearchable;
    struct facts facts = {.format = job->format};
    fact(&facts, "backend", CELL_TEXT, "%s", fpi_centroids_backend(job->centroids));
    fact(&facts, "profile", CELL_TEXT, "%s", fpi_centroids_profile(job->centroids));
    fact(&facts, "prints", CELL_NUMBER, "%" PRIu64, evaluation->prints);
    fact(&facts, "queries", CELL_NUMBER, "%" PRIu64, searching->queries);
    fact(&facts, "mated_queries", CELL_NUMBER, "%zu", evaluation->mated);
    fact(&facts, "unsearchable", CELL_NUMBER, "%" PRIu64, job->unsearchable);
    fact(&facts, "top", CELL_NUMBER, "%" PRIu64, evaluation->depth);
    fact(&facts, "simd", CELL_TEXT, "%s", fpi_context_simd(job->context));
    fact(&facts, "threads", CELL_NUMBER, "%" PRIu32, fpi_context_threads(job->context));
    fact(&facts, "ms_per_query", CELL_NUMBER, "%.3f",
         searched ? 1000 * searching->seconds / (double)searched : 0);
    report_hit_rates(evaluation, &facts);
    if (facts.format == FORMAT_TABLE)
        puts("\npenetration  candidates    error");
    for (size_t i = 0; i < sizeof PENETRATIONS / sizeof *PENETRATIONS; i++)
        report_error(evaluation, PENETRATIONS[i], &facts);
    facts_end(&facts);
}

static bool prepare(struct job *job, struct evaluation *evaluation) {
    if (!open_index(job) || !read_mates(job, &evaluation->mates) ||
        fpi_index_get(job->index, FPI_INDEX_PRINTS, &evaluation->prints, &job->error))
        return false;
    bool paper = strcmp(fpi_centroids_profile(job->centroids), "paper") == 0;
    uint64_t usual = paper && evaluation->prints > USUAL_DEPTH ? evaluation->prints : USUAL_DEPTH;
    evaluation->depth = job->top ? job->top : usual;
    evaluation->searching = (struct searching){
        /* One more shows whether the last of them is tied. */
        .top = evaluation->depth + (evaluation->depth < evaluation->prints),
        .take = take_results,
        .state = evaluation,
    };
    evaluation->ranks = calloc(evaluation->mates.count, sizeof *evaluation->ranks);
    return evaluation->ranks || fail(job, "out of memory");
}

static bool check_all_mates_used(struct job *job, const struct evaluation *evaluation) {
    if (evaluation->next_pair == evaluation->mates.count)
        return true;
    const struct mate *stray = &evaluation->mates.pairs[evaluation->next_pair];
    return fail(job, "%s: line %zu: there is no query %" PRIu64 "; they run from 0 to %" PRIu64,
                job->mates_path, stray->line, stray->query, evaluation->searching.queries - 1);
}

bool run_eval(struct job *job) {
    struct evaluation evaluation = {0};
    bool done = prepare(job, &evaluation) && search_inputs(job, &evaluation.searching) &&
                check_all_mates_used(job, &evaluation);
    if (done)
        report(job, &evaluation);
    free(evaluation.mates.pairs);
    free(evaluation.ranks);
    return done;
}
