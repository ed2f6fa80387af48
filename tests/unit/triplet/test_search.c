/* Scores: against the reference, and unchanged by whatever should not matter. */
#include "core/error.h"
#include "reference.h"

#include "print/geometry.h"

#include <string.h>

enum { FEW = 16, MANY = FPI_BLOCK_PRINTS + 200 };

static test_probe probe_of(fpi_print_view print) {
    return (test_probe){.print = print, .rotation = 180};
}

/* Every fourth print has no ridge counts, and every third no core. */
static fpi_print_view with_details(fpi_print_view print, uint32_t number) {
    static const int percents[] = {100, 0, 50, 20};
    add_ridge_counts(&print, percents[number % 4], 25);
    fpi_point middle = fpi_print_middle(&print);
    if (number % 3)
        add_core(&print, middle.x, middle.y, 90);
    return print;
}

static void assert_scores_follow_reference(const fpi_setting *settings, uint32_t setting_count) {
    fpi_print_view *prints = simulated_views(FEW, 0, SIMULATED_PLAIN);
    prints[FEW - 1] = lattice_view(4, 4);
    for (uint32_t i = 0; i < FEW; i++)
        prints[i] = with_details(prints[i], i);
    test_rig rig;
    rig_start(&rig, context_at(NULL, 1));
    ASSERT_OK(rig_train(&rig, settings, setting_count, prints, FEW));
    ASSERT_OK(rig_add_segment(&rig, prints, FEW));
    reference_print enrolled[FEW];
    for (int i = 0; i < FEW; i++)
        enrolled[i] = reference_extract(rig.model, prints[i], false);
    int merges = 0, scored = 0;
    for (uint32_t q = 0; q < FEW; q++) {
        fpi_print_view print = simulated_view(q, 1, q % 4 ? SIMULATED_PLAIN : SIMULATED_LATENT);
        test_probe probe = {with_details(q == FEW - 1 ? lattice_view(5, 3) : print, q / 2),
                            .latent = q % 2, .rotation = q % 5 ? 180 : 15};
        reference_print query = reference_extract(rig.model, probe.print, true);
        double scores[FEW];
        ASSERT_OK(rig_search(&rig, probe, scores));
        for (int i = 0; i < FEW; i++) {
            ck_assert_double_eq(scores[i],
                                reference_score(rig.model, &query, &enrolled[i], probe, &merges));
            scored += scores[i] > 0;
        }
    }
    ck_assert_int_gt(scored, FEW * FEW / 3);
    ck_assert_int_gt(merges, 2);
    rig_stop(&rig);
}

START_TEST(scores_follow_the_reference) {
    assert_scores_follow_reference(NULL, 0);
}
END_TEST

START_TEST(scores_follow_the_reference_with_wide_settings) {
    fpi_setting wide[] = {{"order-slack", "20"},
                          {"ridge-slack", "1"},
                          {"length-limit", "150"},
                          {"angle-limit", "170"}};
    assert_scores_follow_reference(wide, FPI_LENGTH(wide));
}
END_TEST

static double score_of(fpi_print_view enrolled, fpi_print_view query, uint32_t latent) {
    test_rig rig;
    double score;
    rig_enrol(&rig, context_at(NULL, 1), &enrolled, 1);
    ASSERT_OK(rig_search(&rig, (test_probe){query, .latent = latent, .rotation = 180}, &score));
    rig_stop(&rig);
    return score;
}

START_TEST(a_lone_triangle_scores_two_edges_times_three_vertices) {
    fpi_print_view print = random_view(4, 3, 200);
    ck_assert_double_eq(score_of(print, print, 0), 6);
}
END_TEST

START_TEST(ridge_counts_filter_where_both_prints_know_them_and_never_for_latents) {
    fpi_print_view bare = random_view(1, 25, 250), full = bare, half = bare, wrong = bare;
    fpi_print_view half_wrong = bare;
    add_ridge_counts(&full, 100, 9);
    add_ridge_counts(&half, 50, 9);
    add_ridge_counts(&wrong, 100, 4);
    add_ridge_counts(&half_wrong, 50, 4);
    double whole = score_of(bare, bare, 0);
    ck_assert_double_gt(whole, 1);
    ck_assert_double_eq(score_of(full, full, 0), whole);
    ck_assert_double_eq(score_of(full, half, 0), whole);
    ck_assert_double_eq(score_of(bare, wrong, 0), whole);
    ck_assert_double_eq(score_of(wrong, bare, 0), whole);
    ck_assert_double_eq(score_of(full, wrong, 0), 0);
    ck_assert_double_gt(score_of(full, half_wrong, 0), 0);
    ck_assert_double_lt(score_of(full, half_wrong, 0), whole);
    ck_assert_double_eq(score_of(full, wrong, 1), whole);
}
END_TEST

START_TEST(a_single_directed_core_filters_and_never_for_latents) {
    fpi_print_view bare = random_view(2, 25, 250), up = bare, down = bare;
    add_core(&up, 10, 20, 90);
    add_core(&down, 10, 20, 270);
    double whole = score_of(bare, bare, 0);
    ck_assert_double_eq(score_of(up, moved_view(up, 1, 40, 50), 0), whole);
    ck_assert_double_eq(score_of(up, bare, 0), whole);
    ck_assert_double_eq(score_of(up, down, 0), 0);
    ck_assert_double_eq(score_of(up, down, 1), whole);
    fpi_point cores[2] = {*down.cores, *down.cores};
    down.cores = cores;
    down.core_count = 2;
    ck_assert_double_eq(score_of(up, down, 0), whole);
    down.core_count = 1;
    cores[0].type = 0;
    ck_assert_double_eq(score_of(up, down, 0), whole);
}
END_TEST

START_TEST(quarter_turns_and_shifts_change_no_score) {
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 1), simulated_views(FEW, 0, SIMULATED_ROLLED), FEW);
    for (int finger = 0; finger < 6; finger++) {
        fpi_print_view print = simulated_view((uint64_t)finger, 1, SIMULATED_PLAIN);
        double upright[FEW], moved[FEW];
        ASSERT_OK(rig_search(&rig, probe_of(print), upright));
        ASSERT_OK(rig_search(&rig, probe_of(moved_view(print, finger % 4, -5000, 321)), moved));
        ck_assert_double_gt(upright[finger], 0);
        for (int i = 0; i < FEW; i++)
            ck_assert_double_eq(upright[i], moved[i]);
    }
    rig_stop(&rig);
}
END_TEST

static fpi_print_view turned_view(fpi_print_view print, int degrees) {
    fpi_point *points = test_memory(print.minutia_count * sizeof *points);
    double sine = sin(degrees * FPI_PI / 180), cosine = cos(degrees * FPI_PI / 180);
    for (uint32_t i = 0; i < print.minutia_count; i++) {
        fpi_point p = print.minutiae[i];
        points[i] = (fpi_point){.x = (int16_t)lround(p.x * cosine + p.y * sine),
                                .y = (int16_t)lround(p.y * cosine - p.x * sine),
                                .angle = (uint16_t)(p.angle + FPI_DEGREES(degrees))};
    }
    print.minutiae = points;
    return print;
}

START_TEST(any_turn_is_found_within_the_limit_and_none_beyond) {
    fpi_print_view print = simulated_view(3, 0, SIMULATED_PLAIN);
    double whole = score_of(print, print, 0), score;
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 1), &print, 1);
    for (int degrees = -175; degrees <= 180; degrees += 25) {
        test_probe probe = {turned_view(print, degrees), .rotation = (uint32_t)abs(degrees)};
        ASSERT_OK(rig_search(&rig, probe, &score));
        ck_assert_double_gt(score, 0.8 * whole);
        if (abs(degrees) > 20) {
            probe.rotation -= 20;
            ASSERT_OK(rig_search(&rig, probe, &score));
            ck_assert_double_lt(score, 0.05 * whole);
        }
    }
    rig_stop(&rig);
}
END_TEST

/* Small prints, so that several blocks are quick to build. Every seventh has no minutiae. */
static fpi_print_view *many_prints(void) {
    fpi_print_view *prints = test_memory(MANY * sizeof *prints);
    for (uint32_t i = 0; i < MANY; i++)
        prints[i] = random_view(i % 1000, i % 7 == 6 ? 0 : 14, 100);
    return prints;
}

static void search_many(const char *simd, uint32_t threads, const uint32_t *sizes, double *scores) {
    fpi_print_view *prints = many_prints();
    test_rig rig;
    rig_start(&rig, context_at(simd, threads));
    ASSERT_OK(rig_train(&rig, NULL, 0, prints, 100));
    for (; *sizes; prints += *sizes++)
        ASSERT_OK(rig_add_segment(&rig, prints, *sizes));
    ASSERT_OK(rig_search(&rig, probe_of(random_view(100, 150, 300)), scores));
    rig_stop(&rig);
}

START_TEST(levels_threads_and_segments_change_no_score) {
    static const uint32_t whole[] = {MANY, 0};
    static const uint32_t pieces[] = {1, 5, 1, FPI_BLOCK_PRINTS, MANY - FPI_BLOCK_PRINTS - 7, 0};
    static double expected[MANY], scores[MANY];
    search_many("portable", 1, whole, expected);
    int scored = 0;
    for (int i = 0; i < MANY; i++)
        scored += expected[i] > 0;
    ck_assert_int_gt(scored, MANY / 4);
    uint32_t threads = 2;
    for (const char *const *level = simd_levels(); *level; level++) {
        search_many(*level, threads, threads % 2 ? whole : pieces, scores);
        ck_assert_mem_eq(scores, expected, sizeof scores);
        threads++;
    }
}
END_TEST

START_TEST(a_short_list_holds_the_best_eligible_prints_and_their_ties) {
    static double all[MANY], some[MANY];
    uint64_t eligible[MANY / 64 + 1], seed = 1;
    for (size_t i = 0; i < FPI_LENGTH(eligible); i++)
        eligible[i] = fpi_random(&seed) | 0x00ff00ff00ff00ffU;
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 2), many_prints(), MANY);
    test_probe probe = probe_of(random_view(100, 150, 300));
    ASSERT_OK(rig_search(&rig, probe, all));
    rig.gallery.eligible = eligible;
    for (int i = 0; i < MANY; i++)
        all[i] *= (double)(eligible[i / 64] >> i % 64 & 1);
    for (probe.wanted = 1; probe.wanted < 60; probe.wanted += 7) {
        ASSERT_OK(rig_search(&rig, probe, some));
        uint32_t returned = 0;
        for (int i = 0; i < MANY; i++) {
            uint32_t better = 0;
            for (int j = 0; j < MANY && better < probe.wanted; j++)
                better += all[j] > all[i];
            if (some[i] != all[i] && (some[i] != 0 || better < probe.wanted))
                ck_abort_msg("slot %d has %g, not %g", i, some[i], all[i]);
            returned += some[i] > 0;
        }
        ck_assert_uint_le(returned, 4 * probe.wanted + 2);
    }
    rig_stop(&rig);
}
END_TEST

static fpi_status stop_at_the_second_block(const fpi_host *host, fpi_error *cause) {
    static int checks;
    (void)host;
    return ++checks == 2 ? fpi_fail(cause, FPI_ERROR_DEADLINE, "time is up") : FPI_OK;
}

START_TEST(a_search_stops_between_blocks_and_skips_those_that_are_filtered_out) {
    static double all[MANY], some[MANY];
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 1), many_prints(), MANY);
    test_probe probe = probe_of(many_prints()[MANY - 1]);
    ASSERT_OK(rig_search(&rig, probe, all));
    rig.hosting.host.check_stop = stop_at_the_second_block;
    ASSERT_FAILS(rig_search(&rig, probe, some), FPI_ERROR_DEADLINE, "time is up");
    uint64_t last_only[MANY / 64 + 1] = {[(MANY - 1) / 64] = 1ULL << (MANY - 1) % 64};
    rig.gallery.eligible = last_only;
    memset(rig.buffers[0][FPI_BLOCKS_SECTION].data, 0xff, FPI_KEY_GROUPS * sizeof(fpi_key_group));
    ASSERT_OK(rig_search(&rig, probe, some));
    ck_assert(some[MANY - 1] == all[MANY - 1] && some[MANY - 1] > 0);
    rig_stop(&rig);
}
END_TEST

START_TEST(the_largest_prints_find_themselves) {
    fpi_print_view prints[] = {random_view(1, FPI_MAX_MINUTIAE, 900), lattice_view(50, 40),
                               random_view(2, FPI_MAX_MINUTIAE, FPI_MAX_COORDINATE)};
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 1), prints, 3);
    for (int i = 0; i < 3; i++) {
        double scores[3];
        ASSERT_OK(rig_search(&rig, probe_of(prints[i]), scores));
        ck_assert_double_gt(scores[i], FPI_MAX(scores[(i + 1) % 3], scores[(i + 2) % 3]));
    }
    rig_stop(&rig);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("triplet search", scores_follow_the_reference,
                    scores_follow_the_reference_with_wide_settings,
                    a_lone_triangle_scores_two_edges_times_three_vertices,
                    ridge_counts_filter_where_both_prints_know_them_and_never_for_latents,
                    a_single_directed_core_filters_and_never_for_latents,
                    quarter_turns_and_shifts_change_no_score,
                    any_turn_is_found_within_the_limit_and_none_beyond,
                    levels_threads_and_segments_change_no_score,
                    a_short_list_holds_the_best_eligible_prints_and_their_ties,
                    a_search_stops_between_blocks_and_skips_those_that_are_filtered_out,
                    the_largest_prints_find_themselves);
}
