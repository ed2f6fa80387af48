/* Weighs a grown match: every minutia of both prints, paired or not, speaks for or against it. */
#ifndef FPI_MATCH_EVIDENCE_H
#define FPI_MATCH_EVIDENCE_H

#include "match/growth.h"

enum { FPI_EVIDENCE_INPUTS = 20 };

/* One print of the two, in the gallery print's frame. */
typedef struct fpi_side {
    _Alignas(64) int16_t x[FPI_MOST_MARKS];
    int16_t y[FPI_MOST_MARKS];
    uint16_t angle[FPI_MOST_MARKS];
    int16_t paired[FPI_MOST_MARKS]; /* 255 or 0 */
    /* These are 0 for a mark without a partner. */
    float evidence[FPI_MOST_MARKS], variance[FPI_MOST_MARKS], turn[FPI_MOST_MARKS];
    float partner_trust[FPI_MOST_MARKS];
} fpi_side;

typedef struct fpi_evidence_scratch {
    fpi_side query, print;
    fpi_surroundings own, other;
    /* If not NULL, receives for each side the network's inputs and then which marks count, a row
     * of FPI_MOST_MARKS each. */
    float *inputs;
} fpi_evidence_scratch;

typedef struct fpi_evidence_kernels {
    /* What to add to the growth's score. */
    float (*weigh)(const fpi_marks *query, const fpi_marks *print, const fpi_growth *growth,
                   fpi_evidence_scratch *scratch);
} fpi_evidence_kernels;

FPI_DECLARE_KERNELS(fpi_evidence);

#endif
