#include "handles.h"
#include "print/prints.h"

#include <math.h>
#include <string.h>

static const fpi_minutia TRIANGLE[] = {
    {10.4F, -20.6F, -90, 80, FPI_MINUTIA_ENDING, 0},
    {50.5F, 20, 720, 0, FPI_MINUTIA_BIFURCATION, 0},
    {30, 90, 359.999F, 100, FPI_MINUTIA_UNKNOWN, 0},
};
static const fpi_core CORES[] = {{5, 6, 180, 1}, {7, 8, NAN, 0}};
static const fpi_vertex REGION[] = {{0, 0}, {9, 0}, {0, 7}};
static const fpi_ridge_count COUNTS[] = {{0, 2, 9}, {1, 2, 4}};

START_TEST(minutiae_are_kept_and_rounded) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(fpi_prints_append(prints, TRIANGLE, 3, &error));
    size_t count;
    const fpi_minutia *kept = fpi_prints_minutiae(prints, 0, &count);
    ck_assert_uint_eq(count, 3);
    ck_assert(kept[0].x == 10.4F && kept[0].angle == 270 && kept[1].angle == 0);
    const fpi_point rounded[] = {{10, -21, 49152, 80, 1}, {51, 20, 0, 0, 2}, {30, 90, 0, 100, 0}};
    ck_assert_int_eq(memcmp(fpi_prints_view(prints, 0).minutiae, rounded, sizeof rounded), 0);
    ck_assert_uint_eq(fpi_prints_get(prints, 0, FPI_ATTRIBUTE_IMPRESSION), FPI_IMPRESSION_UNKNOWN);
    ck_assert_ptr_null(fpi_prints_minutiae(prints, 1, &count));
    ck_assert_uint_eq(count, 0);
    fpi_prints_clear(prints);
    ck_assert_uint_eq(fpi_prints_count(prints), 0);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_refused_print_leaves_no_trace) {
    const struct {
        fpi_minutia minutia;
        fpi_status status;
        const char *words;
    } faults[] = {
        {{.x = NAN}, FPI_ERROR_ARGUMENT, "minutia 1 has a value that is not a number"},
        {{.angle = INFINITY}, FPI_ERROR_ARGUMENT, "not a number"},
        {{.y = -FPI_MAX_COORDINATE - 1}, FPI_ERROR_LIMIT, "16383"},
        {{.quality = 101}, FPI_ERROR_ARGUMENT, "quality 101"},
        {{.type = 3}, FPI_ERROR_ARGUMENT, "type 3"},
    };
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        fpi_minutia pair[] = {TRIANGLE[0], faults[i].minutia};
        ASSERT_FAILS(fpi_prints_append(prints, pair, 2, &error), faults[i].status, faults[i].words);
    }
    static const fpi_minutia crowd[FPI_MAX_MINUTIAE + 1];
    ASSERT_FAILS(fpi_prints_append(prints, crowd, FPI_MAX_MINUTIAE + 1, &error), FPI_ERROR_LIMIT,
                 "2000");
    ck_assert_uint_eq(fpi_prints_count(prints), 0);
    ASSERT_OK(fpi_prints_append(prints, crowd, FPI_MAX_MINUTIAE, &error));
    ck_assert_int_eq(fpi_prints_view(prints, 0).minutiae[0].x, 0);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(defects_are_named) {
    const fpi_minutia line[] = {{.x = 1, .y = 1}, {.x = 1.2F, .y = 1}, {.x = 1, .y = 0.9F},
                                {.x = 3, .y = 5}, {.x = 7, .y = 13},   {.x = 7, .y = 14}};
    const char *const defects[] = {"it has fewer than 3 minutiae",
                                   "it has fewer than 3 minutiae",
                                   "it has fewer than 3 minutiae",
                                   "its minutiae are coincident",
                                   "its minutiae are collinear",
                                   "its minutiae are collinear",
                                   NULL};
    fpi_prints *prints = new_prints();
    for (size_t count = 0; count <= 6; count++) {
        ASSERT_OK(fpi_prints_append(prints, line, count, &error));
        ck_assert_pstr_eq(fpi_prints_defect(prints, count), defects[count]);
    }
    fpi_prints_release(prints);
}
END_TEST

START_TEST(extras_are_checked) {
    fpi_prints *prints = new_prints();
    ASSERT_FAILS(fpi_prints_set_cores(prints, CORES, 1, &error), FPI_ERROR_ARGUMENT, "no print");
    ASSERT_OK(fpi_prints_append(prints, TRIANGLE, 2, &error));
    ASSERT_FAILS(fpi_prints_set_ridge_counts(prints, COUNTS, 1, &error), FPI_ERROR_ARGUMENT,
                 "minutiae 0 and 2");
    static const fpi_core many[FPI_MAX_CORES + 1];
    ASSERT_FAILS(fpi_prints_set_cores(prints, many, FPI_MAX_CORES + 1, &error), FPI_ERROR_LIMIT,
                 "15");
    ASSERT_FAILS(fpi_prints_set(prints, 0, FPI_ATTRIBUTE_FINGER, 256, &error), FPI_ERROR_ARGUMENT,
                 "255");
    ASSERT_FAILS(fpi_prints_set_region(prints, REGION, 2, &error), FPI_ERROR_ARGUMENT, "3 corners");
    ASSERT_FAILS(fpi_prints_set(prints, 0, 99, 1, &error), FPI_ERROR_ARGUMENT, "key 99");
    ASSERT_FAILS(fpi_prints_append_copy(prints, prints, 0, &error), FPI_ERROR_ARGUMENT, "itself");
    fpi_prints_release(prints);
}
END_TEST

START_TEST(attributes_have_defaults_and_limits) {
    const uint64_t defaults[] = {
        0, FPI_IMPRESSION_UNKNOWN, 0, (uint64_t)FPI_SUBJECT_NONE, 0, 0, 0, 0, 0, 180, 0, 0, 0, 0};
    const uint64_t beyond[][2] = {{FPI_ATTRIBUTE_HAS_ID, 2},
                                  {FPI_ATTRIBUTE_POSSIBLE_FINGERS, 1},
                                  {FPI_ATTRIBUTE_POSSIBLE_FINGERS, 1 << 11},
                                  {FPI_ATTRIBUTE_TILT, 360},
                                  {FPI_ATTRIBUTE_TILT_UNCERTAINTY, 181},
                                  {FPI_ATTRIBUTE_MIRRORING, 3}};
    fpi_prints *prints = new_prints();
    ASSERT_OK(fpi_prints_append(prints, NULL, 0, &error));
    ASSERT_OK(fpi_prints_append(prints, NULL, 0, &error));
    for (size_t i = 0; i < sizeof beyond / sizeof *beyond; i++) {
        const uint64_t values[] = {beyond[i][0] == FPI_ATTRIBUTE_HAS_ID ? 1 : 2, beyond[i][1]};
        ASSERT_FAILS(fpi_prints_set_many(prints, 0, 2, beyond[i][0], values, &error),
                     FPI_ERROR_ARGUMENT, "the ");
    }
    for (uint32_t key = 0; key < sizeof defaults / sizeof *defaults; key++)
        ck_assert_uint_eq(fpi_prints_get(prints, 0, key), defaults[key]);
    uint64_t ids[] = {UINT64_MAX, 0}, flags[2];
    ASSERT_FAILS(fpi_prints_set_many(prints, 1, SIZE_MAX, FPI_ATTRIBUTE_ID, ids, &error),
                 FPI_ERROR_ARGUMENT, "no print 2");
    ASSERT_OK(fpi_prints_set_many(prints, 0, 2, FPI_ATTRIBUTE_ID, ids, &error));
    ASSERT_OK(fpi_prints_get_many(prints, 0, 2, FPI_ATTRIBUTE_HAS_ID, flags, &error));
    ck_assert(flags[0] == 1 && flags[1] == 1 &&
              fpi_prints_get(prints, 0, FPI_ATTRIBUTE_ID) == UINT64_MAX);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_list_may_be_given_what_it_lent) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(fpi_prints_append(prints, TRIANGLE, 3, &error));
    ASSERT_OK(fpi_prints_set_label(prints, 0, "thumb", &error));
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, COUNTS, 2, &error));
    for (size_t i = 1; i < 40; i++) {
        ASSERT_OK(fpi_prints_append(prints, fpi_prints_minutiae(prints, 0, NULL), 3, &error));
        ASSERT_OK(fpi_prints_set_ridge_counts(prints, fpi_prints_ridge_counts(prints, 0, NULL), 2,
                                              &error));
        ASSERT_OK(fpi_prints_set_label(prints, i, fpi_prints_label(prints, 0), &error));
        ck_assert(same_print(prints, 0, prints, i));
    }
    ASSERT_OK(fpi_prints_set_label(prints, 1, "a longer label", &error));
    ASSERT_OK(fpi_prints_set_label(prints, 2, "t", &error));
    ck_assert_str_eq(fpi_prints_label(prints, 1), "a longer label");
    ck_assert_str_eq(fpi_prints_label(prints, 2), "t");
    ck_assert_str_eq(fpi_prints_label(prints, 3), "thumb");
    char too_long[FPI_MAX_LABEL + 2] = "";
    memset(too_long, 'x', FPI_MAX_LABEL + 1);
    ASSERT_FAILS(fpi_prints_set_label(prints, 0, too_long, &error), FPI_ERROR_LIMIT, "4095");
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_gap_says_what_it_is) {
    fpi_prints *prints = new_prints(), *copies = new_prints();
    ASSERT_OK(fpi_prints_append_gap(prints, "a.iso: truncated", &error));
    ASSERT_OK(fpi_prints_append_copy(copies, prints, 0, &error));
    ck_assert_pstr_eq(fpi_prints_fault(copies, 0), "a.iso: truncated");
    ck_assert_ptr_nonnull(strstr(fpi_prints_defect(copies, 0), "bad record"));
    fpi_prints_release(copies);
    fpi_prints_release(prints);
}
END_TEST

static fpi_prints *prints_with_extras(void) {
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(fpi_prints_append(prints, TRIANGLE, 3, &error));
        ASSERT_OK(fpi_prints_set(prints, i, FPI_ATTRIBUTE_FINGER, 7 + i, &error));
        ASSERT_OK(fpi_prints_set_cores(prints, CORES, 2, &error));
        ASSERT_OK(fpi_prints_set_ridge_counts(prints, COUNTS, 2, &error));
        ASSERT_OK(fpi_prints_set_deltas(prints, &(fpi_delta){1, 2, {-90, 0, 90}, 1}, 1, &error));
        ASSERT_OK(fpi_prints_set_region(prints, REGION, 3, &error));
        ASSERT_OK(fpi_prints_set(prints, i, FPI_ATTRIBUTE_TILT, 300, &error));
        ASSERT_OK(fpi_prints_set_label(prints, i, "card", &error));
    }
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, COUNTS + 1, 1, &error));
    return prints;
}

START_TEST(extras_replace_those_of_the_last_print_only) {
    fpi_prints *prints = prints_with_extras();
    fpi_print_view first = fpi_prints_view(prints, 0), last = fpi_prints_view(prints, 1);
    ck_assert(first.ridge_count_count == 2 && last.ridge_count_count == 1);
    ck_assert_int_eq(memcmp(first.ridge_counts, COUNTS, sizeof COUNTS), 0);
    ck_assert_int_eq(memcmp(last.ridge_counts, COUNTS + 1, sizeof *COUNTS), 0);
    const fpi_point cores[] = {{5, 6, 32768, 0, 1}, {7, 8, 0, 0, 0}};
    ck_assert_uint_eq(last.core_count, 2);
    ck_assert_int_eq(memcmp(last.cores, cores, sizeof cores), 0);
    fpi_prints_release(prints);
}
END_TEST

static fpi_status copy_prints(fpi_context *context) {
    fpi_prints *source = prints_with_extras(), *copies;
    fpi_status status = fpi_prints_create(context, &copies, &error);
    for (size_t i = 0; i < 8 && status == FPI_OK; i++) {
        status = fpi_prints_append_copy(copies, source, i % 2, &error);
        ck_assert_uint_eq(fpi_prints_count(copies), i + (status == FPI_OK));
    }
    for (size_t i = 0; i < fpi_prints_count(copies); i++) {
        ck_assert(same_print(copies, i, source, i % 2));
        ck_assert(fpi_prints_deltas(copies, i, NULL)->angles[0] == 270 &&
                  fpi_prints_region(copies, i, NULL)[2].y == 7);
        ck_assert_uint_eq(fpi_prints_get(copies, i, FPI_ATTRIBUTE_TILT), 300);
        ck_assert_str_eq(fpi_prints_label(copies, i), "card");
    }
    fpi_prints_release(copies);
    fpi_prints_release(source);
    return status;
}

START_TEST(a_copy_is_whole_or_absent) {
    fail_each_allocation(1, copy_prints);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("prints", minutiae_are_kept_and_rounded, a_refused_print_leaves_no_trace,
                    defects_are_named, extras_are_checked, attributes_have_defaults_and_limits,
                    a_list_may_be_given_what_it_lent, a_gap_says_what_it_is,
                    extras_replace_those_of_the_last_print_only, a_copy_is_whole_or_absent);
}
