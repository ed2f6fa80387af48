/* What the default profile promises about its answers. */
#include "scene.h"

#include "core/buffer.h"
#include "search/plan.h"

static const request QUICK = {FPI_EFFORT_FAST, 5, 180};

static void search_again(request how, size_t number) {
    fpi_results_release(found);
    ASSERT_OK(search_for(context, enrolled, how, probes, number, &found));
}

/* Searches for a later take of a finger, and returns the first candidate's number. */
static uint64_t first_for(request how, uint64_t finger, simulated_kind kind, float degrees) {
    search_again(how, add_take(probes, finger, kind, degrees));
    return found_at(0);
}

START_TEST(these_searches_shortlist_but_a_tiny_gallery_is_compared_whole) {
    fpi_probe probe = {.latent = 1, .rotation = 180, .effort = FPI_EFFORT_FAST};
    ck_assert(!fpi_plan_search(&probe, FPI_EFFORT_FAST, 5, 0, FINGERS, 1).compares_all);
    ck_assert(fpi_plan_search(&probe, FPI_EFFORT_FAST, 5, 0, 100, 1).compares_all);
    ck_assert_uint_ge(fpi_plan_search(&probe, FPI_EFFORT_FAST, 50000, 0, 1000000, 1).compared,
                      50000);
}
END_TEST

START_TEST(mates_come_first_at_any_rotation) {
    enrolled = index_of(context, (layout){.backend = _i ? "mcc-cluster" : NULL}, gallery);
    int misses = 0;
    for (uint64_t finger = 0; finger < 12; finger++)
        misses += first_for(QUICK, finger, finger % 3, (float)finger * 30) != finger;
    ck_assert_int_le(misses, 1); /* the fast effort loses a latent now and then */
}
END_TEST

START_TEST(a_rotation_limit_is_kept) {
    enrolled = index_of(context, (layout){0}, gallery);
    for (uint32_t effort = FPI_EFFORT_FAST; effort <= FPI_EFFORT_BALANCED; effort++) {
        ck_assert_uint_eq(first_for((request){effort, 5, 45}, 4, SIMULATED_PLAIN, 0), 4);
        double upright = fpi_results_scores(found)[0];
        first_for((request){effort, 5, 45}, 4, SIMULATED_PLAIN, 120);
        ck_assert(upright > 10 && fpi_results_scores(found)[0] < 0);
    }
}
END_TEST

START_TEST(a_finger_under_three_ids_returns_all_with_ties_to_the_lower) {
    simulated_print print;
    simulate_print(7, 0, SIMULATED_ROLLED, &print);
    append_simulated(gallery, &print);
    simulate_print(7, 2, SIMULATED_ROLLED, &print);
    append_simulated(gallery, &print);
    enrolled = index_of(context, (layout){.reversed = true}, gallery);
    first_for(QUICK, 7, SIMULATED_LATENT, 0);
    const uint64_t *ids = fpi_results_ids(found);
    size_t copy = ids[0] == FIRST_ID + FINGERS + 1;
    ck_assert_uint_eq(ids[copy], FIRST_ID + 7);
    ck_assert_uint_eq(ids[copy + 1], FIRST_ID + FINGERS);
    ck_assert_uint_eq(ids[copy ? 0 : 2], FIRST_ID + FINGERS + 1);
}
END_TEST

START_TEST(of_many_copies_the_lowest_ids_come_and_few_are_compared) {
    enum { COPIES = 300 };
    simulated_print print;
    simulate_print(1000, 0, SIMULATED_PLAIN, &print);
    for (size_t i = 0; i < COPIES; i++)
        append_simulated(gallery, &print);
    enrolled = index_of(context, (layout){.reversed = true}, gallery);
    first_for(QUICK, 1000, SIMULATED_ROLLED, 0);
    for (size_t place = 0; place < QUICK.top; place++)
        ck_assert_uint_eq(found_at(place), FINGERS + place);
    ck_assert_uint_lt(fpi_results_statistic(found, FPI_STATISTIC_COMPARED), COPIES / 2);
}
END_TEST

START_TEST(a_score_does_not_depend_on_the_effort_and_a_long_list_is_filled) {
    enrolled = index_of(context, (layout){0}, gallery);
    first_for((request){FPI_EFFORT_EXHAUSTIVE, 1000, 180}, 3, SIMULATED_LATENT, 0);
    ck_assert_uint_eq(fpi_results_count(found), FINGERS);
    double scores[FINGERS];
    for (size_t i = 0; i < FINGERS; i++)
        scores[fpi_results_ids(found)[i] - FIRST_ID] = fpi_results_scores(found)[i];
    search_again((request){FPI_EFFORT_FAST, 60, 180}, 0);
    ck_assert_uint_eq(fpi_results_count(found), 60);
    for (size_t i = 0; i < 60; i++)
        ck_assert(fpi_results_scores(found)[i] == scores[fpi_results_ids(found)[i] - FIRST_ID]);
}
END_TEST

static void assert_same_answers(const char *simd, uint32_t threads, layout how,
                                fpi_results *const expected[2]) {
    fpi_context *other = context_at(simd, threads);
    fpi_index *index = index_of(other, how, gallery);
    for (size_t number = 0; number < 2; number++) {
        fpi_results *results;
        ASSERT_OK(
            search_for(other, index, (request){FPI_EFFORT_FAST, 12, 45}, probes, number, &results));
        ASSERT_SAME_RESULTS(results, expected[number]);
        fpi_results_release(results);
    }
    fpi_index_release(index);
    fpi_context_release(other);
}

START_TEST(batches_levels_threads_and_layouts_give_one_answer) {
    enrolled = index_of(context, (layout){0}, gallery);
    ASSERT_OK(simulate_prints(probes, 1, 1, 1, SIMULATED_LATENT, &error));
    ASSERT_OK(simulate_prints(probes, 2, 1, 1, SIMULATED_PLAIN, &error));
    ASSERT_OK(fpi_prints_append(probes, NULL, 0, &error));
    ASSERT_OK(simulate_prints(probes, 3, 5, 1, SIMULATED_LATENT, &error));
    fpi_results *batch[8];
    set_option(FPI_OPTION_TOP, 12);
    set_option(FPI_OPTION_ROTATION, 45);
    ASSERT_OK(fpi_search_batch(enrolled, probes, options, batch, &error));
    ck_assert_ptr_nonnull(strstr(fpi_results_reason(batch[2]), "fewer than 3"));
    ck_assert_int_eq(fpi_results_status(batch[2]), FPI_ERROR_UNSEARCHABLE);
    ck_assert_uint_eq(fpi_results_ids(batch[7])[0], FIRST_ID + 7);

    for (const char *const *simd = simd_levels(); *simd; simd++)
        assert_same_answers(*simd, 1, (layout){0}, batch);
    assert_same_answers(NULL, 3, (layout){.segment_prints = 70, .reversed = true}, batch);
    for (size_t i = 0; i < FPI_LENGTH(batch); i++)
        fpi_results_release(batch[i]);
}
END_TEST

START_TEST(one_query_serves_indexes_of_different_backends) {
    fpi_query *query;
    ASSERT_OK(simulate_prints(probes, 5, 1, 1, SIMULATED_LATENT, &error));
    ASSERT_OK(fpi_query_create(context, options, &query, &error));
    enrolled = index_of(context, (layout){0}, gallery);
    ASSERT_FAILS(fpi_search(enrolled, query, &found, &error), FPI_ERROR_ARGUMENT, "no print");
    ASSERT_OK(fpi_query_set_print(query, probes, 0, &error));
    ASSERT_OK(fpi_search(enrolled, query, &found, &error));
    ASSERT_OK(enrol(context, (layout){.backend = "mcc-cluster"}, gallery, scratch_path("index")));
    fpi_results *other;
    ASSERT_OK(fpi_search(enrolled, query, &other, &error));
    ck_assert_uint_eq(fpi_results_ids(other)[0], FIRST_ID + 5);
    ck_assert(fpi_results_scores(other)[0] == fpi_results_scores(found)[0]);
    fpi_results_release(other);
    fpi_query_release(query);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("answers");
    TCase *all = scene_case(suite);
    tcase_add_test(all, these_searches_shortlist_but_a_tiny_gallery_is_compared_whole);
    tcase_add_loop_test(all, mates_come_first_at_any_rotation, 0, 2);
    tcase_add_test(all, a_rotation_limit_is_kept);
    tcase_add_test(all, a_finger_under_three_ids_returns_all_with_ties_to_the_lower);
    tcase_add_test(all, of_many_copies_the_lowest_ids_come_and_few_are_compared);
    tcase_add_test(all, a_score_does_not_depend_on_the_effort_and_a_long_list_is_filled);
    tcase_add_test(all, batches_levels_threads_and_layouts_give_one_answer);
    tcase_add_test(all, one_query_serves_indexes_of_different_backends);
    return suite;
}
