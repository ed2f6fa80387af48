/* The example plug-in, driven through its table, against the method in its plainest form. */
#include "../../../examples/plugin/lsh.h"
#include "../triplet/harness.h"
#include "core/error.h"
#include "core/maths.h"
#include "handles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PRINTS = 12 };

static void enrol(test_rig *rig, uint32_t threads, const fpi_setting *settings, uint32_t count,
                  const fpi_print_view *prints, uint32_t in_first_segment) {
    rig_start(rig, context_at(NULL, threads));
    rig->backend = fpi_plugin_backends()[0];
    ASSERT_OK(rig_train(rig, settings, count, NULL, 0));
    ASSERT_OK(rig_add_segment(rig, prints, in_first_segment));
    ASSERT_OK(rig_add_segment(rig, prints + in_first_segment, PRINTS - in_first_segment));
}

static double radians(uint16_t angle) {
    return angle * M_PI / 32768;
}

/* Sets `unsure` if a neighbour lies right at three deviations. */
static double plain_value(fpi_print_view print, uint32_t centre, double along, double across,
                          int layer, bool *unsure) {
    fpi_point own = print.minutiae[centre];
    double theta = radians(own.angle), space = 28.0 / 3, spread = 2 * M_PI / 9 * sqrt(2), sum = 0;
    double x = own.x + along * cos(theta) + across * sin(theta);
    double y = own.y + across * cos(theta) - along * sin(theta);
    for (uint32_t i = 0; i < print.minutia_count; i++) {
        fpi_point other = print.minutiae[i];
        double gap = hypot(other.x - x, other.y - y);
        *unsure |= fabs(gap - 28) < 0.05;
        if (i == centre || gap > 28)
            continue;
        double alpha =
            remainder(-M_PI + (layer + 0.5) * M_PI / 3 - (theta - radians(other.angle)), 2 * M_PI);
        sum += exp(-gap * gap / (2 * space * space)) / (space * sqrt(2 * M_PI)) *
               (erf((alpha + M_PI / 6) / spread) - erf((alpha - M_PI / 6) / spread)) / 2;
    }
    return sum;
}

/* Returns how many usable keys were compared. */
static int check_keys(const lsh_model *model, fpi_print_view print, uint32_t centre) {
    uint32_t keys[MOST_TABLES], plain[MOST_TABLES] = {0}, doubted[MOST_TABLES] = {0};
    int bit = 0, usable = 0;
    for (int cell = 0; cell < 64; cell++) {
        int row = cell / 8;
        double along = (cell % 8 - 3.5) * 17.5, across = (row - 3.5) * 17.5;
        for (int layer = 0; layer < 6 && hypot(along, across) <= 70; layer++, bit++) {
            bool unsure = false;
            double value = plain_value(print, centre, along, across, layer, &unsure);
            for (int table = 0; table < MOST_TABLES; table++) {
                uint32_t part = model->key_parts[bit][table] & 0xffffff;
                plain[table] |= value >= 0.005 ? part : 0;
                doubted[table] |= unsure || fabs(value / 0.005 - 1) < 0.01 ? part : 0;
            }
        }
    }
    ck_assert_int_eq(bit, 312);
    lsh_hash_cylinder(model, &print, centre, keys);
    for (int table = 0; table < MOST_TABLES; table++) {
        if (!doubted[table] &&
            keys[table] != (__builtin_popcount(plain[table]) < 2 ? 0 : plain[table]))
            ck_abort_msg("minutia %u has another key in table %d", centre, table);
        usable += !doubted[table] && keys[table];
    }
    return usable;
}

START_TEST(keys_are_24_bits_of_the_published_cylinder) {
    test_rig rig;
    fpi_print_view *prints = simulated_views(PRINTS, 0, SIMULATED_PLAIN);
    enrol(&rig, 1, NULL, 0, prints, 0);
    const lsh_model *model = (const void *)rig.model;
    for (int table = 0; table < MOST_TABLES; table++) {
        uint32_t sum = 0;
        for (int bit = 0; bit < CODE_BITS; bit++)
            sum += model->key_parts[bit][table];
        ck_assert_uint_eq(sum, 24U << 24 | 0xffffff);
    }
    int usable = 0;
    for (uint32_t centre = 0; centre < prints->minutia_count; centre++)
        usable += check_keys(model, prints[0], centre);
    ck_assert_int_gt(usable, 200);
    rig_stop(&rig);
}
END_TEST

static double plain_score(const lsh_model *model, fpi_print_view query, fpi_print_view print,
                          double degrees) {
    static uint32_t theirs[FPI_MAX_MINUTIAE][MOST_TABLES];
    for (uint32_t j = 0; j < print.minutia_count; j++)
        lsh_hash_cylinder(model, &print, j, theirs[j]);
    double sum = 0, valid = 0;
    for (uint32_t i = 0; i < query.minutia_count; i++) {
        uint32_t ours[MOST_TABLES], best = 0;
        valid += lsh_hash_cylinder(model, &query, i, ours);
        for (uint32_t j = 0; j < print.minutia_count; j++) {
            fpi_point a = query.minutiae[i], b = print.minutiae[j];
            uint32_t shared = 0;
            for (int table = 0; table < MOST_TABLES; table++)
                shared += ours[table] && ours[table] == theirs[j][table];
            if (abs((int16_t)(a.angle - b.angle)) * 360.0 / 65536 <= degrees &&
                hypot(a.x - b.x, a.y - b.y) <= model->settings[DISTANCE])
                best = MAX(best, shared);
        }
        sum += pow((double)best / model->settings[TABLES], 30.0 / model->settings[KEY_BITS]);
    }
    return sum / valid;
}

START_TEST(scores_equal_a_plain_comparison_on_any_threads_and_segments) {
    const fpi_setting wide[] = {
        {"direction", "180"}, {"distance", "90"}, {"tables", "7"}, {"bits", "12"}};
    fpi_print_view *prints = simulated_views(PRINTS, 0, SIMULATED_PLAIN);
    prints[4].minutia_count = 0;
    for (uint32_t round = 0; round < 3; round++) {
        test_rig whole, split;
        enrol(&whole, 1, wide, round ? 4 : 0, prints, PRINTS);
        enrol(&split, 3, wide, round ? 4 : 0, prints, 5);
        test_probe probe = {simulated_view(7, 1, SIMULATED_PLAIN),
                            .rotation = round == 2 ? 5 : 180};
        double scores[PRINTS], others[PRINTS], degrees[] = {45, 180, 20};
        ASSERT_OK(rig_search(&whole, probe, scores));
        ASSERT_OK(rig_search(&split, probe, others));
        ck_assert_mem_eq(scores, others, sizeof scores);
        ck_assert_double_gt(scores[7], 0.001);
        for (int i = 0; i < PRINTS; i++)
            ck_assert_double_eq_tol(
                scores[i],
                plain_score((const void *)whole.model, probe.print, prints[i], degrees[round]),
                1e-6);
        split.gallery.eligible = &(uint64_t){0xaaa};
        ASSERT_OK(rig_search(&split, probe, others));
        for (int i = 0; i < PRINTS; i++)
            ck_assert(others[i] == (i % 2 ? scores[i] : 0));
        rig_stop(&whole);
        rig_stop(&split);
    }
}
END_TEST

START_TEST(damage_is_refused_or_stays_in_bounds_and_leaves_no_trace) {
    test_rig rig;
    fpi_print_view *prints = simulated_views(PRINTS, 0, SIMULATED_PLAIN);
    enrol(&rig, 1, NULL, 0, prints, PRINTS);
    test_probe probe = {prints[3], .rotation = 180};
    double intact[PRINTS], scores[PRINTS];
    ASSERT_OK(rig_search(&rig, probe, intact));
    int refused = 0;
    for (uint64_t round = 0, seed = 1; round < 30; round++) {
        fpi_buffer *section = &rig.buffers[0][round % SECTIONS];
        uint8_t *bytes = section->data;
        const void *saved = memcpy(test_memory(section->size), bytes, section->size);
        for (size_t hits = section->size / 50; hits--;)
            bytes[fpi_random(&seed) % (section->size - 4)] = (uint8_t)fpi_random(&seed);
        ASSERT_OK(rig.backend->validate(rig.host, rig.model, rig.segments, 0, &error));
        ASSERT_FAILS(rig.backend->validate(rig.host, rig.model, rig.segments, 1, &error),
                     FPI_ERROR_DAMAGED, "mcc-lsh");
        refused += rig_search(&rig, probe, scores) == FPI_ERROR_DAMAGED;
        memcpy(bytes, saved, section->size);
        ASSERT_OK(rig_search(&rig, probe, scores));
        ck_assert_mem_eq(intact, scores, sizeof scores);
    }
    ck_assert_int_gt(refused, 20);
    rig.sections[0][POSTINGS].size -= 4;
    ASSERT_FAILS(rig.backend->validate(rig.host, rig.model, rig.segments, 0, &error),
                 FPI_ERROR_DAMAGED, "tables");
    rig.segments->section_count--;
    ASSERT_FAILS(rig.backend->validate(rig.host, rig.model, rig.segments, 0, &error),
                 FPI_ERROR_DAMAGED, "sections");
    void *model;
    const uint32_t zeros[SETTINGS] = {0};
    ASSERT_FAILS(rig.backend->load(rig.host, (fpi_section){(const uint8_t *)zeros, sizeof zeros},
                                   &model, &error),
                 FPI_ERROR_DAMAGED, "model");
    rig_stop(&rig);
}
END_TEST

static fpi_status stop_after_five_checks(const fpi_host *host, fpi_error *cause) {
    static int checks;
    (void)host;
    return ++checks > 5 ? fpi_fail(cause, FPI_ERROR_DEADLINE, "time is up") : FPI_OK;
}

START_TEST(stops_lone_minutiae_and_bad_settings_have_their_errors) {
    test_rig rig;
    double scores[PRINTS];
    fpi_print_view *prints = simulated_views(PRINTS, 0, SIMULATED_PLAIN);
    enrol(&rig, 1, NULL, 0, prints, PRINTS);
    ASSERT_FAILS(rig_search(&rig, (test_probe){.print = random_view(1, 5, 9000)}, scores),
                 FPI_ERROR_UNSEARCHABLE, "too far apart");
    rig.hosting.host.check_stop = stop_after_five_checks;
    ASSERT_FAILS(rig_search(&rig, (test_probe){.print = prints[0]}, scores), FPI_ERROR_DEADLINE,
                 "time is up");
    const fpi_setting bad[] = {
        {"table", "3"}, {"tables", "33"}, {"tables", "3x"}, {"seed", ""}, {"bits", "1"}};
    for (size_t i = 0; i < FPI_LENGTH(bad); i++)
        ASSERT_FAILS(rig.backend->train(rig.host, &bad[i], 1, NULL, NULL, &error),
                     FPI_ERROR_ARGUMENT, bad[i].name);
    rig_stop(&rig);
}
END_TEST

static fpi_status build_and_search(fpi_context *context) {
    test_rig rig;
    double scores[2];
    fpi_print_view *prints = simulated_views(2, 0, SIMULATED_PLAIN);
    rig_start(&rig, fpi_context_retain(context));
    rig.backend = fpi_plugin_backends()[0];
    fpi_status status = rig_train(&rig, NULL, 0, NULL, 0);
    if (status == FPI_OK)
        status = rig_add_segment(&rig, prints, 2);
    if (status == FPI_OK)
        status = rig_search(&rig, (test_probe){.print = prints[0]}, scores);
    rig_stop(&rig);
    return status;
}

START_TEST(any_allocation_may_fail) {
    fail_each_allocation(1, build_and_search);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("mcc-lsh", keys_are_24_bits_of_the_published_cylinder,
                    scores_equal_a_plain_comparison_on_any_threads_and_segments,
                    damage_is_refused_or_stays_in_bounds_and_leaves_no_trace,
                    stops_lone_minutiae_and_bad_settings_have_their_errors,
                    any_allocation_may_fail);
}
