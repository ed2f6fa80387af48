#include "search/results.h"

#include "core/error.h"
#include "match/match.h"

#include <string.h>

/* The columns, or the reason, follow in the same block. */
struct fpi_results {
    fpi_context *context;
    const char *reason;
    fpi_snapshot *snapshot;
    fpi_prints *probes;
    fpi_options options;
    fpi_statistics statistics;
    size_t count;
    uint64_t *ids, *subjects, *tags;
    double *scores, *rates;
    const char **labels;
    uint32_t *flags, *partners;
    uint8_t *fingers;
};

static fpi_status allocate(fpi_context *context, size_t more, fpi_results **results,
                           fpi_error *error) {
    *results = fpi_allocate(context, sizeof **results + more, error);
    if (!*results)
        return FPI_ERROR_MEMORY;
    **results = (fpi_results){.context = fpi_context_retain(context)};
    return FPI_OK;
}

fpi_status fpi_results_unsearchable(fpi_context *context, const char *reason, fpi_results **results,
                                    fpi_error *error) {
    size_t size = strlen(reason) + 1;
    FPI_TRY(allocate(context, size, results, error));
    (*results)->reason = memcpy(*results + 1, reason, size);
    return FPI_OK;
}

fpi_status fpi_results_create(const fpi_session *session, const fpi_prints *probes, size_t first,
                              size_t probe_count, size_t most, fpi_statistics statistics,
                              fpi_results **results, fpi_error *error) {
    size_t row = 6 * sizeof(uint64_t) + (1 + probe_count) * sizeof(uint32_t) + 1;
    FPI_TRY(allocate(session->context, most * row, results, error));
    fpi_results *made = *results;
    made->ids = (uint64_t *)(made + 1);
    made->subjects = made->ids + most;
    made->tags = made->subjects + most;
    made->scores = (double *)(made->tags + most);
    made->rates = made->scores + most;
    made->labels = (const char **)(made->rates + most);
    made->flags = (uint32_t *)(made->labels + most);
    made->partners = made->flags + most;
    made->fingers = (uint8_t *)(made->partners + most * probe_count);
    made->snapshot = fpi_snapshot_retain(session->snapshot);
    made->options = fpi_options_keep(&session->options);
    made->statistics = statistics;
    made->statistics.of[FPI_STATISTIC_SEQUENCE] =
        fpi_snapshot_figure(session->snapshot, FPI_INDEX_SEQUENCE);
    made->statistics.of[FPI_STATISTIC_PROBES] = probe_count;
    FPI_TRY(fpi_prints_create(session->context, &made->probes, error));
    for (size_t i = 0; i < probe_count; i++)
        FPI_TRY(fpi_prints_append_copy(made->probes, probes, first + i, error));
    return FPI_OK;
}

fpi_status fpi_results_append(fpi_results *results, uint32_t slot, double score,
                              fpi_assessment assessment, const uint32_t *partners,
                              fpi_error *error) {
    fpi_enrolled print;
    FPI_TRY(fpi_snapshot_enrolled(results->snapshot, slot, &print, error));
    size_t place = results->count++, probes = fpi_prints_count(results->probes);
    results->ids[place] = print.id;
    results->subjects[place] = print.particulars.subject;
    results->tags[place] = print.particulars.tags;
    results->scores[place] = score;
    results->rates[place] = assessment.rate;
    results->labels[place] = print.particulars.label;
    results->flags[place] = assessment.flags;
    results->fingers[place] = print.view.finger;
    memcpy(results->partners + place * probes, partners, probes * sizeof *partners);
    return FPI_OK;
}

fpi_status fpi_results_explain(const fpi_results *results, size_t place, size_t probe,
                               fpi_match **match, fpi_error *error) {
    FPI_REQUIRE(match, error);
    *match = NULL;
    FPI_REQUIRE(results, error);
    size_t probes = fpi_prints_count(results->probes);
    if (place >= results->count)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "there is no candidate %zu in a list of %zu",
                        place, results->count);
    if (probe >= probes)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "there is no probe %zu in a search for %zu",
                        probe, probes);
    uint32_t slot = results->partners[place * probes + probe];
    if (slot == FPI_NO_SLOT)
        return fpi_fail(error, FPI_ERROR_NOT_FOUND, "no print of candidate %zu goes with probe %zu",
                        place, probe);
    fpi_prints *both;
    FPI_TRY(fpi_prints_create(results->context, &both, error));
    fpi_status status = fpi_prints_append_copy(both, results->probes, probe, error);
    if (status == FPI_OK)
        status = fpi_snapshot_copy_print(results->snapshot, slot, both, error);
    if (status == FPI_OK)
        return fpi_match_create(both, &results->options, match, error);
    fpi_prints_release(both);
    return status;
}

fpi_status fpi_results_status(const fpi_results *results) {
    return !results ? FPI_ERROR_ARGUMENT : results->reason ? FPI_ERROR_UNSEARCHABLE : FPI_OK;
}

const char *fpi_results_reason(const fpi_results *results) {
    return results ? results->reason : NULL;
}

uint32_t fpi_results_decision(const fpi_results *results) {
    return results ? fpi_decide(&results->options, results->flags, results->count)
                   : FPI_DECISION_NONE;
}

uint64_t fpi_results_statistic(const fpi_results *results, uint32_t key) {
    return results && key < FPI_LENGTH(results->statistics.of) ? results->statistics.of[key] : 0;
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

const double *fpi_results_rates(const fpi_results *results) {
    return results ? results->rates : NULL;
}

const uint32_t *fpi_results_flags(const fpi_results *results) {
    return results ? results->flags : NULL;
}

const uint64_t *fpi_results_subjects(const fpi_results *results) {
    return results ? results->subjects : NULL;
}

const uint64_t *fpi_results_tags(const fpi_results *results) {
    return results ? results->tags : NULL;
}

const uint8_t *fpi_results_fingers(const fpi_results *results) {
    return results ? results->fingers : NULL;
}

const char *fpi_results_label(const fpi_results *results, size_t place) {
    return results && place < results->count ? results->labels[place] : NULL;
}

void fpi_results_release(fpi_results *results) {
    if (!results)
        return;
    fpi_context *context = results->context;
    fpi_snapshot_release(results->snapshot);
    fpi_prints_release(results->probes);
    fpi_options_drop(&results->options);
    fpi_free(context, results);
    fpi_context_release(context);
}
