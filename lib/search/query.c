/* fpi_query: a finder that lasts, with its own copies of the probe and the options. */
#include "core/error.h"
#include "search/answer.h"

struct fpi_query {
    fpi_context *context;
    fpi_options options;
    fpi_prints *probe; /* empty, or the one print */
    fpi_finder *finder;
    bool aimed;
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
    made->options = fpi_options_keep(options);
    fpi_status status = fpi_prints_create(context, &made->probe, error);
    if (status == FPI_OK)
        status = fpi_finder_create(context, context->threads, &made->finder, error);
    if (status == FPI_OK)
        *query = made;
    else
        fpi_query_release(made);
    return status;
}

void fpi_query_release(fpi_query *query) {
    if (!query)
        return;
    fpi_finder_release(query->finder);
    fpi_prints_release(query->probe);
    fpi_options_drop(&query->options);
    fpi_context *context = query->context;
    fpi_free(context, query);
    fpi_context_release(context);
}

void fpi_query_set_options(fpi_query *query, const fpi_options *options) {
    if (!query)
        return;
    fpi_options kept = fpi_options_keep(options);
    const int64_t *before = query->options.numbers;
    query->aimed &= before[FPI_OPTION_LATENT] == kept.numbers[FPI_OPTION_LATENT] &&
                    before[FPI_OPTION_ROTATION] == kept.numbers[FPI_OPTION_ROTATION];
    fpi_options_drop(&query->options);
    query->options = kept;
}

static fpi_status aim(fpi_query *query, fpi_error *error) {
    if (!query->aimed)
        FPI_TRY(fpi_finder_aim(query->finder, query->probe, 0, &query->options, error));
    query->aimed = true;
    return FPI_OK;
}

fpi_status fpi_query_set_print(fpi_query *query, const fpi_prints *prints, size_t number,
                               fpi_error *error) {
    FPI_REQUIRE(query, error);
    fpi_prints_clear(query->probe);
    query->aimed = false;
    FPI_TRY(fpi_prints_append_copy(query->probe, prints, number, error));
    fpi_status status = aim(query, error);
    if (status != FPI_OK) {
        fpi_prints_clear(query->probe);
        fpi_error_prefix(error, "print %zu cannot be searched", number);
    }
    return status;
}

fpi_status fpi_search(fpi_index *index, fpi_query *query, fpi_results **results, fpi_error *error) {
    FPI_REQUIRE(results, error);
    *results = NULL;
    FPI_REQUIRE(index, error);
    FPI_REQUIRE(query, error);
    if (fpi_prints_count(query->probe) == 0)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the query has no print");
    FPI_TRY(aim(query, error));
    fpi_session session;
    fpi_status status = fpi_session_start(&session, index, &query->options, "searching", error);
    fpi_finder_set_control(query->finder, session.hosting.control);
    if (status == FPI_OK)
        status = fpi_answer(query->finder, &session, query->probe, 0, results, error);
    fpi_session_end(&session);
    return status;
}
