/*
 * Compares a probe with candidates in every stance that their markups allow. A candidate that is a
 * latent becomes the verifier's query, so a reverse search scores a pair as a forward one does.
 */
#ifndef FPI_MATCH_COMPARER_H
#define FPI_MATCH_COMPARER_H

#include "match/stance.h"
#include "match/verifier.h"

/* A stance, ready to be the verifier's query. It must not move. */
typedef struct fpi_standing_query {
    fpi_stance stance;
    fpi_probe probe;
    fpi_verifier verifier;
} fpi_standing_query;

void fpi_standing_query_prepare(fpi_standing_query *query, const fpi_marked_print *print,
                                bool mirrored, uint32_t rotation, uint32_t simd_level,
                                fpi_verifier_scratch *scratch);

/* One thread's working memory. Only `verifying` needs readying. */
typedef struct fpi_comparer_scratch {
    fpi_verifier_scratch verifying;
    fpi_standing_query candidate;
} fpi_comparer_scratch;

/* Threads share it. It borrows the probe. */
typedef struct fpi_comparer {
    fpi_marked_print probe;
    uint32_t simd_level, rotation;
    fpi_standing_query stances[2]; /* as given and mirrored, where the probe may stand so */
    fpi_stars as_print[2];         /* for candidates that are latents */
} fpi_comparer;

/* `rotation` is the caller's limit. FPI_ERROR_UNSEARCHABLE leaves just the reason in `error`. */
fpi_status fpi_comparer_prepare(fpi_comparer *comparer, const fpi_marked_print *probe,
                                uint32_t rotation, uint32_t simd_level,
                                fpi_comparer_scratch *scratch, fpi_error *error);

typedef struct fpi_verdict {
    float score; /* minus infinity if no match starts */
    float grown; /* before weighing, on the scale of fpi_verifier_follow() */
    bool probe_mirrored, candidate_mirrored;
} fpi_verdict;

fpi_verdict fpi_comparer_run(const fpi_comparer *comparer, const fpi_marked_print *candidate,
                             fpi_comparer_scratch *scratch);

/* The pairs behind a verdict, up to FPI_MOST_PAIRS, by their places in the prints as given. */
size_t fpi_comparer_pairs(const fpi_comparer *comparer, const fpi_marked_print *candidate,
                          fpi_verdict verdict, fpi_comparer_scratch *scratch,
                          fpi_minutia_pair *pairs);

#endif
