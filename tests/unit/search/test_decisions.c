/* False-alarm rates, thresholds, calibration and duplicates. */
#include "scene.h"

#include "match/rates.h"

#include <math.h>

START_TEST(surprise_passes_through_the_knots_and_never_falls) {
    for (int kind = 0; kind < FPI_PAIR_KINDS; kind++) {
        const fpi_rate_curve *curve = fpi_rate_curve_for(NULL, kind);
        for (size_t knot = 0; knot < curve->knot_count; knot++)
            ck_assert_double_eq_tol((double)curve->pairs *
                                        exp(-fpi_surprise(curve, curve->scores[knot])),
                                    ldexp(FPI_RAREST_KNOT, (int)knot), 0.01);
        for (int step = -400; step < 400; step++)
            ck_assert(fpi_surprise(curve, step / 4.0) <= fpi_surprise(curve, (step + 1) / 4.0));
        ck_assert(fpi_surprise(curve, -INFINITY) == 0);
    }
}
END_TEST

static uint32_t decision_for(uint64_t finger, simulated_kind kind) {
    ASSERT_OK(search_probe(add_take(probes, finger, kind, 0)));
    return fpi_results_decision(found);
}

START_TEST(a_threshold_decides_but_never_identifies_a_latent) {
    enrolled = index_of(context, (layout){0}, gallery);
    ck_assert_uint_eq(decision_for(3, SIMULATED_PLAIN), FPI_DECISION_NONE);
    ASSERT_FAILS(fpi_options_set_real(options, FPI_OPTION_THRESHOLD, 40, &error),
                 FPI_ERROR_ARGUMENT, "rate");
    ASSERT_OK(fpi_options_set_real(options, FPI_OPTION_THRESHOLD, 0.001, &error));
    ck_assert_uint_eq(decision_for(5000, SIMULATED_PLAIN), FPI_DECISION_NO_HIT);
    ck_assert_uint_eq(fpi_results_flags(found)[0], 0);
    ck_assert_uint_eq(decision_for(3, SIMULATED_LATENT), FPI_DECISION_EXAMINE);
    ck_assert_uint_eq(decision_for(3, SIMULATED_PLAIN), FPI_DECISION_HIT);
    ck_assert_uint_eq(fpi_results_flags(found)[0],
                      FPI_CANDIDATE_PASSES | FPI_CANDIDATE_EXTRAPOLATED);
    double rate = fpi_results_rates(found)[0];
    set_option(FPI_OPTION_GALLERY_SIZE, (int64_t)1000 * FINGERS);
    decision_for(3, SIMULATED_PLAIN);
    ck_assert_double_eq_tol(fpi_results_rates(found)[0] / rate, 1000, 1);
    set_option(FPI_OPTION_LATENT, 1);
    ck_assert_uint_eq(decision_for(3, SIMULATED_PLAIN), FPI_DECISION_EXAMINE);
    set_option(FPI_OPTION_SHORTLIST, 1);
    ASSERT_FAILS(search_probe(0), FPI_ERROR_ARGUMENT, "shortlist");
}
END_TEST

START_TEST(a_small_print_of_no_type_is_taken_for_a_latent) {
    enrolled = index_of(context, (layout){0}, gallery);
    ASSERT_OK(fpi_options_set_real(options, FPI_OPTION_THRESHOLD, 0.001, &error));
    ck_assert_uint_eq(decision_for(3, SIMULATED_LATENT), FPI_DECISION_EXAMINE);
    double score = fpi_results_scores(found)[0];
    ck_assert_uint_eq(decision_for(3, SIMULATED_ROLLED), FPI_DECISION_HIT);
    for (size_t probe = 0; probe < 2; probe++) {
        set_attribute(probes, probe, FPI_ATTRIBUTE_IMPRESSION, FPI_IMPRESSION_UNKNOWN);
        ASSERT_OK(search_probe(probe));
        ck_assert_uint_eq(fpi_results_decision(found),
                          probe ? FPI_DECISION_HIT : FPI_DECISION_EXAMINE);
        ck_assert(probe || fpi_results_scores(found)[0] == score);
    }
}
END_TEST

START_TEST(a_calibration_fits_fresh_strangers_and_survives_its_file) {
    enum { PROBES = 60 };
    enrolled = index_of(context, (layout){0}, gallery);
    uint64_t mates[PROBES][2];
    for (uint64_t n = 0; n < PROBES; n++) {
        fpi_calibration *none;
        if (n == 10)
            ASSERT_FAILS(fpi_calibrate(enrolled, probes, NULL, 0, options, &none, &error),
                         FPI_ERROR_ARGUMENT, "too few");
        mates[PROBES - 1 - n][0] = add_take(probes, n, SIMULATED_LATENT, 0);
        mates[PROBES - 1 - n][1] = FIRST_ID + n;
    }
    fpi_calibration *made, *loaded;
    ASSERT_OK(fpi_calibrate(enrolled, probes, mates[0], PROBES, options, &made, &error));
    ASSERT_OK(fpi_calibration_save(made, scratch_path("rates"), NULL, &error));
    fpi_calibration_release(made);
    ASSERT_FAILS(fpi_calibration_load(context, scratch_path("index"), &loaded, &error),
                 FPI_ERROR_FORMAT, "is an index");
    ASSERT_OK(fpi_calibration_load(context, scratch_path("rates"), &loaded, &error));
    ck_assert_uint_eq(fpi_calibration_get(loaded, FPI_CALIBRATION_LATENT_PAIRS),
                      (uint64_t)PROBES * (FINGERS - 1));
    ck_assert_uint_eq(fpi_calibration_get(loaded, FPI_CALIBRATION_FULL_PAIRS), 0);
    fpi_options_set_calibration(options, loaded);
    fpi_calibration_release(loaded);
    ASSERT_OK(fpi_options_set_real(options, FPI_OPTION_THRESHOLD, 0.5, &error));
    int alarms = 0;
    for (uint64_t n = 0; n < PROBES; n++)
        alarms += decision_for(5000 + n, SIMULATED_LATENT) == FPI_DECISION_EXAMINE;
    ck_assert(alarms > PROBES / 4 && alarms < PROBES * 3 / 4);
}
END_TEST

static void assert_pairs(fpi_duplicates *duplicates, size_t expected,
                         const uint64_t (*numbers)[2]) {
    size_t count;
    const fpi_duplicate *pairs = fpi_duplicates_pairs(duplicates, &count);
    ck_assert_uint_eq(count, expected);
    for (size_t i = 0; i < count; i++)
        ck_assert(pairs[i].id - FIRST_ID == numbers[i][0] &&
                  pairs[i].other - FIRST_ID == numbers[i][1] && pairs[i].rate < 1e-4);
    fpi_duplicates_release(duplicates);
}

static void give_owner(size_t number, uint64_t subject, uint64_t finger) {
    set_attribute(gallery, number, FPI_ATTRIBUTE_SUBJECT, subject);
    set_attribute(gallery, number, FPI_ATTRIBUTE_FINGER, finger);
}

START_TEST(duplicates_are_repeats_that_the_records_do_not_admit) {
    add_take(gallery, 1, SIMULATED_ROLLED, 90);
    give_owner(2, 7, 1);
    give_owner(add_take(gallery, 2, SIMULATED_PLAIN, 0), 7, 1);
    give_owner(4, 8, 1);
    give_owner(add_take(gallery, 4, SIMULATED_PLAIN, 0), 8, 2);
    add_take(gallery, 3, SIMULATED_LATENT, 0);
    add_take(gallery, 900, SIMULATED_LATENT, 0);
    enrolled = index_of(context, (layout){0}, gallery);
    uint64_t ids[24];
    for (uint64_t i = 0; i < 24; i++)
        ids[i] = FIRST_ID + (i < 8 ? i : FINGERS + i - 18);
    fpi_duplicates *duplicates;
    ASSERT_OK(fpi_dedupe(enrolled, ids, 24, options, &duplicates, &error));
    assert_pairs(duplicates, 2, (const uint64_t[][2]){{FINGERS, 1}, {FINGERS + 2, 4}});

    add_take(probes, 5, SIMULATED_PLAIN, 0);
    add_take(probes, 6, SIMULATED_PLAIN, 0);
    add_take(probes, 900, SIMULATED_PLAIN, 0);
    add_take(probes, 900, SIMULATED_ROLLED, 0);
    const uint64_t new_ids[] = {FIRST_ID + 500, FIRST_ID + 6, FIRST_ID + 502, FIRST_ID + 503};
    ASSERT_OK(fpi_dedupe_new(enrolled, probes, new_ids, options, &duplicates, &error));
    assert_pairs(duplicates, 2, (const uint64_t[][2]){{500, 5}, {503, 502}});
}
END_TEST

Suite *test_suite(void) {
    return SCENE_SUITE("decisions", surprise_passes_through_the_knots_and_never_falls,
                       a_threshold_decides_but_never_identifies_a_latent,
                       a_small_print_of_no_type_is_taken_for_a_latent,
                       a_calibration_fits_fresh_strangers_and_survives_its_file,
                       duplicates_are_repeats_that_the_records_do_not_admit);
}
