#include "search/finder.h"

#include "core/error.h"
#include "core/sort.h"
#include "index/centroids.h"
#include "search/cascade.h"

enum { COMPARISONS_PER_STEP = 2 };

/* Most of this is never touched, so it is not cleared. */
typedef struct workspace {
    fpi_comparer comparer;
    fpi_comparer_scratch scratch[]; /* one for each worker */
} workspace;

struct fpi_finder {
    fpi_hosting hosting;
    workspace *space;
    uint64_t probe_number;
    fpi_cascade *cascade;
    fpi_selection narrowed;
    fpi_buffer candidates, order;
};

fpi_status fpi_finder_create(fpi_context *context, uint32_t workers, fpi_finder **finder,
                             fpi_error *error) {
    *finder = fpi_allocate_zeroed(context, sizeof **finder, error);
    if (!*finder)
        return FPI_ERROR_MEMORY;
    fpi_hosting_init(&(*finder)->hosting, context, NULL, "searching");
    (*finder)->hosting.host.workers = workers;
    workspace *space = (*finder)->space =
        fpi_allocate(context, sizeof *space + workers * sizeof *space->scratch, error);
    if (!space) {
        fpi_finder_release(*finder);
        *finder = NULL;
        return FPI_ERROR_MEMORY;
    }
    for (uint32_t worker = 0; worker < workers; worker++)
        fpi_verifier_scratch_init(&space->scratch[worker].verifying);
    return FPI_OK;
}

void fpi_finder_release(fpi_finder *finder) {
    if (!finder)
        return;
    const fpi_host *host = &finder->hosting.host;
    fpi_cascade_release(host, finder->cascade);
    fpi_buffer_release(host, &finder->narrowed.memory);
    fpi_buffer_release(host, &finder->candidates);
    fpi_buffer_release(host, &finder->order);
    fpi_free(finder->hosting.context, finder->space);
    fpi_free(finder->hosting.context, finder);
}

void fpi_finder_set_control(fpi_finder *finder, fpi_control control) {
    finder->hosting.control = control;
}

const fpi_host *fpi_finder_host(const fpi_finder *finder) {
    return &finder->hosting.host;
}

fpi_status fpi_finder_aim(fpi_finder *finder, const fpi_prints *prints, size_t number,
                          const fpi_options *options, fpi_error *error) {
    const char *defect = fpi_prints_defect(prints, number);
    if (defect)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE, "%s", defect);
    finder->probe_number++;
    fpi_marked_print probe = fpi_prints_probe(prints, number, options->numbers[FPI_OPTION_LATENT]);
    return fpi_comparer_prepare(&finder->space->comparer, &probe,
                                (uint32_t)options->numbers[FPI_OPTION_ROTATION],
                                finder->hosting.host.simd_level, finder->space->scratch, error);
}

static bool probe_is_latent(const fpi_finder *finder) {
    return fpi_impression_is_latent(finder->space->comparer.probe.view.impression);
}

typedef struct verifying {
    fpi_finder *finder;
    const fpi_snapshot *snapshot;
    fpi_candidate *candidates;
    size_t count;
    bool roughly; /* scores them as a shortlist would */
} verifying;

static fpi_status verify_one(const verifying *job, fpi_candidate *candidate, uint32_t worker,
                             fpi_error *error) {
    fpi_enrolled enrolled;
    FPI_TRY(fpi_snapshot_enrolled(job->snapshot, candidate->slot, &enrolled, error));
    fpi_marked_print print = fpi_marked_print_of(&enrolled.view, &enrolled.particulars);
    fpi_verdict verdict = fpi_comparer_run(&job->finder->space->comparer, &print,
                                           &job->finder->space->scratch[worker]);
    if (job->roughly)
        candidate->score = verdict.grown;
    else
        candidate->verified = verdict.score;
    candidate->mirrored = verdict.probe_mirrored != verdict.candidate_mirrored;
    candidate->latent =
        fpi_impression_is_latent(print.view.impression) || probe_is_latent(job->finder);
    return FPI_OK;
}

static fpi_status verify_step(void *argument, size_t step, uint32_t worker, fpi_error *error) {
    const verifying *job = argument;
    size_t first = step * COMPARISONS_PER_STEP;
    for (size_t i = first; i < FPI_MIN(first + COMPARISONS_PER_STEP, job->count); i++)
        if (isnan(job->roughly ? job->candidates[i].score : job->candidates[i].verified))
            FPI_TRY(verify_one(job, &job->candidates[i], worker, error));
    return FPI_OK;
}

static fpi_status run_verifying(verifying job, fpi_span span, fpi_error *error) {
    return fpi_run_steps(&job.finder->hosting.host,
                         (job.count + COMPARISONS_PER_STEP - 1) / COMPARISONS_PER_STEP, verify_step,
                         &job, span, error);
}

fpi_status fpi_finder_verify(fpi_finder *finder, const fpi_snapshot *snapshot,
                             fpi_candidate *candidates, size_t count, fpi_error *error) {
    return run_verifying((verifying){finder, snapshot, candidates, count, false}, (fpi_span){0},
                         error);
}

fpi_status fpi_finder_rank(fpi_finder *finder, const fpi_snapshot *snapshot, fpi_findings *findings,
                           fpi_error *error) {
    return fpi_findings_rank(&finder->hosting.host, &finder->order, snapshot, findings, error);
}

/* One search of part of the gallery, for one stance of the probe. */
typedef struct pass {
    fpi_finder *finder;
    const fpi_session *session;
    fpi_request request;
    fpi_lookup lookup;
    uint64_t *statistics;
} pass;

static fpi_status put_forward(const pass *job, uint32_t slot, double score, fpi_error *error) {
    fpi_candidate candidate = {score, NAN, slot, job->lookup.mirrored,
                               probe_is_latent(job->finder) || job->lookup.seeks_latents};
    return fpi_buffer_append(&job->finder->hosting.host, &job->finder->candidates, &candidate,
                             sizeof candidate, error);
}

static fpi_status put_forward_from(const pass *job, uint32_t first_slot, fpi_error *error) {
    const fpi_selection *selection = &job->finder->narrowed;
    uint32_t end = fpi_snapshot_slot_count(selection->snapshot);
    for (uint32_t slot = fpi_selection_next(selection, first_slot); slot < end;
         slot = fpi_selection_next(selection, slot + 1))
        FPI_TRY(put_forward(job, slot, NAN, error));
    return FPI_OK;
}

static fpi_status vote(const pass *job, uint32_t wanted, fpi_shortlist *list, fpi_error *error) {
    fpi_finder *finder = job->finder;
    const fpi_host *host = &finder->hosting.host;
    FPI_TRY(
        fpi_cascade_prepare(host, &finder->cascade, job->lookup, finder->space->scratch, error));
    FPI_TRY(fpi_cascade_vote(host, finder->cascade, &finder->narrowed, wanted, list, error));
    job->statistics[FPI_STATISTIC_SHORTLISTED] += list->count;
    return FPI_OK;
}

static fpi_search_plan plan_for(const pass *job) {
    const fpi_session *session = job->session;
    fpi_probe probe = {.latent = probe_is_latent(job->finder),
                       .seeks_latents = job->lookup.seeks_latents,
                       .rotation = job->lookup.rotation,
                       .print = &job->lookup.probe->view};
    return fpi_plan_search(&probe, job->lookup.effort, job->request.wanted,
                           fpi_centroids_table(fpi_snapshot_centroids(session->snapshot))->flags,
                           job->finder->narrowed.count,
                           session->selection.count / fpi_session_strangers(session));
}

/* An empty `list` and `*everyone` mean that all prints are to be compared instead. */
static fpi_status vote_and_check(const pass *job, fpi_shortlist *list, bool *everyone,
                                 fpi_error *error) {
    fpi_search_plan plan = plan_for(job);
    *everyone = plan.compares_all;
    if (*everyone)
        return FPI_OK;
    fpi_status status = vote(job, plan.checked, list, error);
    *everyone = plan.all_at_need && (status == FPI_ERROR_UNSEARCHABLE ||
                                     (status == FPI_OK && list->count < job->request.wanted));
    if (*everyone)
        list->count = 0;
    if (*everyone || status != FPI_OK)
        return *everyone ? FPI_OK : status;
    size_t followed;
    FPI_TRY(fpi_cascade_check(&job->finder->hosting.host, job->finder->cascade,
                              job->session->snapshot, plan, list, &followed, error));
    job->statistics[FPI_STATISTIC_FOLLOWED] += followed;
    return FPI_OK;
}

/* A backend with final scores may list all that it scored, which is dear to rank. */
static fpi_status put_forward_best(const pass *job, fpi_shortlist list, size_t wanted,
                                   fpi_error *error) {
    FPI_TRY(fpi_buffer_reserve(&job->finder->hosting.host, &job->finder->order,
                               list.count * sizeof(uint64_t), error));
    uint64_t *keys = job->finder->order.data;
    for (size_t i = 0; i < list.count; i++)
        keys[i] = fpi_best_first(list.hits[i].score);
    uint64_t last = fpi_cutoff(keys, list.count, wanted);
    for (size_t i = 0; i < list.count; i++)
        if (fpi_best_first(list.hits[i].score) <= last)
            FPI_TRY(put_forward(job, list.hits[i].slot, list.hits[i].score, error));
    return FPI_OK;
}

static fpi_status run_pass(const pass *job, fpi_sieve sieve, fpi_error *error) {
    const fpi_snapshot *snapshot = job->session->snapshot;
    if (sieve.all_traits & (sieve.no_traits | ~fpi_traits_present(snapshot)))
        return FPI_OK;
    FPI_TRY(fpi_selection_narrow(&job->finder->hosting.host, &job->finder->narrowed,
                                 &job->session->selection, sieve, error));
    if (!job->finder->narrowed.count)
        return FPI_OK;
    if (job->lookup.mirrored == (job->lookup.probe->mirroring == FPI_MIRRORED_YES))
        job->statistics[FPI_STATISTIC_ELIGIBLE] += job->finder->narrowed.count;
    fpi_shortlist list = {0};
    bool everyone = false;
    bool final = !fpi_snapshot_verifier_gallery(snapshot);
    FPI_TRY(final ? vote(job, job->request.wanted, &list, error)
                  : vote_and_check(job, &list, &everyone, error));
    FPI_TRY(put_forward_best(job, list, final ? job->request.wanted : SIZE_MAX, error));
    return put_forward_from(job, everyone ? 0 : fpi_snapshot_gallery(snapshot)->slot_count, error);
}

/*
 * Enrolled prints that may lie at any angle get passes of their own, and latents a wider look.
 * Final scores are comparable only within one pass, so there the gallery stays whole.
 */
static fpi_status run_passes(pass job, bool mirrored, fpi_error *error) {
    static const uint16_t groups[] = {FPI_TRAIT_LATENT, FPI_TRAIT_MIRRORED, FPI_TRAIT_TILTED, 0};
    const fpi_comparer *comparer = &job.finder->space->comparer;
    fpi_sieve rest = job.request.sieve;
    rest.all_traits |= fpi_may_stand(&comparer->probe, mirrored) ? 0 : FPI_TRAIT_MIRRORED;
    job.lookup.mirrored = mirrored;
    size_t first =
        fpi_snapshot_verifier_gallery(job.session->snapshot) ? 0 : FPI_LENGTH(groups) - 1;
    for (const uint16_t *group = groups + first; group < groups + FPI_LENGTH(groups); group++) {
        fpi_sieve sieve = rest;
        sieve.all_traits |= *group;
        rest.no_traits |= *group;
        job.lookup.rotation =
            sieve.all_traits ? 180 : fpi_marked_rotation(&comparer->probe, comparer->rotation);
        job.lookup.seeks_latents = *group == FPI_TRAIT_LATENT && !probe_is_latent(job.finder);
        FPI_TRY(run_pass(&job, sieve, error));
    }
    return FPI_OK;
}

static fpi_status score_and_rank(const pass *job, fpi_findings *findings, fpi_error *error) {
    const fpi_snapshot *snapshot = job->session->snapshot;
    verifying all = {job->finder, snapshot, findings->candidates, findings->count,
                     job->request.shortlist};
    if (!fpi_snapshot_verifier_gallery(snapshot)) {
        FPI_TRY(fpi_finder_rank(job->finder, snapshot, findings, error));
        all.count = all.roughly ? 0 : FPI_MIN(findings->count, job->request.verified);
        job->statistics[FPI_STATISTIC_COMPARED] = all.count;
        return run_verifying(all, (fpi_span){0}, error);
    }
    for (size_t i = 0; i < all.count; i++)
        job->statistics[FPI_STATISTIC_COMPARED] += !all.roughly || isnan(all.candidates[i].score);
    for (size_t i = 0; fpi_cascade_is_cold(job->finder->cascade) && i < all.count; i++)
        fpi_snapshot_fetch(snapshot, all.candidates[i].slot);
    double shortlisting = job->statistics[FPI_STATISTIC_SHORTLISTED] ? 0.8 : 0;
    FPI_TRY(run_verifying(all, (fpi_span){shortlisting, 1}, error));
    for (size_t i = 0; !all.roughly && i < all.count; i++)
        all.candidates[i].score = all.candidates[i].verified;
    return fpi_finder_rank(job->finder, snapshot, findings, error);
}

fpi_status fpi_finder_search(fpi_finder *finder, const fpi_session *session, fpi_request request,
                             fpi_findings *findings, fpi_error *error) {
    uint64_t start = fpi_nanoseconds();
    *findings = (fpi_findings){0};
    const fpi_marked_print *probe = &finder->space->comparer.probe;
    if (probe->possible_fingers)
        request.sieve.any_traits = probe->possible_fingers;
    pass job = {finder,
                session,
                request,
                {.probe = probe,
                 .probe_number = finder->probe_number,
                 .effort = (uint32_t)session->options.numbers[FPI_OPTION_EFFORT]},
                findings->statistics.of};
    finder->candidates.size = 0;
    FPI_TRY(fpi_buffer_reserve(&finder->hosting.host, &finder->candidates, 1, error));
    FPI_TRY(run_passes(job, false, error));
    size_t unmirrored = finder->candidates.size;
    FPI_TRY(run_passes(job, true, error));
    findings->candidates = finder->candidates.data;
    findings->count = finder->candidates.size / sizeof(fpi_candidate);
    if (unmirrored < finder->candidates.size)
        FPI_TRY(fpi_findings_fold(&finder->hosting.host, &finder->order, findings, error));
    FPI_TRY(score_and_rank(&job, findings, error));
    job.statistics[FPI_STATISTIC_NANOSECONDS] = fpi_nanoseconds() - start;
    return FPI_OK;
}
