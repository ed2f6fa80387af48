#include "search/answer.h"

#include "core/error.h"

fpi_assessment fpi_assess_candidate(const fpi_session *session, const fpi_candidate *candidate) {
    fpi_assessment made = {NAN, candidate->latent ? FPI_CANDIDATE_LATENT : 0};
    if (!isnan(candidate->verified))
        made = fpi_assess(&session->options, candidate->verified, candidate->latent,
                          fpi_session_strangers(session));
    made.flags |= candidate->mirrored ? FPI_CANDIDATE_MIRRORED : 0;
    return made;
}

static fpi_status ask_rescorer(const fpi_session *session, const fpi_prints *probes, size_t number,
                               fpi_findings *findings, fpi_prints *prints, double *scores,
                               fpi_error *error) {
    for (size_t i = 0; i < findings->count; i++) {
        FPI_TRY(fpi_snapshot_copy_print(session->snapshot, findings->candidates[i].slot, prints,
                                        error));
        scores[i] = findings->candidates[i].score;
    }
    if (session->options.rescorer(session->options.rescorer_user, probes, number, prints, scores))
        return fpi_fail(error, FPI_ERROR_CANCELLED, "cancelled by the rescorer");
    for (size_t i = 0; i < findings->count; i++)
        findings->candidates[i].score = scores[i];
    return FPI_OK;
}

static fpi_status rescore(fpi_finder *finder, const fpi_session *session, const fpi_prints *probes,
                          size_t number, fpi_findings *findings, fpi_error *error) {
    fpi_prints *prints;
    FPI_TRY(fpi_prints_create(session->context, &prints, error));
    double *scores = fpi_allocate(session->context, findings->count * sizeof *scores, error);
    fpi_status status = scores
                            ? ask_rescorer(session, probes, number, findings, prints, scores, error)
                            : FPI_ERROR_MEMORY;
    fpi_free(session->context, scores);
    fpi_prints_release(prints);
    return status == FPI_OK ? fpi_finder_rank(finder, session->snapshot, findings, error) : status;
}

static fpi_status fill_results(fpi_finder *finder, const fpi_session *session,
                               const fpi_prints *probes, size_t number, fpi_results **results,
                               fpi_error *error) {
    const int64_t *numbers = session->options.numbers;
    uint32_t top = (uint32_t)numbers[FPI_OPTION_TOP];
    uint32_t rescored = session->options.rescorer ? (uint32_t)numbers[FPI_OPTION_RESCORED] : 0;
    fpi_request request = {.wanted = FPI_MAX(top, rescored),
                           .verified = FPI_MAX(FPI_MIN(top, FPI_RATED_CANDIDATES), rescored),
                           .shortlist = numbers[FPI_OPTION_SHORTLIST]};
    if (request.shortlist && session->options.threshold > 0)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "a shortlist has no false-alarm rates, so a threshold cannot decide on it");
    fpi_findings findings;
    FPI_TRY(fpi_finder_search(finder, session, request, &findings, error));
    findings.count = FPI_MIN(findings.count, request.wanted);
    if (rescored && findings.count)
        FPI_TRY(rescore(finder, session, probes, number, &findings, error));
    size_t count = FPI_MIN(findings.count, top);
    FPI_TRY(
        fpi_results_create(session, probes, number, 1, count, findings.statistics, results, error));
    for (const fpi_candidate *each = findings.candidates; each < findings.candidates + count;
         each++)
        FPI_TRY(fpi_results_append(*results, each->slot, each->score,
                                   fpi_assess_candidate(session, each), &each->slot, error));
    const fpi_host *host = fpi_finder_host(finder);
    return host->progress(host, 1, error);
}

fpi_status fpi_answer(fpi_finder *finder, const fpi_session *session, const fpi_prints *probes,
                      size_t number, fpi_results **results, fpi_error *error) {
    *results = NULL;
    fpi_status status = fill_results(finder, session, probes, number, results, error);
    if (status != FPI_OK) {
        fpi_results_release(*results);
        *results = NULL;
    }
    return status;
}
