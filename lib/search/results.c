#include "search/results.h"

#include "core/context.h"
#include "core/error.h"
#include "core/sort.h"
#include "search/shortlist.h"

enum { CHECKS_PER_TASK = 1024 };

struct fpi_results {
    fpi_context *context;
    fpi_status status;
    size_t count;
    double *scores; /* after the ids */
    uint64_t ids[];
};

static fpi_status create(fpi_context *context, fpi_status outcome, size_t count,
                         fpi_results **results, fpi_error *error) {
    fpi_results *made =
        fpi_allocate(context, sizeof *made + count * (sizeof(uint64_t) + sizeof(double)), error);
    if (!made)
        return FPI_ERROR_MEMORY;
    *made = (fpi_results){fpi_context_retain(context), outcome, count, (double *)&made->ids[count]};
    *results = made;
    return FPI_OK;
}

fpi_status fpi_results_unsearchable(fpi_context *context, fpi_results **results, fpi_error *error) {
    return create(context, FPI_ERROR_UNSEARCHABLE, 0, results, error);
}

typedef struct record_check {
    const fpi_snapshot *snapshot;
    const fpi_hit *hits;
    const fpi_keyed *order;
    size_t count;
    fpi_failure failure;
} record_check;

static void check_records(void *argument, size_t task, uint32_t worker) {
    (void)worker;
    record_check *job = argument;
    fpi_print_view print;
    fpi_error error;
    for (size_t i = task * CHECKS_PER_TASK; i < FPI_MIN((task + 1) * CHECKS_PER_TASK, job->count);
         i++)
        if (fpi_snapshot_print(job->snapshot, job->hits[job->order[i].value].slot, &print, &error))
            fpi_failure_record(&job->failure, &error);
}

fpi_status fpi_results_rank(const fpi_host *host, const fpi_snapshot *snapshot, const fpi_hit *hits,
                            size_t count, size_t top, fpi_buffer *scratch, fpi_context *context,
                            fpi_results **results, fpi_error *error) {
    FPI_TRY(fpi_buffer_reserve(host, scratch, 2 * count * sizeof(fpi_keyed), error));
    double least = fpi_shortlist_threshold(hits, count, top, scratch->data);
    fpi_keyed *order = scratch->data;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (hits[i].score >= least)
            order[kept++] = (fpi_keyed){fpi_snapshot_id(snapshot, hits[i].slot), i};
    fpi_sort(order, order + kept, kept);
    for (size_t i = 0; i < kept; i++)
        order[i].key = fpi_best_first(hits[order[i].value].score);
    fpi_sort(order, order + kept, kept);
    kept = FPI_MIN(kept, top);

    record_check job = {.snapshot = snapshot, .hits = hits, .order = order, .count = kept};
    host->parallel_for(host, (kept + CHECKS_PER_TASK - 1) / CHECKS_PER_TASK, check_records, &job);
    FPI_TRY(fpi_failure_report(&job.failure, error));

    FPI_TRY(create(context, FPI_OK, kept, results, error));
    for (size_t i = 0; i < kept; i++) {
        (*results)->ids[i] = fpi_snapshot_id(snapshot, hits[order[i].value].slot);
        (*results)->scores[i] = hits[order[i].value].score;
    }
    return FPI_OK;
}

fpi_status fpi_results_status(const fpi_results *results) {
    return results ? results->status : FPI_ERROR_ARGUMENT;
}

size_t fpi_results_count(const fpi_results *results) {
    return results ? results->count : 0;
}

const uint64_t *fpi_results_ids(const fpi_results *results) {
    return results ? results->ids : NULL;
}

const double *fpi_results_scores(const fpi_results *results) {
    return results ? results->scores : NULL;
}

void fpi_results_release(fpi_results *results) {
    if (!results)
        return;
    fpi_context *context = results->context;
    fpi_free(context, results);
    fpi_context_release(context);
}
