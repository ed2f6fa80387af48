#include "search/query.h"

#include "core/error.h"
#include "core/host.h"
#include "core/options.h"
#include "index/centroids.h"
#include "print/geometry.h"
#include "print/prints.h"
#include "search/cascade.h"
#include "search/results.h"

struct fpi_query {
    fpi_context *context;
    fpi_hosting hosting;
    fpi_options options;
    fpi_prints *probe; /* empty, or the one print */
    fpi_print_view view;

    fpi_centroids *centroids; /* those that `lookup` belongs to */
    void *lookup;             /* the backend's query */
    bool lookup_ready;

    fpi_cascade *cascade;
    bool cascade_ready;
    fpi_buffer ranking;
};

fpi_status fpi_query_create(fpi_context *context, const fpi_options *options, fpi_query **query,
                            fpi_error *error) {
    FPI_REQUIRE(query, error);
    *query = NULL;
    FPI_REQUIRE(context, error);
    fpi_query *made = fpi_allocate_zeroed(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    made->context = fpi_context_retain(context);
    made->options = fpi_options_or_defaults(options);
    fpi_hosting_init(&made->hosting, context, NULL, "searching");
    fpi_status status = fpi_prints_create(context, &made->probe, error);
    if (status == FPI_OK)
        *query = made;
    else
        fpi_query_release(made);
    return status;
}

void fpi_query_use_one_worker(fpi_query *query) {
    query->hosting.host.workers = 1;
}

static void forget_lookup(fpi_query *query) {
    if (query->lookup)
        fpi_centroids_table(query->centroids)->release_query(&query->hosting.host, query->lookup);
    fpi_centroids_release(query->centroids);
    query->centroids = NULL;
    query->lookup = NULL;
    query->lookup_ready = false;
}

void fpi_query_release(fpi_query *query) {
    if (!query)
        return;
    forget_lookup(query);
    fpi_cascade_release(&query->hosting.host, query->cascade);
    fpi_buffer_release(&query->hosting.host, &query->ranking);
    fpi_prints_release(query->probe);
    fpi_context *context = query->context;
    fpi_free(context, query);
    fpi_context_release(context);
}

fpi_status fpi_query_set_print(fpi_query *query, const fpi_prints *prints, size_t number,
                               fpi_error *error) {
    FPI_REQUIRE(query, error);
    fpi_prints_clear(query->probe);
    query->lookup_ready = query->cascade_ready = false;
    FPI_TRY(fpi_prints_append_copy(query->probe, prints, number, error));
    query->view = fpi_prints_view(query->probe, 0);
    const char *defect = fpi_print_defect(&query->view);
    if (!defect)
        return FPI_OK;
    fpi_prints_clear(query->probe);
    return fpi_fail(error, FPI_ERROR_UNSEARCHABLE, "print %zu cannot be searched: %s", number,
                    defect);
}

static fpi_status prepare_lookup(fpi_query *query, fpi_centroids *centroids, const fpi_probe *probe,
                                 fpi_error *error) {
    if (!query->centroids || !fpi_centroids_equal(query->centroids, centroids)) {
        forget_lookup(query);
        query->centroids = fpi_centroids_retain(centroids);
    }
    if (!query->lookup_ready)
        FPI_TRY(fpi_centroids_table(centroids)->prepare(&query->hosting.host,
                                                        fpi_centroids_model(query->centroids),
                                                        probe, &query->lookup, error));
    query->lookup_ready = true;
    return FPI_OK;
}

static fpi_status shortlist(fpi_query *query, const fpi_snapshot *snapshot, const fpi_probe *probe,
                            uint32_t wanted, const fpi_hit **hits, size_t *count,
                            fpi_error *error) {
    FPI_TRY(prepare_lookup(query, fpi_snapshot_centroids(snapshot), probe, error));
    fpi_status status =
        fpi_centroids_table(query->centroids)
            ->search(&query->hosting.host, fpi_centroids_model(query->centroids), query->lookup,
                     fpi_snapshot_gallery(snapshot), wanted, hits, count, error);
    if (status != FPI_OK)
        fpi_error_prefix(error, "%s", fpi_snapshot_name(snapshot));
    return status;
}

static fpi_status verified(fpi_query *query, const fpi_snapshot *snapshot, const fpi_probe *probe,
                           uint32_t top, const fpi_hit **hits, size_t *count, fpi_error *error) {
    const fpi_host *host = &query->hosting.host;
    uint32_t effort = (uint32_t)query->options.numbers[FPI_OPTION_EFFORT];
    fpi_search_plan plan =
        fpi_plan_search(probe, effort, top, fpi_snapshot_gallery(snapshot)->slot_count);
    if (!query->cascade_ready)
        FPI_TRY(fpi_cascade_prepare(host, &query->cascade, probe, error));
    query->cascade_ready = true;
    if (!plan.compares_all) {
        fpi_status status = shortlist(query, snapshot, probe, plan.checked, hits, count, error);
        plan.compares_all = plan.all_at_need && (status == FPI_ERROR_UNSEARCHABLE ||
                                                 (status == FPI_OK && *count < plan.compared));
        if (!plan.compares_all)
            FPI_TRY(status);
    }
    return fpi_cascade_run(host, query->cascade, snapshot, &plan, hits, count, error);
}

fpi_status fpi_query_run(fpi_query *query, const fpi_snapshot *snapshot, fpi_results **results,
                         fpi_error *error) {
    if (fpi_prints_count(query->probe) == 0)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the query has no print");
    const int64_t *numbers = query->options.numbers;
    uint32_t top = (uint32_t)numbers[FPI_OPTION_TOP];
    fpi_probe probe = {
        .size = sizeof probe,
        .latent = numbers[FPI_OPTION_LATENT] || fpi_impression_is_latent(query->view.impression),
        .rotation = (uint32_t)numbers[FPI_OPTION_ROTATION],
        .effort = (uint32_t)FPI_MIN(numbers[FPI_OPTION_EFFORT], FPI_EFFORT_THOROUGH),
        .print = &query->view,
    };
    const fpi_hit *hits = NULL;
    size_t count = 0;
    if (fpi_snapshot_verifier_gallery(snapshot))
        FPI_TRY(verified(query, snapshot, &probe, top, &hits, &count, error));
    else
        FPI_TRY(shortlist(query, snapshot, &probe, top, &hits, &count, error));
    return fpi_results_rank(&query->hosting.host, snapshot, hits, count, top, &query->ranking,
                            query->context, results, error);
}

fpi_status fpi_search(fpi_index *index, fpi_query *query, fpi_results **results, fpi_error *error) {
    FPI_REQUIRE(results, error);
    *results = NULL;
    FPI_REQUIRE(index, error);
    FPI_REQUIRE(query, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    fpi_status status = fpi_query_run(query, snapshot, results, error);
    fpi_snapshot_release(snapshot);
    return status;
}
