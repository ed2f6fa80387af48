/* Examiners' markup, enrolled latents, and the explanation of a match. */
#include "scene.h"

#include "core/maths.h"

#include <math.h>

static fpi_match *explained(size_t place) {
    fpi_match *match;
    ASSERT_OK(fpi_results_explain(found, place, 0, &match, &error));
    ck_assert(fpi_match_get(match, FPI_MATCH_SCORE) == fpi_results_scores(found)[place]);
    return match;
}

/* The pose must lay the paired minutiae of the prints as given on one another. */
static void assert_pairs_fit(const fpi_match *match, const fpi_prints *from, size_t probe,
                             const fpi_prints *to, size_t candidate) {
    size_t count, close = 0;
    const fpi_minutia_pair *pairs = fpi_match_pairs(match, &count);
    double turn = fpi_match_get(match, FPI_MATCH_ROTATION) * FPI_PI / 180;
    double sign = (uint32_t)fpi_match_get(match, FPI_MATCH_FLAGS) & FPI_CANDIDATE_MIRRORED ? -1 : 1;
    for (size_t i = 0; i < count; i++) {
        fpi_minutia a = fpi_prints_minutiae(from, probe, NULL)[pairs[i].probe];
        fpi_minutia b = fpi_prints_minutiae(to, candidate, NULL)[pairs[i].candidate];
        double x =
            sign * a.x * cos(turn) + a.y * sin(turn) + fpi_match_get(match, FPI_MATCH_SHIFT_X);
        double y =
            a.y * cos(turn) - sign * a.x * sin(turn) + fpi_match_get(match, FPI_MATCH_SHIFT_Y);
        close += hypot(x - b.x, y - b.y) < 25;
    }
    ck_assert_uint_ge(count, 8);
    ck_assert_uint_ge(close * 10, count * 9);
}

static void assert_first_is_explained(size_t probe, uint64_t mate, bool mirrored) {
    ASSERT_OK(search_probe(probe));
    ck_assert_uint_eq(found_at(0), mate);
    ck_assert_int_eq(!!(fpi_results_flags(found)[0] & FPI_CANDIDATE_MIRRORED), mirrored);
    fpi_match *match = explained(0);
    assert_pairs_fit(match, probes, probe, gallery, mate);
    fpi_match_release(match);
}

static void assert_not_found(size_t probe) {
    ASSERT_OK(search_probe(probe));
    ck_assert_double_gt(fpi_results_rates(found)[0], 0.001);
}

START_TEST(a_stated_tilt_is_undone_and_limits_the_rotation) {
    enrolled = index_of(context, (layout){0}, gallery);
    size_t probe = add_take(probes, 3, SIMULATED_LATENT, 130);
    set_attribute(probes, probe, FPI_ATTRIBUTE_TILT, 130);
    set_attribute(probes, probe, FPI_ATTRIBUTE_TILT_UNCERTAINTY, 15);
    assert_first_is_explained(probe, 3, false);
    set_attribute(probes, probe, FPI_ATTRIBUTE_TILT, 230);
    assert_not_found(probe);
    set_attribute(probes, probe, FPI_ATTRIBUTE_TILT_UNCERTAINTY, 180);
    assert_first_is_explained(probe, 3, false);
}
END_TEST

START_TEST(a_mirrored_latent_is_found_if_it_may_be_so) {
    enrolled = index_of(context, (layout){0}, gallery);
    size_t probe = add_mirrored_take(probes, 3, SIMULATED_LATENT, 70);
    set_attribute(probes, probe, FPI_ATTRIBUTE_TILT, 70);
    set_attribute(probes, probe, FPI_ATTRIBUTE_TILT_UNCERTAINTY, 15);
    assert_not_found(probe);
    for (uint64_t how = FPI_MIRRORED_YES; how <= FPI_MIRRORED_POSSIBLY; how++) {
        set_attribute(probes, probe, FPI_ATTRIBUTE_MIRRORING, how);
        assert_first_is_explained(probe, 3, true);
    }
    probe = add_take(probes, 3, SIMULATED_LATENT, 0);
    set_attribute(probes, probe, FPI_ATTRIBUTE_MIRRORING, FPI_MIRRORED_POSSIBLY);
    assert_first_is_explained(probe, 3, false);
    for (size_t place = 1; place < 5; place++)
        ck_assert_uint_ne(found_at(place), 3);
}
END_TEST

START_TEST(a_region_and_possible_fingers_narrow_the_search) {
    set_attribute(gallery, 3, FPI_ATTRIBUTE_FINGER, 2);
    enrolled = index_of(context, (layout){0}, gallery);
    simulated_print two, far;
    simulate_print(4, 1, SIMULATED_PLAIN, &two);
    simulate_print(3, 1, SIMULATED_LATENT, &far);
    simulate_move(&far, 0, 3000, 0);
    memcpy(two.minutiae + two.count, far.minutiae, far.count * sizeof *far.minutiae);
    two.count += far.count;
    two.impression = FPI_IMPRESSION_LATENT;
    append_simulated(probes, &two);
    const fpi_vertex region[] = {{2500, -500}, {5000, 500}, {2500, 2000}};
    ASSERT_OK(fpi_prints_set_region(probes, region, 3, &error));
    set_attribute(probes, 0, FPI_ATTRIBUTE_POSSIBLE_FINGERS, 1 << 2 | 1 << 7);
    assert_first_is_explained(0, 3, false);
    set_attribute(probes, 0, FPI_ATTRIBUTE_POSSIBLE_FINGERS, 1 << 7);
    assert_not_found(0);
    ASSERT_OK(fpi_prints_set_region(probes, (fpi_vertex[]){{0, 0}, {9, 0}, {0, 9}}, 3, &error));
    ASSERT_FAILS(search_probe(0), FPI_ERROR_UNSEARCHABLE, "region");
}
END_TEST

START_TEST(a_rolled_print_finds_unsolved_latents_with_the_forward_score) {
    for (uint64_t finger = 1000; finger < 1300; finger++)
        add_take(gallery, finger, SIMULATED_LATENT, (float)finger);
    size_t mirrored = add_mirrored_take(gallery, 2000, SIMULATED_LATENT, 200);
    set_attribute(gallery, mirrored, FPI_ATTRIBUTE_MIRRORING, FPI_MIRRORED_POSSIBLY);
    enrolled = index_of(context, (layout){.backend = _i ? "mcc-cluster" : NULL}, gallery);
    ASSERT_OK(simulate_prints(probes, 1003, 1, 0, SIMULATED_ROLLED, &error));
    ASSERT_OK(simulate_prints(probes, 2000, 1, 0, SIMULATED_ROLLED, &error));
    assert_first_is_explained(1, mirrored, true);
    assert_first_is_explained(0, FINGERS + 3, false);
    ck_assert(fpi_results_flags(found)[0] & FPI_CANDIDATE_LATENT);
    ck_assert(_i || fpi_results_statistic(found, FPI_STATISTIC_COMPARED) < 200);
    fpi_match *forward;
    ASSERT_OK(fpi_compare(context, gallery, FINGERS + 3, probes, 0, NULL, &forward, &error));
    ck_assert(fpi_match_get(forward, FPI_MATCH_SCORE) == fpi_results_scores(found)[0]);
    fpi_match_release(forward);
}
END_TEST

START_TEST(an_enrolled_full_print_stands_as_its_markup_says) {
    size_t turned = add_take(gallery, 2000, SIMULATED_ROLLED, 100);
    set_attribute(gallery, turned, FPI_ATTRIBUTE_TILT, 100);
    set_attribute(gallery, turned, FPI_ATTRIBUTE_TILT_UNCERTAINTY, 15);
    size_t mirrored = add_mirrored_take(gallery, 2001, SIMULATED_ROLLED, 0);
    set_attribute(gallery, mirrored, FPI_ATTRIBUTE_MIRRORING, FPI_MIRRORED_YES);
    enrolled = index_of(context, (layout){0}, gallery);
    set_option(FPI_OPTION_ROTATION, 45);
    ASSERT_OK(simulate_prints(probes, 2000, 2, 0, SIMULATED_LATENT, &error));
    ASSERT_OK(fpi_prints_append_copy(probes, gallery, mirrored, &error));
    assert_first_is_explained(0, turned, false);
    assert_first_is_explained(1, mirrored, true);
    assert_first_is_explained(2, mirrored, false);
}
END_TEST

START_TEST(a_comparison_gives_the_move_that_was_made) {
    simulated_print print;
    simulate_print(5, 0, SIMULATED_ROLLED, &print);
    simulate_move(&print, -100, 30, -70);
    append_simulated(probes, &print);
    ASSERT_OK(fpi_prints_append(probes, NULL, 0, &error));
    fpi_match *match;
    ASSERT_OK(fpi_compare(context, gallery, 5, probes, 0, NULL, &match, &error));
    ck_assert_double_eq_tol(fpi_match_get(match, FPI_MATCH_ROTATION), -100, 0.1);
    assert_pairs_fit(match, gallery, 5, probes, 0);
    size_t count;
    const fpi_minutia_pair *pairs = fpi_match_pairs(match, &count);
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(pairs[i].probe, pairs[i].candidate);
    ck_assert(same_print(fpi_match_prints(match), 1, probes, 0));
    fpi_match_release(match);
    ASSERT_FAILS(fpi_compare(context, gallery, 5, probes, 1, NULL, &match, &error),
                 FPI_ERROR_UNSEARCHABLE, "the candidate");
    ASSERT_FAILS(fpi_compare(context, gallery, 5, probes, 2, NULL, &match, &error),
                 FPI_ERROR_ARGUMENT, "no print 2");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("markup");
    TCase *all = scene_case(suite);
    tcase_add_test(all, a_stated_tilt_is_undone_and_limits_the_rotation);
    tcase_add_test(all, a_mirrored_latent_is_found_if_it_may_be_so);
    tcase_add_test(all, a_region_and_possible_fingers_narrow_the_search);
    tcase_add_loop_test(all, a_rolled_print_finds_unsolved_latents_with_the_forward_score, 0, 2);
    tcase_add_test(all, an_enrolled_full_print_stands_as_its_markup_says);
    tcase_add_test(all, a_comparison_gives_the_move_that_was_made);
    return suite;
}
