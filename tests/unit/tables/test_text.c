/* .xyt, .min and tables of minutiae, as people save them. */
#include "texts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const reading PLAIN, ISO = {.convention = "iso"}, NBIS = {.convention = "nbis"};

static const char MIN[] = "Image (w,h) 1600 1400\n\n3 Minutiae Detected\n\n"
                          "   0 :   50, 1263 :  3 :  0.141 :RIG : DIS :  1 :   61,1361;  4 \n"
                          "   1 :   61, 1361 : 31 :  0.990 :BIF : APP :  4 :    9,   9;  1 :"
                          "   70,  80; 12 \n"
                          "   2 :   70,   80 :  8 :  0.000 :RIG : APP :  0 \n";

static const char TABLE[] = "print,id,subject,finger,impression,tags,label,x,y,angle,quality,type\n"
                            "0,7,3,right_thumb,rolled,0x10,one,10.5,20,30.25,40,ending\n"
                            "0,7,3,right_thumb,rolled,0x10,one,11,21.75,31,41,BIF\n"
                            "1,18446744073709551615,3,10,4,5,two,12,22,32,0,0\n";

static fpi_prints *read_well(const char *text, reading how) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(read_text(text, how, prints));
    return prints;
}

START_TEST(xyt_follows_the_option) {
    fpi_prints *prints = read_well("10 20 30 40\n50 100 70 80\n", NBIS);
    ASSERT_OK(
        read_text("10 20 30\n", (reading){.convention = "nbis-m1", .resolution = 1000}, prints));
    assert_minutia(prints, 0, 0, (fpi_minutia){10, 80, 210, 40, 0, 0});
    assert_minutia(prints, 1, 0, (fpi_minutia){5, 10, 60, 0, 0, 0});
    ck_assert_str_eq(fpi_prints_label(prints, 0), "input");
    fpi_prints_release(prints);
}
END_TEST

START_TEST(only_mindtcts_own_marks_settle_the_convention) {
    fpi_prints *prints = read_well("10 90 236\n10 20 11\n30 40 349\n", PLAIN);
    assert_minutia(prints, 0, 1, (fpi_minutia){10, 70, 191, 0, 0, 0});
    static const char *const unsettled[] = {
        "10 90 169\n10 20 11\n30 40 90\n",  "10 90 236\n10 20 17\n30 40 349\n",
        "10 20 236\n10 90 11\n30 40 349\n", "30 90 236\n10 20 11\n30 40 349\n",
        "10 90 236\n20 20 11\n30 40 349\n", "x y t\n10 90 236\n10 20 11\n",
    };
    for (size_t i = 0; i < FPI_LENGTH(unsettled); i++)
        ASSERT_FAILS(read_text(unsettled[i], (reading){.skip_bad = true}, prints),
                     FPI_ERROR_ARGUMENT, "name the convention");
    ASSERT_FAILS(read_text("1 2 3\n4 5 236\n", (reading){.convention = "nbis-m1"}, prints),
                 FPI_ERROR_FORMAT, "input: line 2: the angle 236 is too large");
    fpi_prints_release(prints);
}
END_TEST

START_TEST(min_fixes_its_own_convention) {
    fpi_prints *prints = read_well(MIN, NBIS);
    ASSERT_OK(read_text(strstr(MIN, "3 Min"), (reading){.resolution = 1000}, prints));
    assert_minutia(prints, 0, 0, (fpi_minutia){50, 1263, 56.25F, 14, FPI_MINUTIA_ENDING, 0});
    assert_minutia(prints, 0, 1, (fpi_minutia){61, 1361, 101.25F, 99, FPI_MINUTIA_BIFURCATION, 0});
    assert_minutia(prints, 1, 2, (fpi_minutia){35, 40, 0, 0, FPI_MINUTIA_ENDING, 0});
    ASSERT_ATTRIBUTE(prints, 0, WIDTH, 1600);
    ASSERT_ATTRIBUTE(prints, 0, HEIGHT, 1400);
    size_t count;
    const fpi_ridge_count *counts = fpi_prints_ridge_counts(prints, 0, &count);
    const fpi_ridge_count wanted[] = {{0, 1, 4}, {1, 2, 12}};
    ck_assert_uint_eq(count, 2);
    ck_assert_mem_eq(counts, wanted, sizeof wanted);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_table_gives_attributes) {
    fpi_prints *prints = read_well(TABLE, ISO);
    ck_assert_uint_eq(fpi_prints_count(prints), 2);
    assert_minutia(prints, 0, 0, (fpi_minutia){10.5F, 20, 30.25F, 40, FPI_MINUTIA_ENDING, 0});
    assert_minutia(prints, 0, 1, (fpi_minutia){11, 21.75F, 31, 41, FPI_MINUTIA_BIFURCATION, 0});
    ASSERT_ATTRIBUTE(prints, 0, ID, 7);
    ASSERT_ATTRIBUTE(prints, 0, SUBJECT, 3);
    ASSERT_ATTRIBUTE(prints, 0, FINGER, 1);
    ASSERT_ATTRIBUTE(prints, 0, IMPRESSION, FPI_IMPRESSION_LIVE_ROLLED);
    ASSERT_ATTRIBUTE(prints, 0, TAGS, 16);
    ASSERT_ATTRIBUTE(prints, 1, ID, UINT64_MAX);
    ASSERT_ATTRIBUTE(prints, 1, FINGER, 10);
    ASSERT_ATTRIBUTE(prints, 1, IMPRESSION, FPI_IMPRESSION_LATENT);
    ck_assert_str_eq(fpi_prints_label(prints, 1), "two");
    fpi_prints_release(prints);
}
END_TEST

START_TEST(it_reads_alike_however_it_was_saved) {
    const char *const clean[] = {TABLE, "10.5,20,30,40\n50,100,70.25,80\n"};
    for (size_t i = 0; i < FPI_LENGTH(clean); i++) {
        fpi_prints *wanted = read_well(clean[i], ISO), *prints = new_prints();
        for (size_t way = 0; way < WAYS_OF_SAVING; way++) {
            saved file = save_as(clean[i], way);
            fpi_prints_clear(prints);
            ck_assert_msg(read_bytes(file.bytes, file.size, ISO, prints) == FPI_OK, "way %zu: %s",
                          way, error.message);
            assert_identical(prints, wanted);
        }
        fpi_prints_release(prints);
        fpi_prints_release(wanted);
    }
}
END_TEST

START_TEST(other_habits_read_alike_too) {
    static const char *const texts[] = {
        "# x y angle\n1.5e+01 2.0e1 -3E1\n",
        "x,y,angle\n# y,x,angle\n15,20,330\n",
        "# columns: x y angle\n15 20 330\n",
        "Plot of x and y and angle\nAngle (deg);Y;note;X (px)\n330;20;\"a;\n\"\"b\";15\n",
        ",x,y,theta,quality,type\n0,15.0,20.0,330.0,NaN,NA\n",
        "x,y,angle,region,width\n15,20,\u221230,upper,1.5\n",
        "n a b c x y angle\n1 2 3 4 15 20 330\n",
        "x,y,angle,dpi\n30,40,330,1000\n",
        "x,y,angle,convention\n15,20,165,nbis-m1\n",
        "x;y;angle\n15,000;20,000;330,000\n\x1a",
        "BM P5 scans\n\n15\t20 330\n",
    };
    for (size_t i = 0; i < FPI_LENGTH(texts); i++) {
        fpi_prints *prints = read_well(texts[i], ISO);
        ck_assert_uint_eq(minutia_count(prints, 0), 1);
        assert_minutia(prints, 0, 0, (fpi_minutia){15, 20, 330, 0, 0, 0});
        fpi_prints_release(prints);
    }
}
END_TEST

START_TEST(names_of_prints_are_not_taken_for_codes) {
    fpi_prints *prints = read_well("finger,impression,x,y,angle\n012-3,4,1,1,1\n012-3,4,2,2,2\n"
                                   "012-3,5,3,3,3\n7,5,4,4,4\n,,5,5,5\nleft ring,latent,6,6,6\n",
                                   ISO);
    ck_assert_uint_eq(fpi_prints_count(prints), 4);
    ck_assert_str_eq(fpi_prints_label(prints, 1), "012-3_5");
    ck_assert_uint_eq(minutia_count(prints, 2), 2);
    ASSERT_ATTRIBUTE(prints, 2, FINGER, 0);
    ASSERT_ATTRIBUTE(prints, 2, IMPRESSION, FPI_IMPRESSION_UNKNOWN);
    ASSERT_ATTRIBUTE(prints, 3, FINGER, 9);
    ASSERT_ATTRIBUTE(prints, 3, IMPRESSION, FPI_IMPRESSION_LATENT);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_deleted_print_joins_no_two_people) {
    fpi_prints *prints =
        read_well("print,subject,x,y,angle\n0,(new),1,1,1\n2,(same),2,2,2\n3,(same),3,3,3\n", ISO);
    ASSERT_ATTRIBUTE(prints, 1, SUBJECT, FPI_SUBJECT_NEW);
    ASSERT_ATTRIBUTE(prints, 2, SUBJECT, FPI_SUBJECT_SAME);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(joined_files_stay_apart) {
    char twice[2 * sizeof TABLE + 3];
    snprintf(twice, sizeof twice, "%s\xef\xbb\xbf%s", TABLE, TABLE);
    fpi_prints *prints = read_well(twice, ISO), *wanted = read_well(TABLE, ISO);
    ASSERT_OK(read_text(TABLE, ISO, wanted));
    assert_identical(prints, wanted);
    fpi_prints_release(prints);
    fpi_prints_release(wanted);
}
END_TEST

START_TEST(faults_name_the_line_and_the_cause) {
    static const char *const faults[][2] = {
        {"x,y,angle\n1,2,3\n\n1,\x1b[2J,3\n", "line 4: the y \"?[2J\" is not a number"},
        {"x,y,angle\n1,2\n", "line 2: the angle is missing"},
        {"x,y,angle\n1,5,2,3\n", "line 2: 4 columns in a table of 3"},
        {"1 2 3 4\n5 6 7\n", "line 2: 3 columns in a table of 4"},
        {"row col angle\n1 2 3\n", "line 1 is neither a header"},
        {"row\tcol\tangle\n\n1\t2\t3\n", "line 1 is neither a header"},
        {"1 2 O\n1 2 3\n", "line 1 is neither a header"},
        {"1 2 3 4 5\n", "line 1 is neither a header"},
        {"x,y,angle\n", "lists no minutiae"},
        {"x,y,angle,theta\n1,2,3,4\n", "\"angle\" and \"theta\" mean the same"},
        {"x;y;angle\n1.234;20;30\n", "line 2: the point in x or y may mark decimals or thousands"},
        {"x;y;angle\n1.234,5;20;30\n", "without a thousands separator"},
        {"print,x,y,angle\n0,1,2,3\nEnd of list\n", "line 3: the x is missing"},
        {"print,x,y,angle\n0,1,2,3\nTotal:,1,2,3\n", "line 3: this row sums up"},
        {"x,y,angle,type\n1,2,3,dot\n", "the type \"dot\""},
        {"x,y,angle,dpi\n1,2,3,197\n", "the resolution \"197\""},
        {"x,y,angle,convention\n1,2,3,mine\n", "line 2: the convention \"mine\""},
        {"id,x,y,angle\n1.23E+17,1,2,3\n", "\"1.23E+17\" is not exact, as a spreadsheet"},
        {"id,x,y,angle\n9007199254740992.0,1,2,3\n", "is not exact"},
        {"id,x,y,angle\n1,1,2,3\n2,4,5,6\n", "line 3: the id starts another print after one"},
        {"print,x,y,angle\n1,1,2,3\n2,4,5,6\n1,7,8,9\n", "line 4: this print began further up"},
        {"print,tags,x,y,angle\n1,1,1,2,3\n1,2,4,5,6\n", "line 3: the column tags differs"},
        {"x,y,angle\n1,2,3\nx,y,angle\n4,5,6\n", "line 4: a header stands above this row"},
        {"x,y,angle,label\n1,2,3,\"a\n4,5,6,b\n", "line 2: a quote opens here and never closes"},
        {"x,y,angle,label\n1,2,3,caf\xe9\n", "save the file as UTF-8"},
        {"x,y,angle,convention,cores\n1,2,3,iso,[1]\n", "the column cores is not a list"},
        {"2 Minutiae Detected\n0 : 1, 2 : 3 : 0.5 :RIG : APP : 0\n", "cut short after 1"},
        {"1 Minutiae Detected\n0 : 1, 2 : 32 : 0.5 :RIG : APP : 0\n", "line 2: expected"},
        {"0 Minutiae Detected\n0 : 1, 2 : 3 : 0.5 :RIG : APP : 0\n", "line 2: more follows"},
    };
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < FPI_LENGTH(faults); i++)
        ASSERT_FAILS(
            read_text(faults[i][0], (reading){.convention = "iso", .format = "csv"}, prints),
            FPI_ERROR_FORMAT, faults[i][1]);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_skipped_print_keeps_its_place) {
    fpi_prints *prints = read_well("print,x,y,angle\n0,1,1,1\n1,2,2,2\n1,bad,2,2\n1,2,2,2,2\n"
                                   "2,,,\n3,99999,1,1\n4,5,5,5\n",
                                   (reading){.convention = "iso", .skip_bad = true});
    ck_assert_uint_eq(fpi_prints_count(prints), 5);
    ck_assert_ptr_nonnull(strstr(fpi_prints_fault(prints, 1), "line 4: the x \"bad\""));
    ck_assert_ptr_null(fpi_prints_fault(prints, 2));
    ck_assert_ptr_nonnull(strstr(fpi_prints_fault(prints, 3), "16383"));
    assert_minutia(prints, 4, 0, (fpi_minutia){5, 5, 5, 0, 0, 0});
    fpi_prints_release(prints);
}
END_TEST

START_TEST(long_tables_meet_their_limits) {
    enum { SIZE = 2 << 20 };
    char *text = malloc(SIZE), *end = text;
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < FPI_MAX_MINUTIAE; i++)
        end += sprintf(end, "%zu 1 1\n", i);
    ASSERT_OK(read_text(text, ISO, prints));
    sprintf(end, "1 1 1\n");
    ASSERT_FAILS(read_text(text, ISO, prints), FPI_ERROR_LIMIT, "line 2001: more minutiae");
    memset(text + 8, '1', SIZE - 8);
    ASSERT_FAILS(read_bytes(text, SIZE, ISO, prints), FPI_ERROR_LIMIT,
                 "line 2: the line is longer");

    /* Beyond the first few thousand, consecutive numbers are remembered as a range. */
    end = text + sprintf(text, "print x y angle\n");
    for (size_t i = 0; i < 6000; i++)
        end += sprintf(end, "%zu 1 1 1\n", i);
    sprintf(end, "5000 2 2 2\n");
    const char *path = write_text("long.txt", text);
    ASSERT_FAILS(read_files(&path, 1, NULL, ISO, prints), FPI_ERROR_FORMAT,
                 "line 6002: this print began further up");
    fpi_prints_release(prints);
    free(text);
}
END_TEST

START_TEST(the_public_samples_give_their_values) {
    static const struct {
        const char *name, *convention;
        size_t count;
        fpi_minutia first; /* a negative y is from the bottom */
    } samples[] = {
        {"samples/xyt/1_1.xyt", NULL, 37, {14, -119, 67, 6, 0, 0}},
        {"samples/xyt/1_2.xyt", NULL, 47, {12, -239, 56, 5, 0, 0}},
        {"samples/xyt/nist-print.xyt", NULL, 193, {50, -505, 56, 14, 0, 0}},
        {"samples/xyt/nist-print-m1.xyt", "nbis-m1", 193, {50, 263, 56, 14, 0, 0}},
        {"samples/min/nist-print.min", NULL, 193, {50, 263, 56.25F, 14, FPI_MINUTIA_ENDING, 0}},
    };
    if (!data_path("samples"))
        return;
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < FPI_LENGTH(samples); i++) {
        const char *path = data_path(samples[i].name);
        if (samples[i].convention)
            ASSERT_FAILS(read_files(&path, 1, NULL, PLAIN, prints), FPI_ERROR_ARGUMENT, "nbis-m1");
        ASSERT_OK(
            read_files(&path, 1, NULL, (reading){.convention = samples[i].convention}, prints));
        ck_assert_uint_eq(minutia_count(prints, i), samples[i].count);
        fpi_minutia first = samples[i].first;
        FILE *file = fopen(path, "r");
        for (char line[64]; samples[i].first.y < 0 && fgets(line, sizeof line, file);)
            first.y = fmaxf(first.y, samples[i].first.y + strtof(strchr(line, ' '), NULL));
        fclose(file);
        assert_minutia(prints, i, 0, first);
    }
    const fpi_minutia *min = fpi_prints_minutiae(prints, 4, NULL);
    for (size_t i = 2; i < 4; i++)
        for (size_t k = 0; k < 193; k++) {
            const fpi_minutia *xyt = fpi_prints_minutiae(prints, i, NULL);
            ck_assert(xyt[k].x == min[k].x && xyt[k].y - xyt[0].y == min[k].y - min[0].y);
            ck_assert_float_le(fabsf(remainderf(xyt[k].angle - min[k].angle, 360)), 1.5F);
        }
    fpi_prints_release(prints);
}
END_TEST

static fpi_status read_each_kind(fpi_context *context) {
    const char *const texts[] = {TABLE, MIN, "A title\n1 2 3\n"};
    fpi_prints *prints;
    fpi_status status = fpi_prints_create(context, &prints, &error);
    for (size_t i = 0; i < FPI_LENGTH(texts) && status == FPI_OK; i++)
        status = read_text(texts[i], (reading){.convention = "iso", .skip_bad = true}, prints);
    fpi_prints_release(prints);
    return status;
}

START_TEST(every_allocation_may_fail) {
    fail_each_allocation(1, read_each_kind);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("text", xyt_follows_the_option, only_mindtcts_own_marks_settle_the_convention,
                    min_fixes_its_own_convention, a_table_gives_attributes,
                    it_reads_alike_however_it_was_saved, other_habits_read_alike_too,
                    names_of_prints_are_not_taken_for_codes, a_deleted_print_joins_no_two_people,
                    joined_files_stay_apart, faults_name_the_line_and_the_cause,
                    a_skipped_print_keeps_its_place, long_tables_meet_their_limits,
                    the_public_samples_give_their_values, every_allocation_may_fail);
}
