/* Manifests and mates files. */
#include "texts.h"

#include <string.h>
#include <sys/stat.h>

static const reading ISO = {.convention = "iso"},
                     SKIPPING = {.convention = "iso", .skip_bad = true};

static const char MANIFEST[] = "file,view,id,subject,finger,impression,tags,label\n"
                               "prints/pair.csv,1,12,5,left_little_finger,latent,0xff,third\n"
                               "prints/one.xyt,0,10,4,2,1,6,first\n"
                               "prints/pair.csv,0,11,5,R-Index,plain,0,second\n";

static const char *inputs[2];

static void write_inputs(void) {
    ck_assert_int_eq(mkdir(scratch_path("prints"), 0700), 0);
    inputs[0] = write_text("prints/one.xyt", "1 1 1\n");
    inputs[1] = write_text("prints/pair.csv", "print,finger,x,y,angle\n0,1,2,2,2\n1,2,3,3,3\n");
}

static fpi_status read_with(const char *manifest, size_t count, reading how, fpi_prints *prints) {
    fpi_prints_clear(prints);
    return read_files(inputs, count, write_text("manifest", manifest), how, prints);
}

START_TEST(rows_find_their_prints) {
    write_inputs();
    fpi_prints *prints = new_prints();
    ASSERT_OK(read_with(MANIFEST, 2, ISO, prints));
    for (size_t i = 0; i < 3; i++)
        ASSERT_ATTRIBUTE(prints, i, ID, 10 + i);
    ASSERT_ATTRIBUTE(prints, 1, FINGER, 2);
    ASSERT_ATTRIBUTE(prints, 2, SUBJECT, 5);
    ASSERT_ATTRIBUTE(prints, 2, FINGER, 10);
    ASSERT_ATTRIBUTE(prints, 2, IMPRESSION, FPI_IMPRESSION_LATENT);
    ASSERT_ATTRIBUTE(prints, 2, TAGS, 255);
    ck_assert_str_eq(fpi_prints_label(prints, 2), "third");
    ck_assert_str_eq(notes, "");

    ASSERT_OK(read_with("print,id,label,subjet\n2,=\"020\",,1\n0,'30,\"Red\" Ng,1\n1,,\"a,\nb\"\n"
                        "0,30,\"Red\" Ng\n",
                        2, ISO, prints));
    ASSERT_ATTRIBUTE(prints, 0, ID, 30);
    ASSERT_ATTRIBUTE(prints, 1, HAS_ID, 0);
    ASSERT_ATTRIBUTE(prints, 2, ID, 20);
    ck_assert_str_eq(fpi_prints_label(prints, 0), "\"Red\" Ng");
    ck_assert_str_eq(fpi_prints_label(prints, 1), "a,\nb");
    ck_assert_ptr_nonnull(strstr(fpi_prints_label(prints, 2), "pair.csv"));
    ck_assert_ptr_nonnull(strstr(notes, "ignored the column \"subjet\""));
    fpi_prints_release(prints);
}
END_TEST

START_TEST(its_files_are_the_inputs) {
    write_inputs();
    fpi_prints *prints = new_prints();
    ASSERT_OK(read_with("file;view;subject;id\nprints\\pair.csv;;8\n./prints/../prints/one.xyt;;9\n"
                        "prints/pair.csv;1;;4\n",
                        0, ISO, prints));
    ck_assert_uint_eq(fpi_prints_count(prints), 3);
    assert_minutia(prints, 2, 0, (fpi_minutia){1, 1, 1, 0, 0, 0});
    for (size_t i = 0; i < 3; i++) {
        ASSERT_ATTRIBUTE(prints, i, SUBJECT, i < 2 ? 8 : 9);
        ASSERT_ATTRIBUTE(prints, i, HAS_ID, i == 1);
    }
    ASSERT_ATTRIBUTE(prints, 1, FINGER, 2);

    ASSERT_OK(read_with("File list\nof today\nfile,label\nprints/one.xyt,Image\n", 0, ISO, prints));
    ck_assert_str_eq(fpi_prints_label(prints, 0), "Image");

    const char *folder = scratch_path("prints");
    const char *inside =
        write_text("prints/list.csv", "file,tags,id,subject\none.xyt,1,2,3\npair.csv,2\n");
    fpi_prints_clear(prints);
    ASSERT_OK(read_files(&folder, 1, inside, ISO, prints));
    ck_assert_uint_eq(fpi_prints_count(prints), 3);
    ASSERT_ATTRIBUTE(prints, 2, TAGS, 2);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_manifest_reads_alike_however_it_was_saved) {
    write_inputs();
    fpi_prints *wanted = new_prints(), *prints = new_prints();
    ASSERT_OK(read_with(MANIFEST, 2, ISO, wanted));
    for (size_t way = 0; way < WAYS_OF_SAVING; way++) {
        saved file = save_as(MANIFEST, way);
        fpi_prints_clear(prints);
        ASSERT_OK(read_files(inputs, 2, write_bytes("saved", file.bytes, file.size), ISO, prints));
        assert_identical(prints, wanted);
    }
    static const char wide[] = "\xff\xfe"
                               "f\0i\0l\0e\0,\0l\0a\0b\0e\0l\0\n\0o\0n\0e\0.\0x\0y\0t\0,\0"
                               "\xe9\0\x0a\x4e\x3d\xd8\x00\xde";
    ASSERT_OK(read_files(NULL, 0, write_bytes("prints/wide", wide, sizeof wide - 1), ISO, prints));
    ck_assert_str_eq(fpi_prints_label(prints, 3), "\xc3\xa9\xe4\xb8\x8a\xf0\x9f\x98\x80");
    ASSERT_FAILS(
        read_files(NULL, 0, write_bytes("prints/wide", wide, sizeof wide - 3), ISO, prints),
        FPI_ERROR_FORMAT, "line 2: this is not valid UTF-16");
    fpi_prints_release(prints);
    fpi_prints_release(wanted);
}
END_TEST

START_TEST(no_print_is_described_by_guesswork) {
    static const char *const faults[][2] = {
        {"print,id\n1,1\n2,2\n3,3\n", "no row for view 0 of this file, which is print 0"},
        {"file,id\none.xyt,1\n", "one.xyt, which is not there; names start from the manifest's"},
        {"print,id\n0,1\n1,2\n2,3\n3,4\n4,5\n",
         "line 5: the inputs have no print 3 (rows that match no print: 2)"},
        {"file,view\nprints/one.xyt,\nprints/pair.csv,\nprints/pair.csv,2\n", "no view 2 of"},
        {"print,subject\n0,1\n0,2\n", "line 3: line 2 describes the same print differently"},
        {"print,id\n0,1\n1,1\n", "line 3: line 2 has the id 1 too"},
        {"file,id\nprints/one.xyt,1\nprints/pair.csv,2\n",
         "line 3 gives one id or finger to a file"},
        {"file,finger\nprints/one.xyt,1\nprints/pair.csv,2\n", "line 3 gives one id or finger"},
        {"file,print\nprints/one.xyt,1\n", "line 2 has a file and a print's number that disagree"},
        {"file,view,print\nprints/one.xyt,0,\n,,0\n", "line 3 describes a print that has a row"},
        {"file,subject\nprints,1\n", "line 2: \"prints\" is a folder"},
        {"file,subject\n,1\n", "line 2: a row needs a file"},
        {"print,subject\n0,A17\n", "the subject \"A17\" is not a plain whole number; give numbers"},
        {"print,subject\n0,#N/A\n", "the subject \"#N/A\""},
        {"print,subject\n0,18446744073709551614\n", "is above"},
        {"print;id\n0;1,23E+17\n", "a spreadsheet"},
        {"print,finger\n0,thumb\n", "such as 1 or \"right thumb\""},
        {"print,finger\n0,256\n", "the finger 256 is above 255"},
        {"name,subject\na,1\n", "line 1 is not a header"},
        {"file,subject\n", "lists no prints"},
    };
    write_inputs();
    fpi_prints *prints = new_prints();
    for (size_t i = 0; i < FPI_LENGTH(faults); i++)
        ASSERT_FAILS(read_with(faults[i][0], 2, ISO, prints), FPI_ERROR_FORMAT, faults[i][1]);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(skipping_shifts_no_row) {
    write_inputs();
    write_text("prints/one.xyt", "1 1 1\n2 2 oops\n");
    fpi_prints *prints = new_prints();
    ASSERT_OK(read_with("print,id\n0,10\n2,12\n7,17\n", 2, SKIPPING, prints));
    ck_assert_uint_eq(fpi_prints_count(prints), 3);
    ck_assert_ptr_nonnull(strstr(fpi_prints_fault(prints, 0), "oops"));
    ck_assert_ptr_nonnull(strstr(fpi_prints_fault(prints, 1), "no row"));
    ASSERT_ATTRIBUTE(prints, 0, ID, 10);
    ASSERT_ATTRIBUTE(prints, 2, ID, 12);
    ck_assert_ptr_nonnull(strstr(notes, "no print 7"));
    fpi_prints_release(prints);
}
END_TEST

static fpi_status load_mates(const void *bytes, size_t size) {
    static const uint64_t wanted[] = {0, 10, 2, 12};
    fpi_context *context = context_at(NULL, 1);
    fpi_array *mates;
    fpi_status status = fpi_mates_load(context, write_bytes("mates", bytes, size), &mates, &error);
    if (status == FPI_OK) {
        uint32_t type;
        size_t rows, columns;
        const void *cells = fpi_array_cells(mates, &type, &rows, &columns);
        ck_assert(type == FPI_CELL_UINT64 && rows == 2 && columns == 2);
        ck_assert_mem_eq(cells, wanted, sizeof wanted);
    }
    fpi_array_release(mates);
    fpi_context_release(context);
    return status;
}

static fpi_status load_ids(const void *bytes, size_t size) {
    fpi_context *context = context_at(NULL, 1);
    fpi_array *ids;
    fpi_status status = fpi_ids_load(context, write_bytes("ids", bytes, size), &ids, &error);
    if (status == FPI_OK) {
        uint32_t type;
        size_t rows, columns;
        const uint64_t *cells = fpi_array_cells(ids, &type, &rows, &columns);
        ck_assert(type == FPI_CELL_UINT64 && rows == 2 && columns == 1);
        ck_assert(cells[0] == 10 && cells[1] == 12);
    }
    fpi_array_release(ids);
    fpi_context_release(context);
    return status;
}

START_TEST(ids_read_alike_however_they_were_saved) {
    for (size_t way = 0; way < WAYS_OF_SAVING; way++) {
        saved file = save_as("subject,id\n0,10.0\n2,12\n", way);
        ASSERT_OK(load_ids(file.bytes, file.size));
    }
    static const char *const texts[] = {"10\n12", "ID\n10\n\n12\n", "id\n10,\n\"12\";\n",
                                        "\"10\",\r\"12\",\r",
                                        "id subject minutiae label\n10 - 40 left door\n12 7 52\n"};
    for (size_t i = 0; i < FPI_LENGTH(texts); i++)
        ASSERT_OK(load_ids(texts[i], strlen(texts[i])));
}
END_TEST

START_TEST(other_numbers_are_not_taken_for_ids) {
    static const char *const texts[] = {"subject\n\n10\n12\n",
                                        "Subject ID\n10\n12\n",
                                        "#subject\n10\n12\n",
                                        "10,0\n12,0\n",
                                        "10 1\n12 1\n",
                                        "10\n12 1\n",
                                        "label id\nleft 10 3\nright 12\n"};
    for (size_t i = 0; i < FPI_LENGTH(texts); i++)
        ck_assert_msg(load_ids(texts[i], strlen(texts[i])) == FPI_ERROR_FORMAT, "%s", texts[i]);
    ck_assert(load_ids("id\n", 3) == FPI_ERROR_FORMAT && strstr(error.message, "lists no id"));
}
END_TEST

START_TEST(mates_read_alike_however_they_were_saved) {
    for (size_t way = 0; way < WAYS_OF_SAVING; way++) {
        saved file = save_as("query,id\n0,10.0\n2,12\n", way);
        ASSERT_OK(load_mates(file.bytes, file.size));
    }
    static const char *const texts[] = {
        "\"id\",\"note\",\"query\"\n\"10\",\"worn, cut\",\"0\"\n\"12\",,\"2\"\n",
        "Mates, 2 January\n\nsep=;\nMate ID;Query ID;\n10;0;\n12;2;\n",
        "Each query id\nprobe,mate\n0,10\n2,12\n",
        "# query id\n0 10\n#a remark\n2 12\n",
        ",query,id\n0,'0','10'\n1,2,12.00\n",
        "query | id\n0 | 10\nid | query\n12 | 2\n",
        "\ufeff0, 10\n2, 12\n",
        "0,10\n2,12\n",
        "0E+00 1.0e1\n2.000000000000000000e+00 1.200000000000000000e+01\n",
        "Mates of the trial\n0\t10\n2\t12\n",
    };
    for (size_t i = 0; i < FPI_LENGTH(texts); i++)
        ASSERT_OK(load_mates(texts[i], strlen(texts[i])));
}
END_TEST

START_TEST(faults_in_mates_name_the_line_and_the_cause) {
    static const char *const faults[][2] = {
        {"query,id\n0,10\n\n1,x\n", "mates: line 4: the id \"x\" is not"},
        {"query;id\r\n0;1.000\r\n", "line 2: the id \"1.000\" is not"},
        {"query,id\n0,1.2E+18\n", "line 2: the id \"1.2E+18\" is not exact"},
        {"query,id\n0,1.2E+03\n", "is not exact"},
        {"query,id\n0,1.25E+01\n", "is not exact"},
        {"query,id\n-1,10\n", "line 2: the query \"-1\" is not"},
        {"query,id\n0,18446744073709551616\n", "below 2^64"},
        {"query,id\n#N/A,10\n", "line 2: the query \"#N/A\" is not"},
        {"query\tid\n###\t10\n", "line 2: the query \"###\" is not"},
        {"query,id\n0\n", "line 2: the id is missing"},
        {"query,id\n0,10,11\n", "line 2: 3 columns in a table of 2"},
        {"person,mark\n10,0\n", "line 1 is neither a header"},
        {"query,id,mate\n0,10,11\n", "line 1: the columns \"id\" and \"mate\" mean the same"},
        {"0,1O\n2,12\n", "line 1 is neither a header"},
        {"query,id\n", "lists no mates"},
    };
    for (size_t i = 0; i < FPI_LENGTH(faults); i++)
        ASSERT_FAILS(load_mates(faults[i][0], strlen(faults[i][0])), FPI_ERROR_FORMAT,
                     faults[i][1]);
    ASSERT_FAILS(load_mates("PK\3\4\0", 5), FPI_ERROR_FORMAT, "save it as CSV");
}
END_TEST

static const char *manifest_path, *mates_path;

static fpi_status load_both(fpi_context *context) {
    fpi_prints *prints;
    fpi_array *mates = NULL;
    fpi_status status = fpi_prints_create(context, &prints, &error);
    if (status == FPI_OK)
        status = read_files(NULL, 0, manifest_path, ISO, prints);
    if (status == FPI_OK)
        status = fpi_mates_load(context, mates_path, &mates, &error);
    fpi_array_release(mates);
    fpi_prints_release(prints);
    return status;
}

START_TEST(every_allocation_may_fail) {
    write_inputs();
    manifest_path = write_text("manifest", MANIFEST);
    mates_path = write_text("mates", "query,id\n0,1\n1,2\n");
    fail_each_allocation(1, load_both);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("manifest", rows_find_their_prints, its_files_are_the_inputs,
                    a_manifest_reads_alike_however_it_was_saved, no_print_is_described_by_guesswork,
                    skipping_shifts_no_row, mates_read_alike_however_they_were_saved,
                    faults_in_mates_name_the_line_and_the_cause,
                    ids_read_alike_however_they_were_saved, other_numbers_are_not_taken_for_ids,
                    every_allocation_may_fail);
}
