/* Adds up what several probes say about one subject. */
#ifndef FPI_SEARCH_FUSION_H
#define FPI_SEARCH_FUSION_H

#include "search/answer.h"

/* How one probe bears on one subject. */
typedef struct fpi_tie {
    double surprise; /* minus the logarithm of the chance that a stranger does as well */
    uint32_t slot;   /* of the print that fits best, or FPI_NO_SLOT */
    uint32_t flags;
    bool searched; /* false for an unsearchable probe */
} fpi_tie;

double fpi_candidate_surprise(const fpi_session *session, const fpi_candidate *candidate);

/* `prints` are the subject's, verified; `claimed` are the fingers that the probe says it is. */
fpi_tie fpi_tie_to(const fpi_session *session, uint16_t claimed, const fpi_candidate *prints,
                   size_t count);

typedef struct fpi_fusion {
    double score;
    uint32_t slot; /* of the print that shows the subject, or FPI_NO_SLOT if no probe met any */
    fpi_assessment assessment;
} fpi_fusion;

/* There is a tie for each probe, and the subject has `prints`. */
fpi_fusion fpi_fuse(const fpi_session *session, const fpi_tie *ties, size_t count, size_t prints);

#endif
