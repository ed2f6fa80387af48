/* What the verifier learnt from mated prints. tests/bench/fit writes the values, in fitted_*.c. */
#ifndef FPI_MATCH_MODEL_H
#define FPI_MATCH_MODEL_H

enum { FPI_NETWORK_INPUTS = 20, FPI_NETWORK_UNITS = 16 };

/* One hidden layer of rectified units, applied to each minutia. */
typedef struct fpi_network {
    int unit_count;
    float bias;
    struct {
        float output, bias, weights[FPI_NETWORK_INPUTS];
    } units[FPI_NETWORK_UNITS];
} fpi_network;

typedef struct fpi_line {
    float slope, offset;
} fpi_line;

/* How two impressions of one finger differ. Lengths are pixels and angles radians. */
typedef struct fpi_noise {
    float along, across; /* variance of a minutia's place, along its ridge and across it */
    float drift, strain; /* skin moves points d apart by a variance of d * (drift + strain * d) */
    float angle;         /* mean magnitude of the error in direction */
    float flip;          /* the share of directions that are reversed */
} fpi_noise;

extern const fpi_noise fpi_fitted_noise;

/* The log odds that another impression shows a minutia too. */
extern const fpi_network fpi_fitted_trust;

/* The log odds that two aligned prints are mates: the growth's part, and each minutia's. */
extern const fpi_line fpi_fitted_growth;
extern const fpi_network fpi_fitted_evidence;

#endif
