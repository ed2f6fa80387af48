/* What records mean, the deviations that are tolerated, and the look-alikes that are not. */
#include "core/maths.h"
#include "print/prints.h"
#include "records.h"

static fpi_prints *prints;

static const uint8_t RIDGE_AREA[] = {0, 1, 0, 11, 1, 1, 2, 7, 3, 4, 9};

static fpi_status read_input(void) {
    return read_bytes(input.data, input.size, prints);
}

static const fpi_minutia *first_minutia(void) {
    ASSERT_OK(read_input());
    return fpi_prints_minutiae(prints, 0, NULL);
}

static fpi_print_view view_with(const uint8_t *extended, size_t size) {
    input.size = 0;
    put_record(&input, 4, extended, size);
    ASSERT_OK(read_input());
    return fpi_prints_view(prints, 0);
}

START_TEST(random_records_round_trip) {
    fpi_prints *expected = new_prints();
    put_random_records(&input, 1, 300, expected);
    ASSERT_OK(read_input());
    assert_same_prints(prints, expected);
    fpi_prints_release(expected);
}
END_TEST

START_TEST(each_axis_is_scaled_to_500_dpi) {
    const float scales[][2] = {{197, 1},    {196, 1},     {0, 1},        {500, 1},      {394, 0.5F},
                               {393, 0.5F}, {1000, 0.5F}, {98, 2.0087F}, {224, 0.8788F}};
    const size_t count = sizeof scales / sizeof *scales;
    put_record(&input, 1, NULL, 0);
    for (size_t x = 0, y = count - 1; x < count; y = x++) {
        patch(&input, RESOLUTION_AT, (uint64_t)scales[x][0], 2);
        patch(&input, RESOLUTION_AT + 2, (uint64_t)scales[y][0], 2);
        ck_assert_float_eq_tol(first_minutia()->x, 10 * scales[x][1], 0.002F);
        ck_assert_float_eq_tol(first_minutia()->y, 20 * scales[y][1], 0.002F);
    }
    patch(&input, RESOLUTION_AT, 1, 2);
    patch(&input, FIRST_VIEW_AT + 4, 1000, 2);
    ASSERT_FAILS(read_input(), FPI_ERROR_LIMIT, "input: record 0 at byte 0: it claims 2 dpi");
}
END_TEST

START_TEST(reserved_values_mean_unknown) {
    put_record(&input, 1, NULL, 0);
    input.data[4] = '0'; /* the version as "020" */
    patch(&input, FIRST_VIEW_AT + 4, 0xc00ac01440fe, 6);
    const fpi_minutia *read = first_minutia();
    ck_assert(read->x == 10 && read->y == 20 && read->angle == 90);
    ck_assert(read->quality == 0 && read->type == FPI_MINUTIA_UNKNOWN);
}
END_TEST

/* Alone, before another record, and before padding. */
static void assert_tolerated(void) {
    size_t size = input.size;
    for (int followers = 0; followers < 4; followers++) {
        input.size = size;
        for (int i = 0; i < (followers & 1) * 100; i++)
            put(&input, 0, 1);
        if (followers & 2)
            put_record(&input, 3, NULL, 0);
        ASSERT_OK(read_input());
        ck_assert_uint_eq(fpi_prints_count(prints), followers & 2 ? 2 : 1);
        ck_assert_uint_eq(fpi_prints_view(prints, 0).minutia_count, 4);
    }
}

START_TEST(lengths_may_slip_by_two) {
    for (int slip = -2; slip <= 2; slip++)
        for (int field = 0; field < 2; field++) {
            input.size = 0;
            put_record(&input, 4, RIDGE_AREA, sizeof RIDGE_AREA);
            if (field == 0)
                patch(&input, LENGTH_AT, input.size + slip, 4);
            else
                patch(&input, input.size - sizeof RIDGE_AREA - 2, sizeof RIDGE_AREA + slip, 2);
            assert_tolerated();
            ck_assert_uint_eq(fpi_prints_view(prints, 0).ridge_count_count, 2);
        }
}
END_TEST

START_TEST(the_length_may_count_padding) {
    put_record(&input, 4, NULL, 0);
    put(&input, 0, 8);
    end_record(&input, 0);
    assert_tolerated();
}
END_TEST

START_TEST(the_last_extended_length_may_be_absent) {
    put_record(&input, 4, NULL, 0);
    input.size -= 2;
    end_record(&input, 0);
    assert_tolerated();
}
END_TEST

START_TEST(a_wrong_minutia_count_is_never_believed) {
    put_record(&input, 40, NULL, 0);
    for (int count = 0; count < 256; count++) {
        input.data[FIRST_VIEW_AT + 3] = (uint8_t)count;
        ck_assert_int_eq(read_input(), count == 40 ? FPI_OK : FPI_ERROR_FORMAT);
        ck_assert_uint_eq(fpi_prints_count(prints), count == 40);
    }
}
END_TEST

START_TEST(a_wrong_view_count_is_named) {
    begin_record(&input, 1);
    put_view(&input, 3, NULL, 0);
    put_view(&input, 3, NULL, 0);
    end_record(&input, 0);
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "says 72 bytes, but its views take 48");
}
END_TEST

START_TEST(a_hole_is_not_padding) {
    put_record(&input, 3, NULL, 0);
    input.size += 100000;
    put_record(&input, 3, NULL, 0);
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "record 1 at byte 48: damaged");
}
END_TEST

START_TEST(every_truncation_names_its_record) {
    put_record(&input, 3, NULL, 0);
    size_t start = begin_record(&input, 2);
    put_view(&input, 4, RIDGE_AREA, sizeof RIDGE_AREA);
    put_view(&input, 4, RIDGE_AREA, sizeof RIDGE_AREA);
    end_record(&input, start);
    while (--input.size > start) {
        ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "input: record 1 at byte 48: truncated");
        ck_assert_uint_eq(fpi_prints_count(prints), 1);
    }
}
END_TEST

START_TEST(an_area_length_may_omit_its_header) {
    const uint8_t areas[] = {2, 33, 0, 2, 9, 9, 0, 1, 0, 4, 0, 1, 4, 6};
    fpi_print_view view = view_with(areas, sizeof areas);
    ck_assert_uint_eq(view.ridge_count_count, 1);
    ck_assert_mem_eq(view.ridge_counts, (&(fpi_ridge_count){0, 3, 6}), sizeof(fpi_ridge_count));
}
END_TEST

START_TEST(useless_ridge_counts_are_dropped) {
    const uint8_t area[] = {0, 1, 0, 20, 2, 1, 0, 0, 2, 2, 5, 3, 5, 5, 1, 255, 15, 2, 3, 0};
    fpi_print_view view = view_with(area, sizeof area);
    ck_assert_uint_eq(view.ridge_count_count, 1);
    ck_assert_mem_eq(view.ridge_counts, (&(fpi_ridge_count){1, 2, 0}), sizeof(fpi_ridge_count));
}
END_TEST

START_TEST(ridge_counts_may_number_from_zero) {
    const uint8_t area[] = {0, 1, 0, 11, 0, 0, 3, 5, 1, 2, 6};
    const fpi_ridge_count expected[] = {{0, 3, 5}, {1, 2, 6}};
    fpi_print_view view = view_with(area, sizeof area);
    ck_assert_uint_eq(view.ridge_count_count, 2);
    ck_assert_mem_eq(view.ridge_counts, expected, sizeof expected);
}
END_TEST

START_TEST(cores_are_read_as_far_as_they_go) {
    const uint8_t area[] = {0, 2, 0, 18, 3, 0, 5, 0, 6, 0x41, 0, 0, 8, 64, 0x40, 1, 0, 1};
    const fpi_point expected[] = {{5, 6, 0, 0, 0}, {256, 8, 16384, 0, 1}};
    fpi_print_view view = view_with(area, sizeof area);
    ck_assert_uint_eq(view.core_count, 2);
    ck_assert_int_eq(memcmp(view.cores, expected, sizeof expected), 0);
}
END_TEST

START_TEST(ansi_378_is_never_taken_for_iso) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 500; trial++) {
        uint8_t count = (uint8_t)trial;
        uint64_t length = 26 + 6 + 6 * (uint64_t)count;
        input.size = 0;
        put_bytes(&input, "FMR\0 20", 8);
        put(&input, trial % 2 ? length : length + 4, trial % 2 ? 2 : 6);
        put(&input, trial % 3 ? fpi_random(&seed) : 0, 6); /* vendor, product and device */
        put(&input, 0x019001f400c500c5, 8);
        put(&input, 1 << 8, 2);
        put_view(&input, count, NULL, 0);
        ASSERT_OK(read_input());
        ck_assert(count == 0 || fpi_prints_minutiae(prints, 0, NULL)->angle == 128);
    }
}
END_TEST

START_TEST(corruption_is_refused_or_keeps_the_numbering) {
    put_random_records(&input, 3, 6, prints);
    size_t views = fpi_prints_count(prints), refused = 0;
    uint64_t seed = 4;
    for (int trial = 0; trial < 4000; trial++) {
        uint8_t *byte = &input.data[fpi_random(&seed) % input.size], before = *byte;
        *byte = trial % 2 ? (uint8_t)fpi_random(&seed) : (uint8_t)(before ^ 1 << trial % 8);
        if (read_input() == FPI_OK)
            ck_assert_uint_eq(fpi_prints_count(prints), views);
        else
            refused += strncmp(error.message, "input: record ", 14) == 0;
        *byte = before;
    }
    ck_assert_uint_gt(refused, 100);
}
END_TEST

Suite *test_suite(void) {
    prints = new_prints();
    return SUITE_OF("iso2005", random_records_round_trip, each_axis_is_scaled_to_500_dpi,
                    reserved_values_mean_unknown, lengths_may_slip_by_two,
                    the_length_may_count_padding, the_last_extended_length_may_be_absent,
                    a_wrong_minutia_count_is_never_believed, a_wrong_view_count_is_named,
                    a_hole_is_not_padding, every_truncation_names_its_record,
                    an_area_length_may_omit_its_header, useless_ridge_counts_are_dropped,
                    ridge_counts_may_number_from_zero, cores_are_read_as_far_as_they_go,
                    ansi_378_is_never_taken_for_iso, corruption_is_refused_or_keeps_the_numbering);
}
