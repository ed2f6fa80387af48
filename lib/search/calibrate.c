/* Measures how often the strangers of a gallery reach each score. */
#include "core/error.h"
#include "core/sort.h"
#include "search/answer.h"

enum {
    SAMPLED_PROBES = 1000,
    LEAST_PROBES = 20,
    /* A shortlist holds about so many of a probe's best strangers, and fewer of the rest. */
    SURE_PER_PROBE = 8,
    STEPS_PER_NAT = 64,
    STEPS = 256 * STEPS_PER_NAT
};

/* Nats of surprise beyond all that the gallery's strangers could reach: an unrecorded mate. */
#define UNDENIABLE 12.0

typedef struct tally {
    _Atomic uint64_t pairs, probes, shortlisted_probes;
    _Atomic uint64_t counts[STEPS]; /* by score, with 0 in the middle */
} tally;

typedef struct survey {
    fpi_session session;
    const fpi_prints *probes;
    fpi_keyed *mates; /* a probe's number and an id, by probe */
    size_t mate_count;
    tally tallies[FPI_PAIR_KINDS];
} survey;

static bool is_listed_mate(const survey *job, size_t probe, uint64_t id) {
    size_t low = 0;
    for (size_t high = job->mate_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (job->mates[middle].key < probe)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < job->mate_count && job->mates[low].key == probe; low++)
        if (job->mates[low].value == id)
            return true;
    return false;
}

static bool is_stranger(const survey *job, size_t probe, const fpi_candidate *candidate) {
    uint64_t id = fpi_snapshot_id(job->session.snapshot, candidate->slot);
    uint64_t subject = fpi_subject_at(job->session.snapshot, candidate->slot);
    double pairs = (double)fpi_prints_count(job->probes) * job->session.selection.count;
    return !(fpi_prints_get(job->probes, probe, FPI_ATTRIBUTE_HAS_ID) &&
             fpi_prints_get(job->probes, probe, FPI_ATTRIBUTE_ID) == id) &&
           (subject == (uint64_t)FPI_SUBJECT_NONE ||
            subject != fpi_prints_get(job->probes, probe, FPI_ATTRIBUTE_SUBJECT)) &&
           !is_listed_mate(job, probe, id) &&
           fpi_surprise(fpi_rate_curve_for(NULL, candidate->latent), candidate->verified) <
               fpi_log(pairs) + UNDENIABLE;
}

static fpi_status survey_probe(void *argument, size_t probe, fpi_finder *finder, fpi_error *error) {
    survey *job = argument;
    const fpi_session *session = &job->session;
    fpi_request request = {.wanted = FPI_RATED_CANDIDATES,
                           .verified = FPI_RATED_CANDIDATES,
                           .sieve.no_traits = FPI_TRAIT_LATENT};
    fpi_findings findings;
    fpi_status status = fpi_finder_aim(finder, job->probes, probe, &session->options, error);
    if (status == FPI_OK)
        status = fpi_finder_search(finder, session, request, &findings, error);
    if (status != FPI_OK || !findings.count)
        return status == FPI_ERROR_UNSEARCHABLE ? FPI_OK : status;
    tally *sum = &job->tallies[findings.candidates[0].latent];
    uint64_t pairs = findings.statistics.of[FPI_STATISTIC_ELIGIBLE];
    sum->shortlisted_probes += findings.statistics.of[FPI_STATISTIC_COMPARED] < pairs;
    sum->probes++;
    for (size_t i = 0; i < findings.count; i++) {
        const fpi_candidate *candidate = &findings.candidates[i];
        if (!(candidate->verified > -INFINITY))
            continue;
        float step = candidate->verified * STEPS_PER_NAT + STEPS / 2.0F;
        if (is_stranger(job, probe, candidate))
            sum->counts[(size_t)FPI_CLAMP(step, 0, STEPS - 1)]++;
        else
            pairs--;
    }
    sum->pairs += pairs;
    return FPI_OK;
}

/* Scores are taken to lie evenly within a step, which keeps the knots apart. */
static fpi_rate_curve curve_of(const tally *sum) {
    fpi_rate_curve curve = {.pairs = sum->pairs};
    uint64_t sure = sum->shortlisted_probes ? sum->probes * SURE_PER_PROBE : sum->pairs;
    uint64_t above = 0, rank = FPI_RAREST_KNOT;
    for (size_t step = STEPS; step-- > 0; above += sum->counts[step])
        for (;
             rank <= FPI_MIN(above + sum->counts[step], sure) && curve.knot_count < FPI_MOST_KNOTS;
             rank *= 2)
            curve.scores[curve.knot_count++] =
                ((double)step + 1 - (double)(rank - above) / (double)sum->counts[step] -
                 STEPS / 2.0) /
                STEPS_PER_NAT;
    return curve.knot_count >= FPI_LEAST_KNOTS && sum->probes >= LEAST_PROBES ? curve
                                                                              : (fpi_rate_curve){0};
}

static fpi_status sample_gallery(const fpi_session *session, fpi_prints *sample, fpi_error *error) {
    uint64_t count = session->selection.count, wanted = FPI_MIN(count, SAMPLED_PROBES);
    for (uint32_t i = 0, slot = 0; i < count; i++, slot++) {
        slot = fpi_selection_next(&session->selection, slot);
        if (i * wanted % count < wanted)
            FPI_TRY(fpi_snapshot_copy_print(session->snapshot, slot, sample, error));
    }
    return FPI_OK;
}

static fpi_status measure(survey *job, const uint64_t *mates, fpi_calibration **calibration,
                          fpi_error *error) {
    fpi_context *context = job->session.context;
    job->mates = fpi_allocate(context, 2 * job->mate_count * sizeof *job->mates, error);
    if (!job->mates)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < job->mate_count; i++)
        job->mates[i] = (fpi_keyed){mates[2 * i], mates[2 * i + 1]};
    fpi_sort(job->mates, job->mates + job->mate_count, job->mate_count);
    FPI_TRY(fpi_session_for_each(&job->session, fpi_prints_count(job->probes), survey_probe, job,
                                 (fpi_span){0, 1}, error));
    fpi_rate_curve full = curve_of(&job->tallies[FPI_FULL_PAIR]);
    fpi_rate_curve latent = curve_of(&job->tallies[FPI_LATENT_PAIR]);
    if (!full.pairs && !latent.pairs)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "too few strangers to calibrate on: it takes at least 20 searchable probes "
                        "of one kind, and 10 enrolled full prints");
    *calibration = fpi_shared_create(context, sizeof **calibration, error);
    if (!*calibration)
        return FPI_ERROR_MEMORY;
    (*calibration)->curves[FPI_FULL_PAIR] = full;
    (*calibration)->curves[FPI_LATENT_PAIR] = latent;
    return FPI_OK;
}

fpi_status fpi_calibrate(fpi_index *index, const fpi_prints *probes, const uint64_t *mates,
                         size_t mate_count, const fpi_options *options,
                         fpi_calibration **calibration, fpi_error *error) {
    FPI_REQUIRE(calibration, error);
    *calibration = NULL;
    FPI_REQUIRE(index, error);
    if (mate_count) {
        FPI_REQUIRE(mates, error);
        FPI_REQUIRE(probes, error);
    }
    fpi_context *context = fpi_index_context(index);
    survey *job = fpi_allocate_zeroed(context, sizeof *job, error);
    if (!job)
        return FPI_ERROR_MEMORY;
    fpi_prints *sample = NULL;
    fpi_status status = fpi_session_start(&job->session, index, options, "calibrating", error);
    if (status == FPI_OK && !probes)
        status = fpi_prints_create(context, &sample, error);
    if (status == FPI_OK && !probes)
        status = sample_gallery(&job->session, sample, error);
    job->probes = probes ? probes : sample;
    job->mate_count = mate_count;
    if (status == FPI_OK)
        status = measure(job, mates, calibration, error);
    fpi_prints_release(sample);
    fpi_session_end(&job->session);
    fpi_free(context, job->mates);
    fpi_free(context, job);
    return status;
}
