#include "core/maths.h"

#include <math.h>

#define LN2 0.69314718055994530942

double fpi_exp(double x) {
    if (x < -700)
        return 0;
    double doublings = floor(fmin(x, 710) / LN2 + 0.5), rest = x - doublings * LN2, sum = 1;
    for (int term = 12; term > 0; term--)
        sum = 1 + sum * rest / term;
    return ldexp(sum, (int)doublings);
}

double fpi_log(double x) {
    int exponent;
    double mantissa = frexp(x, &exponent);
    double ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int odd = 25; odd > 0; odd -= 2)
        sum = sum * ratio * ratio + 1.0 / odd;
    return 2 * ratio * sum + exponent * LN2;
}

double fpi_sin(double radians) {
    double half_turns = floor(radians / FPI_PI + 0.5), rest = radians - half_turns * FPI_PI;
    double sum = 1;
    for (int even = 18; even > 0; even -= 2)
        sum = 1 - sum * rest * rest / (even * (even + 1));
    return (int64_t)half_turns & 1 ? -sum * rest : sum * rest;
}

double fpi_cos(double radians) {
    return fpi_sin(radians + FPI_PI / 2);
}
