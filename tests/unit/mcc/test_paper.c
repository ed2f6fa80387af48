#include "reference.h"
#include "rig.h"

enum { FINGERS = 20, PRINTS = FINGERS + 2 };

static size_t encode(const rig *self, fpi_print_view print, uint32_t number,
                     fpi_mcc_record *records) {
    static fpi_scene scene;
    return self->model->profile->encode(self->model, FPI_SIMD_PORTABLE, &print, number, &scene,
                                        records);
}

/* The last two prints repeat print 1, and so tie with it in every list. */
static fpi_prints *gallery_with_copies(void) {
    fpi_prints *prints = simulated(FINGERS, 0, SIMULATED_PLAIN);
    for (int copy = 0; copy < 2; copy++)
        ASSERT_OK(simulate_prints(prints, 1, 1, 0, SIMULATED_PLAIN, &error));
    return prints;
}

static void compare_with_reference(recipe how, uint32_t rotation, reference_search search) {
    static fpi_mcc_record stored[PRINTS * SIMULATED_MOST_MINUTIAE], asked[SIMULATED_MOST_MINUTIAE];
    fpi_prints *prints = gallery_with_copies(), *queries = simulated(2, 1, SIMULATED_PLAIN);
    rig self;
    rig_start(&self, how, prints);
    self.probe.rotation = rotation;
    for (uint32_t i = 0; i < PRINTS; i++)
        search.gallery_count +=
            encode(&self, fpi_prints_view(prints, i), i, stored + search.gallery_count);
    search.query_count = encode(&self, fpi_prints_view(queries, 1), 0, asked);
    ck_assert_uint_gt(search.query_count, 32);
    search.clusters = self.model->clusters;
    search.gallery = stored;
    search.query = asked;
    search.print_count = PRINTS;
    double expected[PRINTS];
    reference_scores(&search, expected);
    fpi_hit hits[MOST_PRINTS];
    ASSERT_OK(rig_search(&self, fpi_prints_view(queries, 1), hits));
    /* Similarities within 2^-16 tie, which now and then moves a print by half a rank. */
    for (size_t i = 0; i < PRINTS; i++)
        ck_assert_double_eq_tol(hits[i].score, expected[i], 1.01);
    ck_assert(hits[1].score > 0 && hits[1].score == hits[FINGERS].score &&
              hits[1].score == hits[FINGERS + 1].score);
    rig_stop(&self);
    fpi_prints_release(prints);
    fpi_prints_release(queries);
}

START_TEST(scores_equal_the_reference) {
    compare_with_reference(
        (recipe){"paper", .settings = {{"clusters", "16"}}, .segment_prints = 9}, 180,
        (reference_search){.least_valid = 0.3, .most_degrees = 30, .masks = true});
}
END_TEST

START_TEST(the_other_readings_equal_the_reference) {
    compare_with_reference(
        (recipe){"paper", .settings = {{"clusters", "12"}, {"masks", "off"}, {"direction", "180"}}},
        180, (reference_search){.least_valid = 0.3, .most_degrees = 180});
    compare_with_reference(
        (recipe){"paper",
                 .settings = {{"clusters", "12"}, {"preset", "icarcv"}, {"unmatchable", "listed"}}},
        5,
        (reference_search){
            .least_valid = 0.2, .most_degrees = 20, .masks = true, .lists_unmatchable = true});
}
END_TEST

START_TEST(without_a_direction_limit_turns_and_shifts_change_nothing) {
    fpi_prints *prints = simulated(FINGERS, 0, SIMULATED_PLAIN);
    rig self;
    rig_start(&self, (recipe){"paper", .settings = {{"direction", "180"}, {"clusters", "20"}}},
              prints);
    fpi_hit upright[MOST_PRINTS], turned[MOST_PRINTS];
    ASSERT_OK(rig_search(&self, fpi_prints_view(prints, 3), upright));
    for (int turns = 0; turns < 4; turns++) {
        ASSERT_OK(rig_search(&self, moved(fpi_prints_view(prints, 3), turns, 9000, -777), turned));
        ck_assert_mem_eq(upright, turned, sizeof upright);
    }
    simulated_print print;
    simulate_print(3, 0, SIMULATED_PLAIN, &print);
    simulate_move(&print, 137, 20, -5);
    ASSERT_OK(fpi_prints_append(prints, print.minutiae, print.count, &error));
    ASSERT_OK(rig_search(&self, fpi_prints_view(prints, FINGERS), turned));
    ck_assert_double_gt(turned[3].score, 0.9 * upright[3].score);
    rig_stop(&self);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(the_quality_setting_can_leave_nothing_to_search) {
    fpi_prints *prints = simulated(2, 0, SIMULATED_PLAIN);
    rig self;
    rig_start(&self, (recipe){"paper", .settings = {{"quality", "50"}}}, prints);
    fpi_point points[] = {
        {0, 0, 0, 49, 0}, {90, 0, 0, 49, 0}, {0, 90, 0, 49, 0}, {30, 30, 0, 49, 0}};
    fpi_print_view print = {points, .minutia_count = 4};
    fpi_hit hits[MOST_PRINTS];
    ASSERT_FAILS(rig_search(&self, print, hits), FPI_ERROR_UNSEARCHABLE, "valid cylinder");
    for (size_t i = 0; i < 4; i++)
        points[i].quality = 50;
    ASSERT_OK(rig_search(&self, print, hits));
    rig_stop(&self);
    fpi_prints_release(prints);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("paper", scores_equal_the_reference, the_other_readings_equal_the_reference,
                    without_a_direction_limit_turns_and_shifts_change_nothing,
                    the_quality_setting_can_leave_nothing_to_search);
}
