/* Search by subject. Print n is finger n % 4 + 1 of subject n / 4, but the last eight have neither.
 */
#include "scene.h"

static void enrol_subjects(const char *backend) {
    for (size_t n = 0; n < FINGERS - 8; n++) {
        set_attribute(gallery, n, FPI_ATTRIBUTE_SUBJECT, n / 4);
        set_attribute(gallery, n, FPI_ATTRIBUTE_FINGER, n % 4 + 1);
    }
    enrolled = index_of(context, (layout){.backend = backend, .segment_prints = 70}, gallery);
}

static void add_finger(uint64_t number, simulated_kind kind, uint64_t finger) {
    set_attribute(probes, add_take(probes, number, kind, 0), FPI_ATTRIBUTE_FINGER, finger);
}

static double best_score(void) {
    fpi_results_release(found);
    ASSERT_OK(fpi_search_subject(enrolled, probes, options, &found, &error));
    return fpi_results_scores(found)[0];
}

static uint64_t partner_of(size_t probe) {
    fpi_match *match;
    ASSERT_OK(fpi_results_explain(found, 0, probe, &match, &error));
    uint64_t id = fpi_prints_get(fpi_match_prints(match), 1, FPI_ATTRIBUTE_ID);
    fpi_match_release(match);
    return id - FIRST_ID;
}

START_TEST(evidence_adds_up_and_each_subject_comes_once) {
    enrol_subjects(_i ? "mcc-cluster" : NULL);
    ASSERT_OK(fpi_options_set_real(options, FPI_OPTION_THRESHOLD, 0.001, &error));
    add_finger(68, SIMULATED_PLAIN, 1);
    double one = best_score(), rate = fpi_results_rates(found)[0];
    ck_assert_uint_eq(fpi_results_decision(found), FPI_DECISION_HIT);
    ASSERT_OK(fpi_prints_append(probes, NULL, 0, &error));
    add_finger(71, SIMULATED_LATENT, 0);
    ck_assert(best_score() > one + 3 && fpi_results_rates(found)[0] < rate);
    ck_assert_uint_eq(fpi_results_decision(found), FPI_DECISION_EXAMINE);
    const uint64_t *subjects = fpi_results_subjects(found);
    ck_assert(subjects[0] == 17 && partner_of(0) == 68 && partner_of(2) == 71);
    ck_assert_uint_eq(fpi_results_count(found), 5);
    for (size_t place = 1; place < 5; place++)
        ck_assert(subjects[place] != 17 && fpi_results_rates(found)[place] > 0.001);
    fpi_match *match;
    ASSERT_FAILS(fpi_results_explain(found, 0, 1, &match, &error), FPI_ERROR_NOT_FOUND, "probe 1");
}
END_TEST

START_TEST(swapped_fingers_count_for_less_unless_labels_are_trusted) {
    enrol_subjects(NULL);
    add_finger(8, SIMULATED_PLAIN, 1);
    add_finger(9, SIMULATED_PLAIN, 2);
    double labelled = best_score();
    set_attribute(probes, 0, FPI_ATTRIBUTE_FINGER, 2);
    set_attribute(probes, 1, FPI_ATTRIBUTE_FINGER, 1);
    ck_assert(best_score() < labelled && found_at(0) / 4 == 2 && partner_of(0) == 8);
    ck_assert_double_lt(fpi_results_rates(found)[0], 1e-6);
    set_option(FPI_OPTION_TRUST_FINGERS, 1);
    best_score();
    ck_assert_double_gt(fpi_results_rates(found)[0], 0.001);
}
END_TEST

START_TEST(one_finger_given_twice_is_no_surer_than_once) {
    enrol_subjects(NULL);
    add_finger(3, SIMULATED_LATENT, 0);
    best_score();
    double once = fpi_results_rates(found)[0];
    add_finger(3, SIMULATED_LATENT, 0);
    best_score();
    ck_assert(found_at(0) == 3 && fpi_results_rates(found)[0] >= once);
}
END_TEST

START_TEST(prints_without_a_subject_stand_alone_and_filters_hold) {
    enrol_subjects(NULL);
    add_finger(FINGERS - 1, SIMULATED_PLAIN, 0);
    add_finger(FINGERS - 2, SIMULATED_PLAIN, 0);
    best_score();
    ck_assert_uint_eq(found_at(0) + found_at(1), 2 * FINGERS - 3);
    ck_assert_uint_eq(fpi_results_subjects(found)[0], (uint64_t)FPI_SUBJECT_NONE);

    fpi_prints_clear(probes);
    add_finger(0, SIMULATED_PLAIN, 0);
    add_finger(1, SIMULATED_PLAIN, 0);
    set_option(FPI_OPTION_FINGERS, 1 << 2);
    best_score();
    ck_assert(found_at(0) == 1 && partner_of(0) == 1);
}
END_TEST

START_TEST(what_cannot_be_searched_is_refused) {
    enrol_subjects(NULL);
    ASSERT_FAILS(fpi_search_subject(enrolled, probes, NULL, &found, &error), FPI_ERROR_ARGUMENT,
                 "1 to 32");
    ASSERT_OK(fpi_prints_append(probes, NULL, 0, &error));
    ASSERT_FAILS(fpi_search_subject(enrolled, probes, NULL, &found, &error), FPI_ERROR_UNSEARCHABLE,
                 "fewer than 3");
    ASSERT_FAILS(fpi_search_subject(enrolled, gallery, NULL, &found, &error), FPI_ERROR_LIMIT,
                 "160");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("subjects");
    TCase *all = scene_case(suite);
    tcase_add_loop_test(all, evidence_adds_up_and_each_subject_comes_once, 0, 2);
    tcase_add_test(all, swapped_fingers_count_for_less_unless_labels_are_trusted);
    tcase_add_test(all, one_finger_given_twice_is_no_surer_than_once);
    tcase_add_test(all, prints_without_a_subject_stand_alone_and_filters_hold);
    tcase_add_test(all, what_cannot_be_searched_is_refused);
    return suite;
}
