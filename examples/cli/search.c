#include "search.h"

#include "inputs.h"

#include <inttypes.h>

enum { USUAL_TOP = 20, RESULT_BUDGET = 256 << 20 };

struct batching {
    struct searching *searching;
    size_t largest;
};

/* Long batches keep every thread busy; batches of about a second keep the output flowing. */
static size_t next_batch_size(const struct batching *batching, size_t size, double seconds) {
    size *= seconds < 0.1 ? 8 : seconds < 0.6 ? 2 : 1;
    return size < batching->largest ? size : batching->largest;
}

static bool search_batch(struct job *job, struct batch *batch, void *state) {
    const struct batching *batching = state;
    struct searching *searching = batching->searching;
    fpi_results *results[LARGEST_BATCH];
    double began = seconds_now();
    if (fpi_search_batch(job->index, batch->prints, job->options, results, &job->error))
        return false;
    double seconds = seconds_now() - began;
    searching->seconds += seconds;
    batch->next_size = next_batch_size(batching, batch->next_size, seconds);

    progress_hide(&job->progress);
    for (size_t i = 0; i < fpi_prints_count(batch->prints); i++) {
        if (fpi_results_status(results[i]) != FPI_OK)
            report_unsearchable(job, batch, i, "query", searching->queries);
        searching->take(searching->state, searching->queries++, results[i]);
        fpi_results_release(results[i]);
    }
    return flush_output(job);
}

bool search_inputs(struct job *job, struct searching *searching) {
    uint64_t prints;
    if (fpi_index_get(job->index, FPI_INDEX_PRINTS, &prints, &job->error) ||
        fpi_options_set(job->options, FPI_OPTION_TOP, (int64_t)searching->top, &job->error))
        return false;
    uint64_t candidates = searching->top < prints ? searching->top : prints;
    size_t fitting = RESULT_BUDGET / ((candidates + 1) * (sizeof(uint64_t) + sizeof(double))) + 1;
    struct batching batching = {searching, fitting < LARGEST_BATCH ? fitting : LARGEST_BATCH};
    bool done = read_inputs(job, "searching", 1, search_batch, &batching);
    progress_hide(&job->progress);
    return done;
}

static void list_candidates(void *listing, uint64_t query, const fpi_results *results) {
    (void)query;
    bool searched = fpi_results_status(results) == FPI_OK;
    listing_group(listing, "\"status\": \"%s\"", searched ? "ok" : "unsearchable");
    for (size_t i = 0; i < fpi_results_count(results); i++)
        listing_row(listing, "%zu\t%" PRIu64 "\t%.9g", i + 1, fpi_results_ids(results)[i],
                    fpi_results_scores(results)[i]);
    if (fpi_results_count(results) == 0)
        listing_remark(listing, searched ? "no candidates" : "NOT SEARCHED: unsearchable");
}

bool run_search(struct job *job) {
    static const struct column columns[] = {
        {"query", 5, CELL_NUMBER},
        {"rank", 4, CELL_NUMBER},
        {"id", 10, CELL_ID},
        {"score", 12, CELL_NUMBER},
        {0},
    };
    struct listing listing = {.format = job->format, .columns = columns, .rows_name = "candidates"};
    struct searching searching = {
        .top = job->top ? job->top : USUAL_TOP, .take = list_candidates, .state = &listing};
    if (!open_index(job) || !search_inputs(job, &searching))
        return false;
    listing_end(&listing);
    return true;
}
