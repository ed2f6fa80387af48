/* Rows of numbers land in the canonical frame, or none does. */
#include "core/maths.h"
#include "print/prints.h"
#include "texts.h"

#include <stdio.h>

#include <math.h>

static fpi_status append(fpi_prints *prints, const double *rows, uint32_t columns,
                         const uint64_t *counts, size_t print_count, reading how) {
    fpi_options *options;
    fpi_status status = options_for(fpi_prints_context(prints), how, &options);
    if (status == FPI_OK)
        status =
            fpi_prints_append_rows(prints, rows, columns, counts, print_count, options, &error);
    fpi_options_release(options);
    return status;
}

START_TEST(each_convention_gives_its_frame) {
    static const struct {
        reading how;
        double angle;
        fpi_minutia wanted;
    } cases[] = {
        {{.convention = "iso"}, -30, {10, 20, 330, 0, 0, 0}},
        {{.convention = "iso", .resolution = 1000}, 30, {5, 10, 30, 0, 0, 0}},
        {{.convention = "nbis"}, 236, {10, 180, 56, 0, 0, 0}},
        {{.convention = "nbis", .resolution = 250}, 0, {20, 360, 180, 0, 0, 0}},
        {{.convention = "NBIS-M1"}, 28, {10, 20, 56, 0, 0, 0}},
        {{.convention = "top-left,256ths,ccw"}, 64, {10, 20, 90, 0, 0, 0}},
        {{.convention = "top-left,radians,cw"}, FPI_PI / 2, {10, 20, 270, 0, 0, 0}},
        {{.convention = "top-right,2deg,cw,+90"}, 10, {90, 20, 70, 0, 0, 0}},
        {{.convention = "bottom-right,degrees,ccw,-180"}, 10, {90, 180, 190, 0, 0, 0}},
    };
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < FPI_LENGTH(cases); i++) {
        const double rows[] = {10, 20, cases[i].angle, 100, 200, 0};
        ASSERT_OK(append(prints, rows, 3, (const uint64_t[]){2}, 1, cases[i].how));
        assert_minutia(prints, i, 0, cases[i].wanted);
    }
    fpi_prints_release(prints);
}
END_TEST

static const double ROWS[] = {1, 2, 3, 40, 1, 5, 6, 7, 1, 2, 9, 10, 11, 0.25, 0};
static const uint64_t COUNTS[] = {2, 0, 1};
static const reading ISO = {.convention = "iso"};

START_TEST(counts_divide_the_rows) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(append(prints, ROWS, 5, COUNTS, 3, ISO));
    ck_assert_uint_eq(fpi_prints_count(prints), 3);
    assert_minutia(prints, 0, 1, (fpi_minutia){5, 6, 7, 1, FPI_MINUTIA_BIFURCATION, 0});
    ck_assert_uint_eq(minutia_count(prints, 1), 0);
    assert_minutia(prints, 2, 0, (fpi_minutia){9, 10, 11, 25, 0, 0});
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_fault_appends_nothing) {
    static const struct {
        const char *convention;
        double row[5];
        fpi_status status;
        const char *message;
    } cases[] = {
        {NULL, {0}, FPI_ERROR_ARGUMENT, "need a convention"},
        {"top-left,degrees", {0}, FPI_ERROR_ARGUMENT, "ORIGIN,UNIT,SENSE"},
        {"middle,degrees,cw", {0}, FPI_ERROR_ARGUMENT, "ORIGIN,UNIT,SENSE"},
        {"top-left,grads,cw", {0}, FPI_ERROR_ARGUMENT, "ORIGIN,UNIT,SENSE"},
        {"top-left,deg,cw,up", {0}, FPI_ERROR_ARGUMENT, "ORIGIN,UNIT,SENSE"},
        {"nbis-m1", {1, 1, 180}, FPI_ERROR_ARGUMENT, "print 1: minutia 0: the angle 180 is too"},
        {"top-left,rad,cw", {1, 1, 45}, FPI_ERROR_ARGUMENT, "too large for radians"},
        {"nbis", {1, NAN, 1}, FPI_ERROR_ARGUMENT, "not a number"},
        {"iso", {1, 1, 1, 101}, FPI_ERROR_ARGUMENT, "quality 101"},
        {"iso", {1, 1, 1, 1, 1.5}, FPI_ERROR_ARGUMENT, "type 1.5"},
        {"iso", {16384, 1, 1}, FPI_ERROR_LIMIT, "16383"},
        {"nbis", {1e300, 1e300, 1}, FPI_ERROR_LIMIT, "16383"},
    };
    fpi_prints *prints = new_prints();
    ASSERT_OK(append(prints, ROWS, 5, COUNTS, 1, ISO));
    for (size_t i = 0; i < FPI_LENGTH(cases); i++) {
        const double *bad = cases[i].row;
        const double rows[] = {1, 2, 3, 4, 1, bad[0], bad[1], bad[2], bad[3], bad[4]};
        ASSERT_FAILS(append(prints, rows, 5, (const uint64_t[]){1, 1}, 2,
                            (reading){.convention = cases[i].convention}),
                     cases[i].status, cases[i].message);
    }
    ASSERT_FAILS(append(prints, ROWS, 2, COUNTS, 1, ISO), FPI_ERROR_ARGUMENT, "3 to 5 columns");
    ASSERT_FAILS(append(prints, NULL, 3, COUNTS, 1, ISO), FPI_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(append(prints, ROWS, 3, (const uint64_t[]){2001}, 1, ISO), FPI_ERROR_LIMIT,
                 "2000");
    ck_assert_uint_eq(fpi_prints_count(prints), 1);
    fpi_prints_release(prints);
}
END_TEST

static int32_t stop(void *user, const char *stage, double fraction) {
    (void)user, (void)stage, (void)fraction;
    return 1;
}

START_TEST(a_long_call_can_be_stopped) {
    static const uint64_t empty[10000];
    fpi_prints *prints = new_prints();
    fpi_options *options;
    ASSERT_OK(options_for(fpi_prints_context(prints), ISO, &options));
    fpi_options_set_progress(options, stop, NULL);
    ASSERT_FAILS(fpi_prints_append_rows(prints, NULL, 3, empty, FPI_LENGTH(empty), options, &error),
                 FPI_ERROR_CANCELLED, "");
    ck_assert_uint_eq(fpi_prints_count(prints), 0);
    fpi_options_release(options);
    fpi_prints_release(prints);
}
END_TEST

static fpi_status append_three(fpi_context *context) {
    fpi_prints *prints;
    fpi_status status = fpi_prints_create(context, &prints, &error);
    if (status == FPI_OK)
        status = append(prints, ROWS, 5, COUNTS, 3, ISO);
    ck_assert_uint_eq(fpi_prints_count(prints), status == FPI_OK ? 3 : 0);
    fpi_prints_release(prints);
    return status;
}

START_TEST(every_allocation_may_fail) {
    fail_each_allocation(1, append_three);
}
END_TEST

START_TEST(other_units_make_a_print_unsearchable) {
    static const struct {
        const char *convention, *cause;
        double pixel, degree;
    } cases[] = {{"iso", NULL, 1, 1},
                 {"iso", NULL, 0.11, 1},
                 {"iso", "radians", 1, 0.01745},
                 {"nbis", "radians", 1, -0.01745},
                 {"iso", "other units", 0.0254, 1}};
    for (size_t i = 0; i < FPI_LENGTH(cases); i++) {
        char text[1024] = "x,y,angle\n";
        for (int k = 0; k < 12; k++)
            (void)snprintf(text + strlen(text), 64, "%.4f,%.4f,%.4f\n", 40 * k * cases[i].pixel,
                           k * k * 4 * cases[i].pixel, 32 * k * cases[i].degree);
        fpi_prints *prints = new_prints();
        ASSERT_OK(read_text(text, (reading){.convention = cases[i].convention}, prints));
        const char *defect = fpi_prints_defect(prints, 0);
        ck_assert(cases[i].cause ? defect && strstr(defect, cases[i].cause) : !defect);
        fpi_prints_release(prints);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("conventions", other_units_make_a_print_unsearchable,
                    each_convention_gives_its_frame, counts_divide_the_rows,
                    a_fault_appends_nothing, a_long_call_can_be_stopped, every_allocation_may_fail);
}
