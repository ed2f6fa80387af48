/* What is exported reads back the same, or is refused. */
#include "core/maths.h"
#include "print/prints.h"
#include "texts.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const reading PLAIN;

static fpi_status create(const fpi_prints *prints, const char *path, const char *format,
                         bool replace, fpi_exporter **exporter) {
    fpi_context *context = fpi_prints_context(prints);
    fpi_options *options;
    *exporter = NULL;
    fpi_status status = options_for(context, (reading){.format = format}, &options);
    if (status == FPI_OK)
        status = fpi_options_set(options, FPI_OPTION_REPLACE_FILE, replace, &error);
    if (status == FPI_OK)
        status = fpi_exporter_create(context, path, options, exporter, &error);
    fpi_options_release(options);
    return status;
}

/* The bytes of the last export that had no path, with a zero after them. */
static char taken[1 << 21];
static size_t taken_size;

static fpi_status export(const fpi_prints *prints, const char *path, const char *format,
                         bool replace) {
    fpi_exporter *exporter;
    fpi_status status = create(prints, path, format, replace, &exporter);
    if (status == FPI_OK)
        status = fpi_exporter_add(exporter, prints, &error);
    if (status == FPI_OK)
        status = fpi_exporter_commit(exporter, &error);
    const void *bytes = fpi_exporter_take(exporter, &taken_size);
    ck_assert_uint_lt(taken_size, sizeof taken);
    memcpy(taken, bytes, taken_size);
    taken[taken_size] = 0;
    fpi_exporter_release(exporter);
    return status;
}

static fpi_prints *round_trip(const fpi_prints *prints, const char *format) {
    fpi_prints *back = new_prints();
    ASSERT_OK(export(prints, NULL, format, false));
    ASSERT_OK(read_bytes(taken, taken_size, PLAIN, back));
    return back;
}

static uint64_t seed = 1;

static uint32_t below(uint32_t bound) {
    return (uint32_t)(fpi_random(&seed) % bound);
}

/* With `steps` to the turn, the values that a record can hold; with 0, any. */
static float place(uint32_t steps) {
    return steps ? (float)below(16384) : (float)(fpi_random_unit(&seed) * 3000 - 1000);
}

static float angle(uint32_t steps) {
    return steps ? (float)below(steps) * (360.0F / (float)steps)
                 : (float)(fpi_random_unit(&seed) * 359);
}

static void set(fpi_prints *prints, uint32_t key, uint64_t value) {
    ASSERT_OK(fpi_prints_set(prints, fpi_prints_count(prints) - 1, key, value, &error));
}

static void set_label(fpi_prints *prints, const char *label) {
    ASSERT_OK(fpi_prints_set_label(prints, fpi_prints_count(prints) - 1, label, &error));
}

static void add_random(fpi_prints *prints, size_t count, uint32_t steps) {
    fpi_minutia minutiae[300];
    fpi_ridge_count counts[300];
    for (size_t i = 0; i < count; i++) {
        minutiae[i] =
            (fpi_minutia){place(steps), place(steps), angle(steps), below(101), below(3), 0};
        counts[i] = (fpi_ridge_count){i / 2, i / 2 + 1, below(256)};
    }
    fpi_core cores[FPI_MAX_CORES] = {0};
    fpi_delta deltas[FPI_MAX_CORES] = {0};
    bool angled = below(2);
    for (size_t i = 0; i < FPI_MAX_CORES; i++) {
        angled = steps == 180 ? angled : below(2);
        cores[i] = (fpi_core){place(steps), place(steps), angled ? angle(steps) : 0, angled};
        deltas[i] = (fpi_delta){.x = place(steps), .y = place(steps), .has_angles = angled};
        for (size_t k = 0; angled && k < 3; k++)
            deltas[i].angles[k] = angle(steps);
    }
    ASSERT_OK(fpi_prints_append(prints, minutiae, count, &error));
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, counts, count > 2 ? below(count) : 0, &error));
    ASSERT_OK(fpi_prints_set_cores(prints, cores, below(FPI_MAX_CORES + 1), &error));
    ASSERT_OK(fpi_prints_set_deltas(prints, deltas, below(FPI_MAX_CORES + 1), &error));
    set(prints, FPI_ATTRIBUTE_FINGER, below(steps ? 11 : 256));
    set(prints, FPI_ATTRIBUTE_IMPRESSION, below(steps ? 9 : 256));
    set(prints, FPI_ATTRIBUTE_WIDTH, 16384 + below(100));
    set(prints, FPI_ATTRIBUTE_HEIGHT, 16384 + below(100));
    set_label(prints, "input");
}

static void add_particulars(fpi_prints *prints) {
    static const char *const pieces[] = {"=",    "+",  "-",    "@",           "'",    "\"",
                                         "\t",   "\r", "\n",   " ",           ",",    "\\x41",
                                         "a",    "1",  ".iso", "\xc3\xa9",    "\xff", "\xc2\xa0",
                                         "\x1b", "#",  "NA",   "\xef\xbb\xbf"};
    char label[64], *end = label;
    for (uint32_t left = 1 + below(6); left--;)
        end = stpcpy(end, pieces[below(FPI_LENGTH(pieces))]);
    set_label(prints, label);
    const fpi_vertex corners[] = {{place(0), place(0)}, {place(0), place(0)}, {0.125F, 1.234F}};
    ASSERT_OK(fpi_prints_set_region(prints, corners, below(2) ? 3 : 0, &error));
    if (below(2))
        set(prints, FPI_ATTRIBUTE_ID, fpi_random(&seed));
    set(prints, FPI_ATTRIBUTE_SUBJECT, below(3) ? UINT64_MAX - below(2) : fpi_random(&seed));
    set(prints, FPI_ATTRIBUTE_TAGS, below(2) * fpi_random(&seed));
    set(prints, FPI_ATTRIBUTE_POSSIBLE_FINGERS, below(1024) << 1);
    set(prints, FPI_ATTRIBUTE_TILT, below(360));
    set(prints, FPI_ATTRIBUTE_TILT_UNCERTAINTY, below(4) * 60);
    set(prints, FPI_ATTRIBUTE_MIRRORING, below(3));
}

START_TEST(seeded_prints_read_back_the_same) {
    static const struct {
        const char *format;
        uint32_t steps;
    } formats[] = {{NULL, 256}, {"ansi-2004", 180}, {"tsv", 0}};
    for (size_t i = 0; i < FPI_LENGTH(formats); i++) {
        fpi_prints *prints = new_prints();
        for (size_t k = 0; k < 300; k++) {
            add_random(prints, k == 7 ? 255 : below(12), formats[i].steps);
            if (!formats[i].steps)
                add_particulars(prints);
        }
        fpi_prints *back = round_trip(prints, formats[i].format);
        assert_identical(back, prints);
        fpi_prints_release(back);
        fpi_prints_release(prints);
    }
}
END_TEST

static fpi_prints *one_minutia(float x, float y) {
    fpi_prints *prints = new_prints();
    const fpi_minutia minutia = {x, y, 90, 60, FPI_MINUTIA_BIFURCATION, 0};
    ASSERT_OK(fpi_prints_append(prints, &minutia, 1, &error));
    return prints;
}

START_TEST(the_bytes_are_those_of_the_standards) {
    fpi_prints *prints = one_minutia(258.4F, 2.5F);
    ASSERT_OK(fpi_prints_set_cores(prints, &(fpi_core){3, 2, 359.9F, 1}, 1, &error));
    set(prints, FPI_ATTRIBUTE_FINGER, 7);
    set(prints, FPI_ATTRIBUTE_IMPRESSION, 3);
    static const char iso[] = "FMR\0 20\0\0\0\0\x2f\0\0\1\3\0\4\0\xc5\0\xc5\1\0"
                              "\7\3\0\1\x81\2\0\3\x40\x3c\0\x0b\0\2\0\x0b\1\x40\3\0\2\0\0";
    static const char ansi[] = "FMR\0 20\0\0\x31\1\3\0\0\0\0\1\3\0\4\0\xc5\0\xc5\1\0"
                               "\7\3\0\1\x81\2\0\3\x2d\x3c\0\x0b\0\2\0\x0b\x41\0\3\0\2\0\0";
    ASSERT_OK(export(prints, NULL, "iso-2005", false));
    ck_assert(taken_size == sizeof iso - 1 && memcmp(taken, iso, taken_size) == 0);
    ASSERT_OK(export(prints, NULL, "ansi-2004", false));
    ck_assert(taken_size == sizeof ansi - 1 && memcmp(taken, ansi, taken_size) == 0);
    ASSERT_OK(export(prints, NULL, "tsv", false));
    ck_assert_ptr_eq(strstr(taken, "print\tx\ty\tangle\ttype\tquality\tconvention\t"), taken);
    ck_assert_ptr_nonnull(strstr(taken, "\n0\t258.40\t2.50\t90.00\tbifurcation\t60\tiso\t"));
    ASSERT_FAILS(export(prints, NULL, "xyt", false), FPI_ERROR_ARGUMENT, "cannot write \"xyt\"");
    fpi_prints_clear(prints);
    fpi_prints *back = round_trip(prints, "tsv");
    ck_assert_uint_eq(fpi_prints_count(back), 0);
    fpi_prints_release(back);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(labels_stay_text_in_a_spreadsheet) {
    static const char *const labels[][2] = {
        {"101_1.iso", "\t101_1.iso\t"},
        {"C:\\temp\\x41", "\tC:\\temp\\x41\t"},
        {"=1+1", "\t'=1+1\t"},
        {"-2.iso", "\t'-2.iso\t"},
        {"007", "\t'007\t"},
        {"a\t\"b\"\n", "\t'a\\x09\\x22b\\x22\\x0a\t"},
        {"a, @b", "\t'a\\x2c @b\t"},
        {"\x1b[2J", "\t'\\x1b[2J\t"},
    };
    fpi_prints *prints = one_minutia(1, 1);
    for (size_t i = 0; i < FPI_LENGTH(labels); i++) {
        set_label(prints, labels[i][0]);
        ASSERT_OK(export(prints, NULL, "tsv", false));
        ck_assert_msg(strstr(taken, labels[i][1]), "%s", taken);
    }
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_subject_stays_one_and_gaps_are_passed) {
    static const int64_t subjects[][2] = {
        {5, FPI_SUBJECT_NEW},
        {5, FPI_SUBJECT_SAME},
        {6, FPI_SUBJECT_NONE},
        {FPI_SUBJECT_NONE, FPI_SUBJECT_NONE},
        {FPI_SUBJECT_NONE, FPI_SUBJECT_NONE},
        {FPI_SUBJECT_NEW, FPI_SUBJECT_NEW},
        {FPI_SUBJECT_SAME, FPI_SUBJECT_SAME},
    };
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < FPI_LENGTH(subjects); i++) {
        add_random(prints, 3, 180);
        set(prints, FPI_ATTRIBUTE_IMPRESSION, FPI_IMPRESSION_LIVE_ROLLED);
        set(prints, FPI_ATTRIBUTE_SUBJECT, (uint64_t)subjects[i][0]);
        if (i == 0 || i == 3)
            ASSERT_OK(fpi_prints_append_gap(prints, "bad", &error));
    }
    const char *const formats[] = {"iso-2005", "ansi-2004", "tsv"};
    for (size_t k = 0; k < FPI_LENGTH(formats); k++) {
        fpi_prints *back = round_trip(prints, formats[k]);
        ck_assert_uint_eq(fpi_prints_count(back), FPI_LENGTH(subjects));
        for (size_t i = 0; i < FPI_LENGTH(subjects); i++)
            ASSERT_ATTRIBUTE(back, i, SUBJECT, subjects[i][k < 2]);
        fpi_prints_release(back);
    }
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_large_subject_fills_long_records) {
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < 200; i++) {
        add_random(prints, 255, 180);
        set(prints, FPI_ATTRIBUTE_SUBJECT, 1);
    }
    fpi_prints *back = round_trip(prints, "ansi-2004");
    ck_assert_mem_eq(taken + 8, "\0\0", 2);
    for (size_t i = 0; i < 200; i++)
        ck_assert(same_print(back, i, prints, i));
    fpi_prints_release(back);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(records_shift_a_print_and_use_their_own_codes) {
    static const uint8_t codes[][4] = {{11, 29, 1, 0}, {12, 23, 6, 1}, {18, 24, 0, 0}};
    fpi_prints *prints = one_minutia(-10, 20);
    ASSERT_OK(fpi_prints_set_cores(prints, &(fpi_core){5, -7, 0, 0}, 1, &error));
    for (size_t i = 0; i < FPI_LENGTH(codes); i++) {
        set(prints, FPI_ATTRIBUTE_FINGER, codes[i][0]);
        set(prints, FPI_ATTRIBUTE_IMPRESSION, codes[i][1]);
        fpi_prints *back = round_trip(prints, NULL);
        assert_minutia(back, 0, 0, (fpi_minutia){0, 27, 90, 60, FPI_MINUTIA_BIFURCATION, 0});
        const fpi_core *core = fpi_prints_cores(back, 0, NULL);
        ck_assert(core->x == 15 && core->y == 0);
        ASSERT_ATTRIBUTE(back, 0, FINGER, codes[i][2]);
        ASSERT_ATTRIBUTE(back, 0, IMPRESSION, codes[i][3]);
        fpi_prints_release(back);
    }
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_mirrored_print_is_written_mirrored_back) {
    fpi_prints *prints = new_prints();
    const fpi_minutia minutiae[] = {{10, 20, 30, 0, 0, 0}, {110, 40, 200, 0, 0, 0}};
    ASSERT_OK(fpi_prints_append(prints, minutiae, 2, &error));
    set(prints, FPI_ATTRIBUTE_MIRRORING, FPI_MIRRORED_YES);
    fpi_prints *back = round_trip(prints, "ansi-2004");
    assert_minutia(back, 0, 0, (fpi_minutia){100, 20, 150, 0, 0, 0});
    assert_minutia(back, 0, 1, (fpi_minutia){0, 40, 340, 0, 0, 0});
    fpi_prints_release(back);
    fpi_prints_release(prints);
}
END_TEST

static void assert_refused(fpi_prints *prints, const char *words) {
    fpi_exporter *exporter;
    ASSERT_OK(create(prints, scratch_path("out"), "iso", false, &exporter));
    ASSERT_FAILS(fpi_exporter_add(exporter, prints, &error), FPI_ERROR_LIMIT, words);
    ASSERT_FAILS(fpi_exporter_commit(exporter, &error), FPI_ERROR_LIMIT, "out: print 1 (input)");
    fpi_exporter_release(exporter);
    ck_assert_int_ne(access(scratch_path("out"), F_OK), 0);
    ASSERT_OK(export(prints, NULL, "tsv", false));
    fpi_prints_truncate(prints, 1);
    add_random(prints, 3, 256);
}

START_TEST(what_a_record_cannot_hold_is_refused) {
    static fpi_ridge_count counts[30000] = {{0, 1, 256}};
    fpi_prints *prints = one_minutia(1, 1);
    add_random(prints, 256, 256);
    assert_refused(prints, "256 minutiae");
    set(prints, FPI_ATTRIBUTE_FINGER, 13);
    assert_refused(prints, "finger position 13");
    set(prints, FPI_ATTRIBUTE_IMPRESSION, 30);
    assert_refused(prints, "impression type 30");
    set(prints, FPI_ATTRIBUTE_MIRRORING, FPI_MIRRORED_POSSIBLY);
    assert_refused(prints, "mirrored");
    ASSERT_OK(fpi_prints_set_cores(prints, &(fpi_core){-16383, 0, 0, 0}, 1, &error));
    assert_refused(prints, "pixels across");
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, counts, 1, &error));
    assert_refused(prints, "256 ridges");
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, counts, FPI_LENGTH(counts), &error));
    assert_refused(prints, "30000 ridge counts");
    fpi_prints_release(prints);
}
END_TEST

START_TEST(the_file_is_private_and_replaces_only_what_it_may) {
    fpi_prints *prints = new_prints(), *back = new_prints();
    for (size_t i = 0; i < 60; i++) /* more than is written at once */
        add_random(prints, 250, 0);
    const char *path = write_text("out", "older");
    ck_assert_int_eq(chmod(path, 0644), 0);
    ASSERT_FAILS(export(prints, path, "tsv", false), FPI_ERROR_EXISTS, "out: already exists");
    ASSERT_OK(export(prints, path, "tsv", true));
    struct stat facts;
    ck_assert_int_eq(stat(path, &facts), 0);
    ck_assert_uint_eq(facts.st_mode & 0777, 0600);
    ck_assert_int_gt(facts.st_size, 1 << 20);
    ASSERT_OK(read_files(&path, 1, NULL, PLAIN, back));
    assert_identical(back, prints);

    fpi_exporter *early;
    fpi_writer *writer;
    path = scratch_path("index");
    ASSERT_OK(create(prints, path, "iso", true, &early));
    ASSERT_OK(fpi_writer_create(fpi_prints_context(prints), path, NULL, NULL, &writer, &error));
    fpi_prints_clear(prints);
    ASSERT_OK(simulate_prints(prints, 0, 2, 0, SIMULATED_PLAIN, &error));
    ASSERT_OK(fpi_writer_add(writer, prints, NULL, &error));
    ASSERT_OK(fpi_writer_commit(writer, &error));
    fpi_writer_release(writer);
    ASSERT_FAILS(fpi_exporter_commit(early, &error), FPI_ERROR_EXISTS, "is an index");
    fpi_exporter_release(early);
    ASSERT_FAILS(export(prints, path, "iso", true), FPI_ERROR_EXISTS, "is an index");
    fpi_prints_release(back);
    fpi_prints_release(prints);
}
END_TEST

static fpi_prints *source;
static const char *target;

static fpi_status export_and_read(fpi_context *context) {
    fpi_prints *prints;
    fpi_status status = fpi_prints_create(context, &prints, &error);
    if (status == FPI_OK)
        status = fpi_prints_append_copy(prints, source, 0, &error);
    if (status == FPI_OK)
        status = export(prints, target, "iso", false);
    ck_assert_int_eq(unlink(target) == 0, status == FPI_OK);
    if (status == FPI_OK)
        status = export(prints, NULL, "tsv", false);
    if (status == FPI_OK)
        status = read_bytes(taken, taken_size, PLAIN, prints);
    fpi_prints_release(prints);
    return status;
}

START_TEST(every_allocation_may_fail) {
    source = new_prints();
    target = scratch_path("out");
    add_random(source, 20, 256);
    set_label(source, "=a\tb");
    fail_each_allocation(1, export_and_read);
    fpi_prints_release(source);
}
END_TEST

START_TEST(the_name_chooses_the_format) {
    fpi_prints *prints = new_prints(), *back = new_prints();
    ASSERT_OK(read_text("id,x,y,angle\n7,1,2,3\n", (reading){.convention = "iso"}, prints));
    const char *path = scratch_path("kept.TSV");
    ASSERT_OK(export(prints, path, NULL, false));
    ASSERT_OK(read_files(&path, 1, NULL, PLAIN, back));
    ASSERT_ATTRIBUTE(back, 0, ID, 7);
    ASSERT_FAILS(export(prints, scratch_path("out.csv"), NULL, false), FPI_ERROR_ARGUMENT,
                 "the format must be given");
    fpi_prints_release(prints);
    fpi_prints_release(back);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("export", the_name_chooses_the_format, seeded_prints_read_back_the_same,
                    the_bytes_are_those_of_the_standards, labels_stay_text_in_a_spreadsheet,
                    a_subject_stays_one_and_gaps_are_passed, a_large_subject_fills_long_records,
                    records_shift_a_print_and_use_their_own_codes,
                    a_mirrored_print_is_written_mirrored_back, what_a_record_cannot_hold_is_refused,
                    the_file_is_private_and_replaces_only_what_it_may, every_allocation_may_fail);
}
