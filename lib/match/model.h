/* What the verifier learnt from mated pairs. tests/bench/fit writes the values, in fitted.c. */
#ifndef FPI_MATCH_MODEL_H
#define FPI_MATCH_MODEL_H

enum { FPI_NETWORK_INPUTS = 20, FPI_NETWORK_UNITS = 24 };

/* One hidden layer of rectified units, applied to each minutia. */
typedef struct fpi_network {
    int input_count, unit_count;
    float bias;
    struct {
        float output, bias, weights[FPI_NETWORK_INPUTS];
    } units[FPI_NETWORK_UNITS];
} fpi_network;

/* How two impressions of one finger differ. Lengths are pixels and angles radians. */
typedef struct fpi_noise {
    float along, across; /* variance of a minutia's place, along its ridge and across it */
    float drift, strain; /* skin moves points d apart by a variance of d * (drift + strain * d) */
    float angle;         /* mean magnitude of the error in direction */
    float flip;          /* the share of directions that are reversed */
} fpi_noise;

typedef struct fpi_model {
    fpi_noise noise;
    fpi_network trust;    /* the log odds that another impression shows this minutia too */
    fpi_network evidence; /* a minutia's part in the log odds that two aligned prints are mates */
    float growth_weight;  /* of the grown match's own score in those odds */
} fpi_model;

extern const fpi_model fpi_fitted;

#endif
