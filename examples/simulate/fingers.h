/* Generated fingers and simulated impressions of them, for the demo and the tests. */
#ifndef SIMULATE_FINGERS_H
#define SIMULATE_FINGERS_H

#include <fpindex.h>

enum { SIMULATED_MOST_MINUTIAE = 160 };

typedef enum simulated_kind { SIMULATED_ROLLED, SIMULATED_PLAIN, SIMULATED_LATENT } simulated_kind;

typedef struct simulated_print {
    size_t count;
    uint8_t impression; /* an fpi_impression */
    fpi_minutia minutiae[SIMULATED_MOST_MINUTIAE];
} simulated_print;

/*
 * Impression number `take` of finger number `finger`: the same arguments give the same print.
 * Each take has its own distortion, missed and false minutiae, and a tilt of up to 20 degrees.
 */
void simulate_print(uint64_t finger, uint32_t take, simulated_kind kind, simulated_print *print);

/* A thinned and distorted patch of an existing print, which has at least one minutia. */
void simulate_latent_of(const fpi_minutia *minutiae, size_t count, uint64_t seed,
                        simulated_print *print);

/* Turns the print counter-clockwise about (512, 512), then shifts it. */
void simulate_move(simulated_print *print, float degrees, float dx, float dy);

/* Appends that take of `count` fingers, numbered from `first_finger`. */
fpi_status simulate_prints(fpi_prints *prints, uint64_t first_finger, size_t count, uint32_t take,
                           simulated_kind kind, fpi_error *error);

#endif
