#include "core/error.h"
#include "search/answer.h"

typedef struct batch {
    const fpi_session *session;
    const fpi_prints *prints;
    fpi_results **results;
} batch;

static fpi_status search_one(void *argument, size_t number, fpi_finder *finder, fpi_error *error) {
    const batch *job = argument;
    fpi_results **results = &job->results[number];
    fpi_status status = fpi_finder_aim(finder, job->prints, number, &job->session->options, error);
    if (status == FPI_OK)
        status = fpi_answer(finder, job->session, job->prints, number, results, error);
    return status == FPI_ERROR_UNSEARCHABLE
               ? fpi_results_unsearchable(job->session->context, error->message, results, error)
               : status;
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
    fpi_session session;
    fpi_status status = fpi_session_start(&session, index, options, "searching", error);
    if (status == FPI_OK)
        status = fpi_session_for_each(&session, count, search_one,
                                      &(batch){&session, prints, results}, (fpi_span){0, 1}, error);
    fpi_session_end(&session);
    for (size_t i = 0; status != FPI_OK && i < count; i++) {
        fpi_results_release(results[i]);
        results[i] = NULL;
    }
    return status;
}
