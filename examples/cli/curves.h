/* Hit rate by rank, error against penetration, and FNIR against FPIR. */
#ifndef CLI_CURVES_H
#define CLI_CURVES_H

#include "job.h"

/* Ranks and rates of what was not found. */
#define MISSED UINT64_MAX

/* A false-alarm rate as a whole number that sorts as the rate does; MISSED for none. */
uint64_t rate_key(double rate);

struct outcomes {
    uint64_t gallery;              /* prints, or subjects */
    uint64_t depth;                /* the ranks that are measured */
    struct numbers ranks;          /* of the mate, for each search that has one */
    struct numbers mate_rates;     /* likewise */
    struct numbers stranger_rates; /* of the best candidate, for each search without a mate */
    double threshold;              /* 0 if none was given */
};

/* Sorts the outcomes, and adds what they come to. JSON gets the full curves too. */
void report_curves(struct outcomes *outcomes, struct facts *facts);

#endif
