/* The 1:1 checks, from cheap to full. Scores are log odds, in natural logarithms. */
#ifndef FPI_MATCH_VERIFIER_H
#define FPI_MATCH_VERIFIER_H

#include "match/evidence.h"
#include "match/seeds.h"
#include "match/sketch.h"

/* A prepared query. Threads share it, and it must not move. */
typedef struct fpi_verifier {
    uint32_t simd_level;
    int rotation; /* the limit, in angle units */
    bool seeks_latents;
    uint32_t print_stars;
    fpi_marks marks;
    fpi_sprout sprout;
    fpi_stars stars;
    fpi_stencil stencil;
} fpi_verifier;

/* One thread's working memory. Most of it is never touched, so it is not cleared. */
typedef struct fpi_verifier_scratch {
    fpi_marks_scratch preparing;
    fpi_marks marks; /* of the print last compared */
    fpi_marks followed[FPI_MOST_GROWTHS];
    fpi_sprout sprouts[FPI_MOST_GROWTHS]; /* of those, if they are latents */
    fpi_stars stars;
    fpi_grove grove; /* its first growth is the last comparison's match */
    fpi_evidence_scratch weighing;
    float grown; /* the last comparison's score before it was weighed */
} fpi_verifier_scratch;

static inline void fpi_verifier_scratch_init(fpi_verifier_scratch *scratch) {
    scratch->preparing.inputs = scratch->weighing.inputs = NULL;
}

void fpi_verifier_prepare(fpi_verifier *verifier, const fpi_probe *probe, uint32_t simd_level,
                          fpi_verifier_scratch *scratch);

/* Needed only before checking or following hits. */
void fpi_verifier_prepare_checks(fpi_verifier *verifier, bool seeks_latents);

enum { FPI_MOST_CHECKS = 512 };

/* Lays each sketch rigidly over the query as its hit says, and adds the fit to the hit's score. */
void fpi_verifier_check(const fpi_verifier *verifier, const fpi_sketch *const *sketches,
                        const fpi_hit *hits, size_t count, float *scores);

/* Grows one match from each hit's pose, and blends its score with the hit's. */
void fpi_verifier_follow(const fpi_verifier *verifier, const fpi_sketch *const *sketches,
                         const fpi_hit *hits, size_t count, fpi_verifier_scratch *scratch,
                         float *scores);

/* The full comparison. It takes no hint, so its score depends on the two prints alone. It is minus
 * infinity if no match starts within the rotation limit. */
float fpi_verifier_compare(const fpi_verifier *verifier, const fpi_print_view *print,
                           fpi_verifier_scratch *scratch);

/* The stars that a latent meets when this query is its print. */
void fpi_verifier_describe_as_print(const fpi_verifier *verifier, fpi_stars *stars);

/* The same as fpi_verifier_compare(), for a print that is prepared. */
float fpi_verifier_compare_marks(const fpi_verifier *verifier, const fpi_marks *print,
                                 const fpi_stars *stars, fpi_verifier_scratch *scratch);

#endif
