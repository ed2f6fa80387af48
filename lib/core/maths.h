/*
 * Elementary functions and random numbers that give the same bits on every machine. libm's vary
 * between releases and CPUs, and would change keys and scores. Square roots are exact anywhere.
 */
#ifndef FPI_CORE_MATHS_H
#define FPI_CORE_MATHS_H

#include <stdint.h>

#define FPI_PI 3.14159265358979323846

/* These are good to about 1e-12. */
double fpi_exp(double x);
double fpi_log(double x); /* x > 0 */
double fpi_sin(double radians);
double fpi_cos(double radians);

/* SplitMix64. Any value is a good seed. */
static inline uint64_t fpi_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* In [0, 1). */
static inline double fpi_random_unit(uint64_t *state) {
    return (double)(fpi_random(state) >> 11) * 0x1p-53;
}

#endif
