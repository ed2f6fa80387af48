/* Expanded triplet sets, their keys, and training. */
#include "reference.h"

#include "backends/builtin.h"
#include "print/geometry.h"

#include <string.h>

static test_rig rig;
static fpi_extractor extractors[2];

static void start(const char *simd) {
    rig_start(&rig, context_at(simd, 1));
    ASSERT_OK(rig_train(&rig, NULL, 0, NULL, 0));
}

static void stop(void) {
    for (int i = 0; i < 2; i++)
        fpi_extractor_release(rig.host, &extractors[i]);
    memset(extractors, 0, sizeof extractors);
    rig_stop(&rig);
}

/* Valid until the call after next. */
static fpi_triplets extract(fpi_print_view print, bool is_query) {
    static size_t calls;
    fpi_triplets set;
    ASSERT_OK(fpi_triplets_extract(rig.host, rig.model, &print, is_query, &extractors[calls++ % 2],
                                   &set, &error));
    return set;
}

static bool equals_reference(fpi_triplet got, reference_triplet wanted) {
    uint32_t secondary = wanted.sectors[0] == REFERENCE_UNKNOWN ? 0 : 1U << 27;
    for (int c = 0; c < 3; c++) {
        if (got.corners[c] != wanted.corners[c])
            return false;
        secondary |= (uint32_t)(wanted.ridges[c] & 63) << 6 * c;
        secondary |= (uint32_t)FPI_MAX(wanted.sectors[c], 0) << (18 + 3 * c);
    }
    return got.key == wanted.key && got.secondary == secondary;
}

static void assert_follows_reference(fpi_print_view print) {
    for (int is_query = 0; is_query < 2; is_query++) {
        fpi_triplets set = extract(print, is_query);
        reference_print wanted = reference_extract(rig.model, print, is_query);
        ck_assert_int_eq(set.point_count, wanted.point_count);
        ck_assert_int_eq(set.triangle_count, wanted.triangle_count);
        ck_assert_int_eq(set.count, wanted.count);
        for (int i = 0; i < wanted.count; i++)
            if (!equals_reference(set.triplets[i], wanted.triplets[i]))
                ck_abort_msg("triplet %d of %u minutiae differs", i, print.minutia_count);
    }
}

/* Every whole point on a circle, and its centre if asked. */
static fpi_print_view circle_view(int radius, bool with_centre) {
    fpi_point *points = test_memory(FPI_MAX_MINUTIAE * sizeof *points);
    uint32_t count = with_centre;
    for (int x = -radius; x <= radius; x++) {
        int y = (int)sqrt(radius * radius - x * x);
        for (int side = y ? -1 : 1; side <= 1 && x * x + y * y == radius * radius; side += 2)
            points[count++] =
                (fpi_point){(int16_t)x, (int16_t)(side * y), (uint16_t)(x * 99), 0, 0};
    }
    return (fpi_print_view){.minutiae = points, .minutia_count = count};
}

START_TEST(sets_and_keys_follow_the_reference_at_every_level) {
    for (const char *const *level = simd_levels(); *level; level++) {
        start(*level);
        fpi_print_view print = simulated_view(1, 0, SIMULATED_PLAIN);
        assert_follows_reference(print);
        add_ridge_counts(&print, 60, 2);
        add_core(&print, print.minutiae[5].x, print.minutiae[5].y, 70);
        assert_follows_reference(print);
        assert_follows_reference(random_view(1, 30, FPI_MAX_COORDINATE));
        stop();
    }
}
END_TEST

START_TEST(degenerate_positions_follow_the_reference) {
    start(NULL);
    /* So small a field is full of coincident, collinear and cocircular minutiae. */
    for (uint32_t seed = 0; seed < 120; seed++) {
        fpi_print_view print = random_view(seed, seed % 24, 1 + (int)seed % 5);
        add_ridge_counts(&print, 50, 1);
        assert_follows_reference(print);
    }
    assert_follows_reference(lattice_view(7, 6));
    assert_follows_reference(lattice_view(1, 9));
    assert_follows_reference(circle_view(65, false));
    assert_follows_reference(circle_view(FPI_MAX_COORDINATE / 25 * 25, true));
    stop();
}
END_TEST

static bool holds(fpi_triplets set, const int corners[3]) {
    for (uint32_t i = 0; i < set.count; i++) {
        int shared = 0;
        for (int pair = 0; pair < 9; pair++)
            shared += set.triplets[i].corners[pair / 3] == corners[pair % 3];
        if (shared == 3)
            return true;
    }
    return false;
}

START_TEST(the_set_holds_the_triangles_left_by_any_missed_minutia) {
    enum { COUNT = 15 };
    start(NULL);
    for (uint64_t seed = 0; seed < 6; seed++) {
        fpi_print_view print = random_view(seed, COUNT, seed % 2 ? 200 : 6);
        fpi_triplets set = extract(print, false);
        reference_print plain = reference_extract(rig.model, print, false);
        int count = plain.point_count, checked = 0;
        for (int missed = 0; missed < count; missed++) {
            bool chosen[COUNT];
            memset(chosen, true, sizeof chosen);
            chosen[missed] = false;
            for (int i = 0; i < count * count * count; i++) {
                int t[3] = {i / count / count, i / count % count, i % count};
                if (t[0] < t[1] && t[1] < t[2] && reference_is_delaunay(&plain, t, chosen)) {
                    ck_assert(holds(set, t));
                    checked++;
                }
            }
        }
        ck_assert_int_gt(checked, 150);
    }
    stop();
}
END_TEST

START_TEST(the_set_grows_linearly_up_to_the_largest_prints) {
    start(NULL);
    for (uint32_t count = 16; count <= FPI_MAX_MINUTIAE; count *= 5) {
        uint32_t size = extract(random_view(count, count, 2000), false).triangle_count;
        ck_assert_uint_gt(size, 3 * count);
        ck_assert_uint_lt(size, 7 * count);
    }
    fpi_print_view awkward[] = {lattice_view(50, 40), circle_view(5525, true)};
    for (size_t i = 0; i < FPI_LENGTH(awkward); i++) {
        uint32_t size = extract(awkward[i], true).triangle_count;
        ck_assert_uint_gt(size, awkward[i].minutia_count);
        ck_assert_uint_lt(size, 13 * awkward[i].minutia_count - 25);
    }
    stop();
}
END_TEST

START_TEST(neither_shift_nor_input_order_changes_a_triplet) {
    start(NULL);
    for (uint64_t seed = 0; seed < 20; seed++) {
        fpi_print_view print = random_view(seed, 60, 3 + (int)seed);
        fpi_print_view other = moved_view(print, 0, -9000, 777);
        fpi_point *reversed = test_memory(60 * sizeof *reversed);
        for (int i = 0; i < 60; i++)
            reversed[i] = other.minutiae[59 - i];
        other.minutiae = reversed;
        fpi_triplets a = extract(print, false), b = extract(other, false);
        ck_assert_uint_eq(a.count, b.count);
        uint32_t same = 0;
        for (uint32_t i = 0; i < a.count; i++)
            same += a.triplets[i].key == b.triplets[i].key &&
                    memcmp(a.triplets[i].corners, b.triplets[i].corners, 6) == 0;
        ck_assert_uint_eq(same, a.count);
    }
    stop();
}
END_TEST

START_TEST(training_learns_octiles_unless_the_sample_is_tiny) {
    enum { PRINTS = 30 };
    start(NULL);
    fpi_triplet_model built_in = *rig.model;
    stop();
    fpi_print_view sample[PRINTS];
    for (uint64_t i = 0; i < PRINTS; i++)
        sample[i] = random_view(i, 50, 400);
    rig_start(&rig, context_at(NULL, 1));
    ASSERT_OK(rig_train(&rig, NULL, 0, sample, 2));
    ck_assert_mem_eq(rig.model, &built_in, sizeof built_in);
    stop();

    rig_start(&rig, context_at(NULL, 3));
    ASSERT_OK(rig_train(&rig, NULL, 0, sample, PRINTS));
    double counts[16] = {0}, total = 0;
    for (int i = 0; i < PRINTS; i++) {
        fpi_triplets set = extract(sample[i], false);
        total += set.count;
        for (uint32_t t = 0; t < set.count; t++) {
            counts[set.triplets[t].key & 7]++;
            counts[8 + (set.triplets[t].key >> 3 & 7)]++;
        }
    }
    for (int bin = 0; bin < 16; bin++)
        ck_assert_double_eq_tol(counts[bin] / total, 0.125, 0.002);
    stop();
}
END_TEST

START_TEST(settings_are_checked_and_described) {
    rig_start(&rig, context_at(NULL, 1));
    ASSERT_FAILS(rig_train(&rig, &(fpi_setting){"clusters", "9"}, 1, NULL, 0), FPI_ERROR_ARGUMENT,
                 "clusters");
    ASSERT_FAILS(rig_train(&rig, &(fpi_setting){"angle-limit", "0"}, 1, NULL, 0),
                 FPI_ERROR_ARGUMENT, "angle-limit");
    ASSERT_OK(rig_train(&rig, &(fpi_setting){"ridge-slack", "1"}, 1, NULL, 0));
    char text[128];
    fpi_triplet_paper_backend.describe(rig.model, text, sizeof text);
    ck_assert_ptr_nonnull(strstr(text, " ridge-slack=1 "));
    stop();
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("triplet sets", sets_and_keys_follow_the_reference_at_every_level,
                    degenerate_positions_follow_the_reference,
                    the_set_holds_the_triangles_left_by_any_missed_minutia,
                    the_set_grows_linearly_up_to_the_largest_prints,
                    neither_shift_nor_input_order_changes_a_triplet,
                    training_learns_octiles_unless_the_sample_is_tiny,
                    settings_are_checked_and_described);
}
