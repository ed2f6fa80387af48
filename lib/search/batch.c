#include "core/context.h"
#include "core/error.h"
#include "search/query.h"
#include "search/results.h"

/* With fewer probes than this for each thread, all threads work on one probe at a time. */
enum { PROBES_PER_THREAD = 4 };

typedef struct batch {
    fpi_context *context;
    const fpi_snapshot *snapshot;
    const fpi_prints *prints;
    const fpi_options *options;
    fpi_results **results;
    bool shared_out;
    fpi_query **queries; /* one for each worker, made on first use */
    fpi_failure failure;
} batch;

static fpi_status search_one(batch *job, size_t number, fpi_query **query, fpi_error *error) {
    if (!*query) {
        FPI_TRY(fpi_query_create(job->context, job->options, query, error));
        if (job->shared_out)
            fpi_query_use_one_worker(*query);
    }
    fpi_status status = fpi_query_set_print(*query, job->prints, number, error);
    if (status == FPI_OK)
        status = fpi_query_run(*query, job->snapshot, &job->results[number], error);
    if (status == FPI_ERROR_UNSEARCHABLE)
        status = fpi_results_unsearchable(job->context, &job->results[number], error);
    return status;
}

static void search_task(void *argument, size_t number, uint32_t worker) {
    batch *job = argument;
    fpi_error error;
    if (!job->failure.failed && search_one(job, number, &job->queries[worker], &error) != FPI_OK)
        fpi_failure_record(&job->failure, &error);
}

static fpi_status search_all(batch *job, size_t count, fpi_error *error) {
    fpi_context *context = job->context;
    job->queries = fpi_allocate_zeroed(context, context->threads * sizeof(fpi_query *), error);
    if (!job->queries)
        return FPI_ERROR_MEMORY;
    job->shared_out = count >= (size_t)PROBES_PER_THREAD * context->threads;
    fpi_workers_run(job->shared_out ? context->workers : NULL, count, search_task, job);
    for (uint32_t worker = 0; worker < context->threads; worker++)
        fpi_query_release(job->queries[worker]);
    fpi_free(context, job->queries);
    return fpi_failure_report(&job->failure, error);
}

fpi_status fpi_search_batch(fpi_index *index, const fpi_prints *prints, const fpi_options *options,
                            fpi_results **results, fpi_error *error) {
    FPI_REQUIRE(prints, error);
    size_t count = fpi_prints_count(prints);
    if (count)
        FPI_REQUIRE(results, error);
    for (size_t i = 0; i < count; i++)
        results[i] = NULL;
    FPI_REQUIRE(index, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    batch job = {.context = fpi_index_context(index),
                 .snapshot = snapshot,
                 .prints = prints,
                 .options = options,
                 .results = results};
    fpi_status status = search_all(&job, count, error);
    fpi_snapshot_release(snapshot);
    for (size_t i = 0; status != FPI_OK && i < count; i++) {
        fpi_results_release(results[i]);
        results[i] = NULL;
    }
    return status;
}
