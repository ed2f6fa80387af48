#include "handles.h"

#include "match/verifier.h"
#include "print/prints.h"

static fpi_verifier verifier;
static fpi_verifier_scratch scratch;

typedef struct print {
    fpi_point points[SIMULATED_MOST_MINUTIAE];
    fpi_print_view view;
} print;

static void simulate(print *made, uint64_t finger, uint32_t take, simulated_kind kind) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(simulate_prints(prints, finger, 1, take, kind, &error));
    made->view = fpi_prints_view(prints, 0);
    made->view.minutiae =
        memcpy(made->points, made->view.minutiae, made->view.minutia_count * sizeof(fpi_point));
    fpi_prints_release(prints);
}

static float compare(const print *query, const print *other, uint32_t level) {
    fpi_probe probe = {.latent = fpi_impression_is_latent(query->view.impression),
                       .rotation = 180,
                       .print = &query->view};
    fpi_verifier_prepare(&verifier, &probe, level, &scratch);
    return fpi_verifier_compare(&verifier, &other->view, &scratch);
}

START_TEST(mates_outscore_strangers) {
    print query, mate, stranger;
    float least_mate = INFINITY, best_stranger = -INFINITY;
    for (uint64_t finger = 0; finger < 30; finger++) {
        simulate(&query, finger, 1, finger % 2 ? SIMULATED_PLAIN : SIMULATED_ROLLED);
        simulate(&mate, finger, 0, SIMULATED_ROLLED);
        simulate(&stranger, finger + 100, 0, SIMULATED_ROLLED);
        least_mate = fminf(least_mate, compare(&query, &mate, fpi_simd_detect()));
        best_stranger = fmaxf(best_stranger, compare(&query, &stranger, fpi_simd_detect()));
    }
    ck_assert_float_gt(least_mate, 0);
    ck_assert_float_lt(best_stranger, 0);
}
END_TEST

START_TEST(shift_order_and_the_scale_of_quality_change_nothing) {
    print query, mate, changed;
    for (uint64_t finger = 0; finger < 6; finger++) {
        simulate(&query, finger, 1, finger % 3);
        simulate(&mate, finger, 0, SIMULATED_ROLLED);
        simulate(&changed, finger, 0, SIMULATED_ROLLED);
        for (uint32_t i = 0, count = mate.view.minutia_count; i < count; i++) {
            mate.points[i].quality = (uint8_t)((mate.points[i].quality + 1) / 2);
            fpi_point *point = &changed.points[count - 1 - i];
            *point = mate.points[i];
            point->x = (int16_t)(point->x - 5000);
            point->y = (int16_t)(point->y + 333);
            point->quality *= 2;
        }
        ck_assert(compare(&query, &mate, fpi_simd_detect()) ==
                  compare(&query, &changed, fpi_simd_detect()));
    }
}
END_TEST

START_TEST(turning_the_query_costs_a_mate_little) {
    print query, mate;
    for (uint64_t finger = 0; finger < 6; finger++) {
        simulate(&query, finger, 1, SIMULATED_LATENT);
        simulate(&mate, finger, 0, SIMULATED_ROLLED);
        float upright = compare(&query, &mate, fpi_simd_detect());
        for (int quarter = 1; quarter < 4; quarter++) {
            for (fpi_point *point = query.points; point < query.points + query.view.minutia_count;
                 point++)
                *point =
                    (fpi_point){point->y, (int16_t)-point->x,
                                (uint16_t)(point->angle + FPI_QUARTER_TURN), point->quality, 0};
            ck_assert_float_eq_tol(compare(&query, &mate, fpi_simd_detect()), upright - 1, 1.5);
        }
    }
}
END_TEST

/* Of the last comparison. */
static fpi_hit first_pair_as_hit(void) {
    fpi_pair pair = scratch.grove.growths[0].pairs[0];
    return (fpi_hit){.query_x = (int16_t)(verifier.marks.x[pair.query] / FPI_MARK_UNIT),
                     .query_y = (int16_t)(verifier.marks.y[pair.query] / FPI_MARK_UNIT),
                     .print_x = (int16_t)(scratch.marks.x[pair.print] / FPI_MARK_UNIT),
                     .print_y = (int16_t)(scratch.marks.y[pair.print] / FPI_MARK_UNIT),
                     .rotation = scratch.grove.growths[0].rotation};
}

/* The scores of all three checks, under the pose that the full comparison found, moved by `miss`.
 */
static void run_checks(const print *query, const print *other, uint32_t level, int miss,
                       float scores[3]) {
    scores[2] = compare(query, other, level);
    fpi_verifier_prepare_checks(&verifier, false);
    fpi_hit hit = first_pair_as_hit();
    hit.print_x = (int16_t)(hit.print_x + miss);
    fpi_sketch sketch;
    fpi_sketch_draw(&scratch.marks, &sketch);
    const fpi_sketch *sketches[] = {&sketch};
    fpi_verifier_check(&verifier, sketches, &hit, 1, &scores[0]);
    fpi_verifier_follow(&verifier, sketches, &hit, 1, &scratch, &scores[1]);
}

START_TEST(every_check_prefers_the_true_pose_and_is_the_same_at_every_level) {
    print query, mate;
    for (uint64_t finger = 0; finger < 6; finger++) {
        simulate(&query, finger, 1, finger % 3);
        simulate(&mate, finger, 0, SIMULATED_ROLLED);
        float right[3], wrong[3], other[3];
        run_checks(&query, &mate, FPI_SIMD_PORTABLE, 0, right);
        run_checks(&query, &mate, FPI_SIMD_PORTABLE, 70, wrong);
        ck_assert(right[0] > wrong[0] + 10 && right[1] > wrong[1] + 10);
        for (uint32_t level = 1; level <= fpi_simd_detect(); level++) {
            run_checks(&query, &mate, level, 0, other);
            ck_assert(other[0] == right[0] && other[1] == right[1] && other[2] == right[2]);
            run_checks(&query, &mate, level, 70, other);
            ck_assert(other[0] == wrong[0] && other[1] == wrong[1]);
        }
    }
}
END_TEST

/* The same latent and print, with the one or the other enrolled, at each of many poses. */
START_TEST(a_hit_is_followed_alike_in_any_company_and_in_reverse) {
    enum { HITS = 2 * FPI_MOST_GROWTHS + 1 };
    print prints[2];
    simulate(&prints[0], 3, 1, SIMULATED_LATENT);
    simulate(&prints[1], 3, 0, SIMULATED_ROLLED);
    compare(&prints[0], &prints[1], fpi_simd_detect());
    fpi_hit right = first_pair_as_hit(), hits[HITS];
    float together[2][HITS];
    for (int reverse = 0; reverse < 2; reverse++) {
        compare(&prints[reverse], &prints[!reverse], fpi_simd_detect());
        fpi_verifier_prepare_checks(&verifier, reverse);
        fpi_sketch sketch;
        const fpi_sketch *sketches[HITS];
        fpi_sketch_draw(&scratch.marks, &sketch);
        for (int i = 0; i < HITS; i++) {
            sketches[i] = &sketch;
            hits[i] = right;
            hits[i].print_y = (int16_t)(right.print_y + 9 * i);
        }
        fpi_verifier_follow(&verifier, sketches, hits, HITS, &scratch, together[reverse]);
        for (int i = 0; i < HITS; i++) {
            float alone;
            fpi_verifier_follow(&verifier, sketches, &hits[i], 1, &scratch, &alone);
            ck_assert(alone == together[reverse][i]);
        }
        right = (fpi_hit){.query_x = right.print_x,
                          .query_y = right.print_y,
                          .print_x = right.query_x,
                          .print_y = right.query_y,
                          .rotation = (uint16_t)-right.rotation};
    }
    ck_assert_float_gt(together[0][0], together[0][HITS - 1] + 10);
    ck_assert_float_eq_tol(together[1][0], together[0][0], together[0][0] / 5);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("verifier", mates_outscore_strangers,
                    shift_order_and_the_scale_of_quality_change_nothing,
                    turning_the_query_costs_a_mate_little,
                    every_check_prefers_the_true_pose_and_is_the_same_at_every_level,
                    a_hit_is_followed_alike_in_any_company_and_in_reverse);
}
