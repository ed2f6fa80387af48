/* Weighs a grown match: every minutia of both prints, paired or not, speaks for or against it. */
#ifndef FPI_MATCH_EVIDENCE_H
#define FPI_MATCH_EVIDENCE_H

#include "match/growth.h"

enum { FPI_EVIDENCE_INPUTS = 20 };

/* One print of the two, in the gallery print's frame. */
typedef struct fpi_side {
    fpi_field field;
    const fpi_marks *marks;
    uint8_t pair_of[FPI_MOST_MARKS]; /* by the marks' places: 1 + their pair's, or 0 */
    int16_t paired[FPI_MOST_MARKS], trust[FPI_MOST_MARKS]; /* by the field's places, 0 to 255 */
} fpi_side;

typedef struct fpi_evidence_scratch {
    fpi_side sides[2]; /* the query, then the print */
    fpi_surroundings own, other;
    /* If not NULL, receives for each side the network's inputs and then which marks count, a row
     * of FPI_MOST_MARKS each. */
    float *inputs;
} fpi_evidence_scratch;

typedef struct fpi_evidence_kernels {
    /* What to add to the growth's score. */
    float (*weigh)(const fpi_growth *growth, fpi_evidence_scratch *scratch);
} fpi_evidence_kernels;

FPI_DECLARE_KERNELS(fpi_evidence);

#endif
