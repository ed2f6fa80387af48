#include "core/maths.h"
#include "support.h"

#include <math.h>

enum { SAMPLES = 20000 };

static double worst_error(double (*ours)(double), double (*theirs)(double), double least,
                          double most, double smallest_scale) {
    uint64_t seed = 1;
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
        double x = least + (most - least) * fpi_random_unit(&seed);
        double gap = fabs(ours(x) - theirs(x)) / fmax(fabs(theirs(x)), smallest_scale);
        worst = gap <= worst ? worst : isnan(gap) ? INFINITY : gap;
    }
    return worst;
}

START_TEST(exp_agrees_with_libm) {
    ck_assert_double_lt(worst_error(fpi_exp, exp, -700, 700, 0), 1e-11);
    ck_assert_double_lt(worst_error(fpi_exp, exp, -1, 1, 0), 1e-11);
    ck_assert(fpi_exp(0) == 1);
    ck_assert_double_lt(fpi_exp(-1e6), 1e-300);
}
END_TEST

START_TEST(log_agrees_with_libm) {
    const double ends[] = {1e-300, 1e-5, 2, 1e5, 1e300};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        ck_assert_double_lt(worst_error(fpi_log, log, ends[i] / 1000, ends[i], 1), 1e-11);
    ck_assert_double_eq_tol(fpi_log(1), 0, 1e-11);
}
END_TEST

START_TEST(sine_and_cosine_agree_with_libm) {
    ck_assert_double_lt(worst_error(fpi_sin, sin, -100, 100, 1), 1e-11);
    ck_assert_double_lt(worst_error(fpi_cos, cos, -100, 100, 1), 1e-11);
}
END_TEST

/* Trained centroids depend on this sequence, so it may never change. */
START_TEST(random_numbers_are_splitmix64) {
    uint64_t seed = 0;
    ck_assert_uint_eq(fpi_random(&seed), 0xe220a8397b1dcdafU);
    ck_assert_uint_eq(fpi_random(&seed), 0x6e789e6aa1b965f4U);
    ck_assert_uint_eq(fpi_random(&seed), 0x06c45d188009454fU);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("maths", exp_agrees_with_libm, log_agrees_with_libm,
                    sine_and_cosine_agree_with_libm, random_numbers_are_splitmix64);
}
