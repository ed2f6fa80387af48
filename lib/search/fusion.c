#include "search/fusion.h"

#define MISLABELLED 0.02 /* the chance allowed that a probe is another finger than it says */
#define ORDINARY 2.0     /* the surprise that strangers often reach, which counts for nothing */

double fpi_candidate_surprise(const fpi_session *session, const fpi_candidate *candidate) {
    return fpi_surprise(fpi_rate_curve_for(session->options.calibration, candidate->latent),
                        candidate->verified);
}

static uint16_t fingers_at(const fpi_session *session, uint32_t slot) {
    return fpi_traits_at(session->snapshot, slot) & FPI_TRAIT_FINGERS;
}

/* Equal ones go by id, since slots differ between layouts of one gallery. */
static bool is_stronger(const fpi_session *session, fpi_tie a, fpi_tie b) {
    if (a.slot == FPI_NO_SLOT || b.slot == FPI_NO_SLOT)
        return a.slot != FPI_NO_SLOT;
    return a.surprise != b.surprise ? a.surprise > b.surprise
                                    : fpi_snapshot_id(session->snapshot, a.slot) <
                                          fpi_snapshot_id(session->snapshot, b.slot);
}

/* The best of several prints is less surprising, and one under another finger's name still less. */
fpi_tie fpi_tie_to(const fpi_session *session, uint16_t claimed, const fpi_candidate *prints,
                   size_t count) {
    double rivals[2] = {0};
    for (size_t i = 0; i < count; i++)
        rivals[!(fingers_at(session, prints[i].slot) & claimed)] += prints[i].verified > -INFINITY;
    fpi_tie best = {.slot = FPI_NO_SLOT, .searched = true};
    for (const fpi_candidate *print = prints; print < prints + count; print++) {
        if (!(print->verified > -INFINITY))
            continue;
        bool other = !(fingers_at(session, print->slot) & claimed);
        double discount = fpi_log(rivals[other] / (other ? MISLABELLED : 1));
        fpi_tie tie = {fpi_candidate_surprise(session, print) - discount, print->slot,
                       fpi_assess_candidate(session, print).flags, true};
        best = is_stronger(session, tie, best) ? tie : best;
    }
    best.surprise = FPI_MAX(best.surprise, 0);
    return best;
}

static bool same_finger(const fpi_session *session, uint32_t a, uint32_t b) {
    uint16_t fingers = fingers_at(session, a);
    return a == b || (__builtin_popcount(fingers) == 1 && fingers == fingers_at(session, b));
}

/* Probes that show one finger may show the same skin, so only the strongest of them is news. */
static bool is_news(const fpi_session *session, const fpi_tie *ties, size_t count, size_t probe) {
    for (size_t other = 0; other < count; other++)
        if (ties[other].slot != FPI_NO_SLOT &&
            same_finger(session, ties[other].slot, ties[probe].slot) &&
            (ties[other].surprise > ties[probe].surprise ||
             (ties[other].surprise == ties[probe].surprise && other < probe)))
            return false;
    return true;
}

/* Fisher's method: a stranger's surprises are independent, so their sum follows a gamma law. */
static double joint_surprise(double sum, size_t count) {
    double term = 1, series = 1;
    for (size_t i = 1; i < count; i++)
        series += term *= sum / (double)i;
    return sum - fpi_log(series);
}

fpi_fusion fpi_fuse(const fpi_session *session, const fpi_tie *ties, size_t count, size_t prints) {
    fpi_tie best = {.slot = FPI_NO_SLOT};
    double score = 0, news = 0;
    uint32_t latent = 0;
    size_t searched = 0;
    for (size_t probe = 0; probe < count; probe++) {
        searched += ties[probe].searched;
        if (ties[probe].slot == FPI_NO_SLOT)
            continue;
        best = is_stronger(session, ties[probe], best) ? ties[probe] : best;
        score += FPI_MAX(ties[probe].surprise - ORDINARY, 0);
        news += is_news(session, ties, count, probe) ? ties[probe].surprise : 0;
        latent |= ties[probe].flags & FPI_CANDIDATE_LATENT;
    }
    fpi_assessment made = fpi_assess_surprise(&session->options, joint_surprise(news, searched),
                                              fpi_session_strangers(session) / (double)prints);
    made.flags |= (best.flags & ~(uint32_t)FPI_CANDIDATE_PASSES) | latent |
                  (searched > 1 ? FPI_CANDIDATE_EXTRAPOLATED : 0);
    return (fpi_fusion){score, best.slot, made};
}
