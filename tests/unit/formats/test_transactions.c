/* ANSI/NIST-ITL: the four blocks, the markup, and the deviations that are tolerated. */
#include "records.h"

static fpi_prints *prints;
static specimen view;

static fpi_status read_input(void) {
    return read_bytes(input.data, input.size, prints);
}

#define READ(...) (input.size = 0, PUT_TRANSACTION(&input, __VA_ARGS__), read_input())

static fpi_status read_block(block kind, const char *more_fields) {
    return READ(type9_of(kind, 1, &view, more_fields), TYPE14);
}

static uint64_t attribute(uint32_t key) {
    return fpi_prints_get(prints, 0, key);
}

static const fpi_minutia *minutiae(void) {
    return fpi_prints_minutiae(prints, 0, NULL);
}

START_TEST(every_block_round_trips_wherever_its_image_lies) {
    for (int trial = 0; trial < 60; trial++) {
        block kind = trial % BLOCKS;
        view = specimen_of(trial, 8 + 2 * trial);
        const char *type9 = type9_of(kind, 1, &view, ""), *image = trial % 5 ? TYPE14 : "4.1";
        ASSERT_OK(trial % 3 ? READ("2.002:0", "4.7", type9, image) : READ(image, "4.7", type9));
        ck_assert_str_eq(notes, "");
        assert_specimen(prints, 0, &view, kind == M1 ? 0.51F : 0.11F);
        ck_assert_uint_eq(attribute(FPI_ATTRIBUTE_WIDTH), SPECIMEN_WIDTH);
        if (kind != STANDARD)
            assert_directions(prints, 0, &view);
    }
}
END_TEST

START_TEST(without_its_image_a_standard_print_only_shifts) {
    ASSERT_OK(READ("9.2:1;9.12:1~02540508270|2~05081016090"));
    const fpi_minutia wanted[] = {{.x = 50, .y = 100, .angle = 90}, {.x = 100, .angle = 270}};
    assert_minutiae_near(prints, 0, wanted, 2, 0.001F, 0);
}
END_TEST

START_TEST(grades_become_qualities) {
    ASSERT_OK(
        READ("9.2:1;9.12:1~00010001000~2|2~00020002000~63|3~00030003000~1|4~00040004000~n/a~b"));
    ck_assert(minutiae()[0].quality == 100 && minutiae()[1].quality == 1);
    ck_assert(minutiae()[2].quality == 0 && minutiae()[3].quality == 0);
    ck_assert_int_eq(minutiae()[3].type, FPI_MINUTIA_BIFURCATION);
}
END_TEST

START_TEST(m1_trusts_itself_then_its_image_then_the_caller_most) {
    const float x = (float)(long)(view.print.minutiae->x + 0.5F);
    const char *image = "13.2:1;13.6:20;13.7:20;13.8:2;13.9:394;13.10:394";
    ASSERT_OK(READ(type9_of(M1, 1, &view, ""), image));
    ck_assert(minutiae()->x == x && attribute(FPI_ATTRIBUTE_WIDTH) == SPECIMEN_WIDTH);
    ASSERT_OK(READ(type9_of(M1, 1, &view, "9.130:0"), image));
    ck_assert_float_eq(minutiae()->x, x / 2);
    ASSERT_OK(READ(type9_of(M1, 1, &view, "9.130:0")));
    ASSERT_NOTED("500 dpi is assumed");
    set_option(FPI_OPTION_RESOLUTION, 250);
    ASSERT_OK(read_block(M1, ""));
    ck_assert_float_eq(minutiae()->x, x * 2);
    ASSERT_OK(read_block(IAFIS, "")); /* millimetres have no resolution */
    assert_specimen(prints, 0, &view, 0.11F);
}
END_TEST

START_TEST(a_type4_may_have_the_transactions_resolution) {
    PUT_TRANSACTION(&input, type9_of(STANDARD, 1, &view, ""), "4.1");
    memcpy((char *)memmem(input.data, input.size, "1.012:", 6) + 6, "39.37", 5);
    input.data[input.size - 22 + 12] = 1;
    ASSERT_OK(read_input());
    ck_assert_float_eq_tol(minutiae()->y, view.print.minutiae->y - SPECIMEN_HEIGHT / 2.0F, 0.11F);
}
END_TEST

START_TEST(stray_fields_and_other_blocks_do_no_harm) {
    ASSERT_OK(read_block(IAFIS, "9.011:1;9.016:text;9.012:1~garbage;9.300:9~9;9.331:;9.175:x"));
    assert_specimen(prints, 0, &view, 0.11F);
}
END_TEST

START_TEST(fillers_are_no_directions) {
    ASSERT_OK(read_block(IAFIS, "9.021:10001000~000~0000;9.022:20002000~000~000~000~0000"));
    ck_assert(!fpi_prints_cores(prints, 0, NULL)->has_angle);
    ck_assert(!fpi_prints_deltas(prints, 0, NULL)->has_angles);
    ASSERT_OK(read_block(EFS, "9.320:100~100~0"));
    ck_assert(fpi_prints_cores(prints, 0, NULL)->has_angle);
}
END_TEST

START_TEST(neighbours_may_count_from_zero) {
    ASSERT_OK(READ("9.2:1;9.12:1~00010001000~0~A~1,4~0,0|2~00020009000~0~A~0,4~2,7|3~00030003000"));
    const fpi_ridge_count wanted[] = {{0, 1, 4}, {1, 0, 4}, {1, 2, 7}};
    size_t count;
    const fpi_ridge_count *counts = fpi_prints_ridge_counts(prints, 0, &count);
    ck_assert_uint_eq(count, 3);
    ck_assert_mem_eq(counts, wanted, sizeof wanted);
    ASSERT_OK(READ("9.2:1;9.12:1~00010001000~0~A~3,4|3~00020009000|4~00030003000"));
    ck_assert_ptr_null(fpi_prints_ridge_counts(prints, 0, NULL));
}
END_TEST

START_TEST(orientation_and_mirroring_are_kept) {
    const struct {
        block kind;
        const char *fields;
        uint64_t tilt, uncertainty, mirroring;
    } cases[] = {
        {EFS, "", 0, 180, FPI_MIRRORED_NO},
        {EFS, "9.301:-36~20;9.315:L", 324, 20, FPI_MIRRORED_YES},
        {EFS, "9.301:90;9.315:U", 90, 15, FPI_MIRRORED_POSSIBLY},
        {EFS, "9.301:0~0", 0, 0, FPI_MIRRORED_NO},
        {EFS, "9.301:10~999", 10, 180, FPI_MIRRORED_NO},
        {IAFIS, "9.003:4;9.020:25", 0, 25, FPI_MIRRORED_NO},
        {IAFIS, "9.003:4;9.020:0", 0, 180, FPI_MIRRORED_NO},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_OK(read_block(cases[i].kind, cases[i].fields));
        ck_assert_uint_eq(attribute(FPI_ATTRIBUTE_TILT), cases[i].tilt);
        ck_assert_uint_eq(attribute(FPI_ATTRIBUTE_TILT_UNCERTAINTY), cases[i].uncertainty);
        ck_assert_uint_eq(attribute(FPI_ATTRIBUTE_MIRRORING), cases[i].mirroring);
        assert_minutiae_near(prints, 0, view.print.minutiae, view.print.count, 0.11F, 0.51F);
    }
}
END_TEST

START_TEST(positions_become_fingers) {
    const struct {
        block kind;
        const char *fields;
        uint64_t finger, possible;
    } cases[] = {
        {EFS, "9.302:8~DST~R", 8, 1 << 8}, {EFS, "9.302:1|2|3|4|5|6|7|8|9|10", 0, 0x7fe},
        {EFS, "9.302:2|0", 0, 0},          {EFS, "9.302:2|18", 0, 0},
        {EFS, "9.302:2|20", 2, 1 << 2},    {EFS, "9.302:13", 0, 0x3c},
        {STANDARD, "9.006:12", 6, 0},      {STANDARD, "9.003:7;9.006:02|07", 0, 0x84},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_OK(read_block(cases[i].kind, cases[i].fields));
        ck_assert_uint_eq(attribute(FPI_ATTRIBUTE_FINGER), cases[i].finger);
        ck_assert_uint_eq(attribute(FPI_ATTRIBUTE_POSSIBLE_FINGERS), cases[i].possible);
    }
}
END_TEST

static void assert_region(size_t corners, float last_x, float last_y) {
    size_t count;
    const fpi_vertex *region = fpi_prints_region(prints, 0, &count);
    ck_assert_uint_eq(count, corners);
    ck_assert_float_eq_tol(region[count - 1].x, last_x, 0.01F);
    ck_assert_float_eq_tol(region[count - 1].y, last_y, 0.01F);
}

START_TEST(a_region_lies_in_the_frame_of_the_minutiae) {
    ASSERT_OK(read_block(EFS, "9.300:1016~2032~254~508"));
    assert_region(4, 50, 500);
    ASSERT_OK(read_block(EFS, "9.300:1016~2032~254~508~0,0-1016,0-508,1016"));
    assert_region(3, 150, 300);
    ASSERT_OK(read_block(IAFIS, "9.003:4;9.018:00000000|10160000|05081016"));
    assert_region(3, 100, 200);
    ASSERT_OK(read_block(EFS, "9.300:1016~2032~254~508~0,0-1016,x-508,1016"));
    ck_assert_ptr_null(fpi_prints_region(prints, 0, NULL));
    ASSERT_NOTED("no polygon");
}
END_TEST

START_TEST(a_tenprint_is_one_subject_without_its_palms) {
    ASSERT_OK(READ(type9_of(M1, 1, &view, ""), type9_of(M1, 2, &view, "9.134:21"),
                   type9_of(EFS, 3, &view, "9.302:0"), "15.002:3", "9.2:4;9.3:1;9.6:4;9.035:secret",
                   type9_of(IAFIS, 5, &view, "")));
    ck_assert_str_eq(outline(prints), "20 0 20");
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(fpi_prints_get(prints, i, FPI_ATTRIBUTE_SUBJECT),
                         i ? FPI_SUBJECT_SAME : FPI_SUBJECT_NEW);
    ASSERT_NOTED("IDC 2 is of a palm");
    ASSERT_NOTED("IDC 3 is of a palm");
    ASSERT_NOTED("IDC 4 has only a vendor's own block");
}
END_TEST

START_TEST(what_holds_no_finger_says_why) {
    ASSERT_FAILS(READ("2.002:0", "4.1", TYPE14), FPI_ERROR_NO_MINUTIAE, "need an extractor");
    ASSERT_FAILS(READ("9.2:1;9.300:9~9;9.334:Y", TYPE14), FPI_ERROR_NO_MINUTIAE, "extractor");
    ASSERT_FAILS(READ("9.2:1;9.12:1~1250125011231"), FPI_ERROR_NO_MINUTIAE, "only palms");
    ASSERT_FAILS(READ("9.2:1;9.176:x"), FPI_ERROR_FORMAT, "unsupported");
}
END_TEST

START_TEST(bad_minutiae_are_named) {
    ASSERT_FAILS(read_block(M1, "9.136:21"), FPI_ERROR_FORMAT,
                 "says 21 minutiae, but 9.137 has 20");
    ASSERT_FAILS(READ("9.2:7;9.331:1~2~3|4~x~6"), FPI_ERROR_FORMAT,
                 "Type-9 with IDC 7: subfield 2 of field 9.331");
    ASSERT_FAILS(READ("9.2:7;9.331:99999~2~3"), FPI_ERROR_LIMIT, "16383");
}
END_TEST

START_TEST(a_print_may_have_two_thousand_minutiae) {
    static bytes fields;
    put_text(&fields, "9.2:1;9.331:");
    for (int i = 0; i < FPI_MAX_MINUTIAE; i++)
        put_text(&fields, "%d~%d~0|", i, i * i % 5000);
    ASSERT_OK(READ((const char *)fields.data));
    ck_assert_str_eq(outline(prints), "2000");
    put_text(&fields, "1~1~1");
    ASSERT_FAILS(READ((const char *)fields.data), FPI_ERROR_LIMIT, "the limit is 2000");
}
END_TEST

START_TEST(every_truncation_is_refused) {
    PUT_TRANSACTION(&input, "9.2:1;9.331:1~2~3", TYPE14, "4.2");
    while (--input.size) {
        ck_assert_int_eq(read_input(), FPI_ERROR_FORMAT);
        ck_assert_uint_eq(fpi_prints_count(prints), 0);
    }
}
END_TEST

START_TEST(skipping_keeps_the_numbers_or_fails) {
    const char *good = "9.2:1;9.331:1~2~3", *palm = "9.2:2;9.302:21";
    set_option(FPI_OPTION_SKIP_BAD, 1);
    PUT_TRANSACTION(&input, good, palm, "9.2:3;9.331:x");
    PUT_TRANSACTION(&input, TYPE14);
    size_t third = input.size;
    PUT_TRANSACTION(&input, good);
    PUT_TRANSACTION(&input, good, TYPE14, good, good);
    input.size -= 60;
    ASSERT_OK(read_input());
    ck_assert_str_eq(outline(prints), "- - - 1 - - -");
    input.data[third + 10] = '3'; /* a length that swallows the next transaction */
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "cannot be skipped");
}
END_TEST

Suite *test_suite(void) {
    prints = new_prints();
    view = specimen_of(1, 20);
    return SUITE_OF("transactions", every_block_round_trips_wherever_its_image_lies,
                    without_its_image_a_standard_print_only_shifts, grades_become_qualities,
                    m1_trusts_itself_then_its_image_then_the_caller_most,
                    a_type4_may_have_the_transactions_resolution,
                    stray_fields_and_other_blocks_do_no_harm, fillers_are_no_directions,
                    neighbours_may_count_from_zero, orientation_and_mirroring_are_kept,
                    positions_become_fingers, a_region_lies_in_the_frame_of_the_minutiae,
                    a_tenprint_is_one_subject_without_its_palms, what_holds_no_finger_says_why,
                    bad_minutiae_are_named, a_print_may_have_two_thousand_minutiae,
                    every_truncation_is_refused, skipping_keeps_the_numbers_or_fails);
}
