/* Folders, lists of paths, standard input, bad records, control and limits. */
#include "core/maths.h"
#include "records.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static fpi_prints *prints;

static const char *folder(const char *name) {
    ck_assert_int_eq(mkdir(scratch_path(name), 0700), 0);
    return scratch_path(name);
}

static const char *save_record(const char *name, uint8_t minutiae) {
    put_record(&input, minutiae, NULL, 0);
    return save_input(name);
}

static const char *save_text(const char *name, const char *text) {
    put_text(&input, "%s", text);
    return save_input(name);
}

static fpi_reader *open_many(const char *const *paths, size_t count, const char *manifest) {
    fpi_context *context = context_at(NULL, 1);
    fpi_reader *reader;
    ASSERT_OK(
        fpi_reader_open_many(context, paths, count, manifest, test_options(), &reader, &error));
    fpi_context_release(context);
    return reader;
}

START_TEST(a_folder_is_read_as_people_count) {
    const char *const names[] = {
        "f/02.iso",  "f/2.iso", "f/10.iso", "f/a/1", "f/a/b/1",
        "f/a_1",     "f/B9",    "f/b9",     "f/b10", "f/b99999999999999999999999",
        "f/\xc3\xa9"};
    const char *path = folder("f");
    folder("f/a");
    folder("f/a/b");
    for (size_t step = 0, i = 0; step < 11; step++, i = (i + 7) % 11)
        save_record(names[i], (uint8_t)i);
    ASSERT_OK(read_path(path, prints));
    ck_assert_str_eq(outline(prints), "0 1 2 3 4 5 6 7 8 9 10");
    for (size_t i = 0; i < 11; i++)
        ck_assert_str_eq(fpi_prints_label(prints, i), names[i] + 2);
    ASSERT_OK(read_path(scratch_path("f/a/"), prints));
    ck_assert_str_eq(fpi_prints_label(prints, 1), "b/1");
}
END_TEST

START_TEST(bystanders_in_a_folder_take_no_number) {
    const char *path = folder("f");
    folder("f/__MACOSX");
    const char *const litter[] = {"f/.hidden", "f/Thumbs.db", "f/1.iso~", "f/__MACOSX/1.iso"};
    for (size_t i = 0; i < 4; i++)
        save_record(litter[i], 9);
    ck_assert_int_eq(mkfifo(scratch_path("f/pipe"), 0600), 0);
    save_text("f/README.md", "Sizes\n\n300 400 500\n");
    save_text("f/about.txt", "These prints were taken in spring.\n");
    ASSERT_FAILS(read_path(path, prints), FPI_ERROR_FORMAT, "holds no templates");
    save_text("f/1.png", "\x89PNG\r\n");
    ASSERT_FAILS(read_path(path, prints), FPI_ERROR_NO_MINUTIAE, "only images");
    save_record("f/1.iso", 3);
    save_record("f/2.log", 4); /* content counts for more than a name */
    ASSERT_OK(read_path(path, prints));
    ck_assert_str_eq(outline(prints), "3 4");
    ASSERT_NOTED("1.png: passed over: it is a PNG image");
    ASSERT_NOTED("about.txt: passed over");
    ASSERT_NOTED("README.md: passed over");
}
END_TEST

START_TEST(a_damaged_file_in_a_folder_is_no_bystander) {
    const char *const contents[] = {"", "\1\2\3", "404 the page was not found", "PK\3\4", "FMR"};
    const char *path = folder("f");
    save_record("f/1.iso", 3);
    save_record("f/3.iso", 4);
    for (size_t i = 0; i < 5; i++) {
        save_text("f/2.iso", contents[i]);
        set_option(FPI_OPTION_SKIP_BAD, 0);
        ASSERT_FAILS(read_path(path, prints), FPI_ERROR_FORMAT, "f/2.iso");
        set_option(FPI_OPTION_SKIP_BAD, 1);
        ASSERT_OK(read_path(path, prints));
        ck_assert_str_eq(outline(prints), "3 - 4");
        ck_assert_str_eq(fpi_prints_label(prints, 1), "2.iso");
    }
}
END_TEST

START_TEST(links_are_followed_but_never_in_circles) {
    const char *path = folder("f");
    folder("f/a");
    folder("other");
    save_record("f/a/1", 3);
    save_record("other/1", 4);
    save_record("outside", 5);
    const char *const links[][2] = {
        {"..", "f/a/up"}, {"..", "f/above"}, {"a", "f/b"}, {"../other", "f/c"}, {"d", "f/d"}};
    for (size_t i = 0; i < 5; i++)
        ck_assert_int_eq(symlink(links[i][0], scratch_path(links[i][1])), 0);
    ASSERT_OK(read_path(path, prints));
    ck_assert_str_eq(outline(prints), "3 4");
    ck_assert_int_eq(symlink("gone", scratch_path("f/e.iso")), 0);
    ASSERT_FAILS(read_path(path, prints), FPI_ERROR_IO, "e.iso: cannot open");
}
END_TEST

static const char *mixed_paths[3];

static void save_mixed_inputs(void) {
    specimen view = specimen_of(1, 9);
    mixed_paths[0] = folder("f");
    PUT_TRANSACTION(&input, type9_of(EFS, 1, &view, "9.302:21"), type9_of(EFS, 2, &view, ""),
                    TYPE14);
    save_input("f/a.lffs");
    save_text("f/b.png", "\x89PNG");
    static bytes record;
    put_record(&record, 4, NULL, 0);
    put_base64(&input, record.data, record.size, 64, "\n");
    mixed_paths[1] = save_input("b.txt");
    put_finger_record(&input, ANSI_2009, &view, 1, 197, 197);
    input.size -= 40;
    mixed_paths[2] = save_record("c.fmr", 5);
    set_option(FPI_OPTION_SKIP_BAD, 1);
}

START_TEST(formats_mix_in_one_call) {
    save_mixed_inputs();
    fpi_reader *reader = open_many(mixed_paths, 3, NULL);
    ASSERT_OK(fpi_reader_read(reader, prints, 1, &error));
    ck_assert_ptr_nonnull(strstr(fpi_reader_note(reader, 0), "a.lffs: record 0 at byte 0"));
    ck_assert_uint_lt(fpi_reader_offset(reader), fpi_reader_size(reader));
    ASSERT_OK(fpi_reader_read(reader, prints, 9, &error));
    ck_assert_ptr_nonnull(strstr(fpi_reader_note(reader, 0), "b.png"));
    ck_assert_ptr_null(fpi_reader_note(reader, 1));
    ck_assert_uint_eq(fpi_reader_offset(reader), fpi_reader_size(reader));
    ck_assert_str_eq(outline(prints), "9 4 - 5");
    ck_assert_str_eq(fpi_prints_label(prints, 1), "b.txt");
    fpi_reader_release(reader);
}
END_TEST

static fpi_status read_mixed_inputs(fpi_context *context) {
    fpi_prints *read;
    fpi_reader *reader;
    fpi_status status = fpi_prints_create(context, &read, &error);
    if (status == FPI_OK)
        status =
            fpi_reader_open_many(context, mixed_paths, 3, NULL, test_options(), &reader, &error);
    if (status == FPI_OK)
        status = read_with(reader, read);
    fpi_prints_release(read);
    return status;
}

START_TEST(failed_allocations_leak_nothing_and_skip_nothing) {
    save_mixed_inputs();
    fail_each_allocation(1, read_mixed_inputs);
}
END_TEST

START_TEST(a_manifest_may_lie_among_its_files) {
    const char *path = folder("f");
    save_record("f/1.iso", 3);
    save_record("f/2.iso", 4);
    const char *manifest = save_text("f/list.csv", "file,id\n2.iso,20\n1.iso,10\n");
    for (size_t count = 0; count < 2; count++) {
        ASSERT_OK(read_with(open_many(&path, count, manifest), prints));
        ck_assert_str_eq(outline(prints), count ? "3 4" : "4 3");
        ck_assert_uint_eq(fpi_prints_get(prints, count, FPI_ATTRIBUTE_ID), 20);
    }
}
END_TEST

/* Three records, of which the second has two views. Returns where that starts. */
static size_t put_three_records(void) {
    input.size = 0;
    put_record(&input, 3, NULL, 0);
    size_t start = begin_record(&input, 2);
    put_view(&input, 10, NULL, 0);
    put_view(&input, 11, NULL, 0);
    end_record(&input, start);
    put_record(&input, 5, NULL, 0);
    return start;
}

START_TEST(a_bad_record_leaves_a_gap_for_each_view) {
    const size_t places[] = {
        0, 5, LENGTH_AT, LENGTH_AT + 3, RESOLUTION_AT, VIEW_COUNT_AT, FIRST_VIEW_AT + 3};
    set_option(FPI_OPTION_SKIP_BAD, 1);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        input.data[put_three_records() + places[i]] = 99;
        ASSERT_OK(read_bytes(input.data, input.size, prints));
        ck_assert_msg(strcmp(outline(prints), "3 - - 5") == 0, "byte %zu: %s", places[i],
                      outline(prints));
        ck_assert_ptr_nonnull(strstr(fpi_prints_fault(prints, 2), "input: record 1 at byte 48"));
    }
}
END_TEST

START_TEST(skipping_never_shifts_a_number) {
    set_option(FPI_OPTION_SKIP_BAD, 1);
    uint64_t seed = 1;
    int skipped = 0, refused = 0;
    for (int trial = 0; trial < 3000; trial++) {
        size_t start = put_three_records(), length = 1 + fpi_random(&seed) % (trial % 2 ? 2 : 60);
        size_t place = fpi_random(&seed) % (start + 100);
        while (length--)
            input.data[place + length] = (uint8_t)fpi_random(&seed);
        if (read_bytes(input.data, input.size, prints) != FPI_OK) {
            refused += strstr(error.message, "cannot be skipped") != NULL;
            continue;
        }
        skipped += strchr(outline(prints), '-') != NULL;
        if (fpi_prints_count(prints) != 4 || minutia_count(prints, 3) != 5)
            ck_abort_msg("trial %d gave %s after %s", trial, outline(prints),
                         fpi_prints_fault(prints, 0));
    }
    ck_assert(skipped > 300 && refused > 30);
}
END_TEST

typedef struct feed {
    int file;
    size_t image_size;
} feed;

/* Writes `input`, and then the rest of the image that it ends with. */
static void *feed_pipe(void *argument) {
    static const char ZEROS[1 << 16];
    const feed *plan = argument;
    FILE *pipe = fdopen(plan->file, "wb");
    fwrite(input.data, 1, input.size, pipe);
    for (size_t done = 0; done < plan->image_size; done += sizeof ZEROS)
        fwrite(ZEROS, 1, sizeof ZEROS, pipe);
    fclose(pipe);
    return NULL;
}

/* Refuses any block beyond the size that `user` points to. */
static void *allocate_within(void *user, size_t size, size_t alignment) {
    void *memory;
    return size > *(size_t *)user || posix_memalign(&memory, alignment, size) ? NULL : memory;
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static fpi_status read_standard_input(size_t image_size, size_t largest_block) {
    int ends[2];
    signal(SIGPIPE, SIG_IGN);
    ck_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == 0 && close(ends[0]) == 0);
    pthread_t writer;
    feed plan = {ends[1], image_size};
    ck_assert_int_eq(pthread_create(&writer, NULL, feed_pipe, &plan), 0);
    fpi_context *context;
    ASSERT_OK(fpi_context_create(&(fpi_allocator){allocate_within, release, &largest_block}, 1,
                                 &context, &error));
    fpi_reader *reader;
    ASSERT_OK(fpi_reader_open(context, "-", NULL, &reader, &error));
    ck_assert_uint_eq(fpi_reader_size(reader), 0);
    fpi_status status = read_with(reader, prints);
    fpi_context_release(context);
    ck_assert(freopen("/dev/null", "r", stdin));
    pthread_join(writer, NULL);
    return status;
}

START_TEST(images_go_by_in_constant_memory) {
    enum { IMAGE = 128 << 20, TYPE4 = 22 };
    specimen view = specimen_of(1, 9);
    PUT_TRANSACTION(&input, type9_of(STANDARD, 1, &view, ""), "4.1");
    patch(&input, input.size - TYPE4, TYPE4 + IMAGE, 4);
    ASSERT_OK(read_standard_input(IMAGE, 1 << 20));
    assert_specimen(prints, 0, &view, 0.11F);
    ck_assert_str_eq(fpi_prints_label(prints, 0), "");
}
END_TEST

/* On a pipe, where no size gives the lie away. A reader has fewer than eight large blocks. */
static void assert_refused(fpi_status status, const char *words) {
    ASSERT_FAILS(read_standard_input(1 << 20, 32 << 20), status, words);
    input.size = 0;
}

START_TEST(lies_cost_little_memory) {
    put_record(&input, 3, NULL, 0);
    patch(&input, LENGTH_AT, UINT32_MAX, 4);
    assert_refused(FPI_ERROR_FORMAT, "damaged");
    specimen view = specimen_of(1, 9);
    put_finger_record(&input, ISO_2011, &view, 1, 197, 197);
    patch(&input, 12, UINT16_MAX, 2);
    assert_refused(FPI_ERROR_FORMAT, "damaged");
    put_text(&input, "1.001:9999999999\x1d");
    assert_refused(FPI_ERROR_LIMIT, "16 MiB");
    PUT_TRANSACTION(&input, "4.1");
    patch(&input, input.size - 22, UINT32_MAX, 4);
    assert_refused(FPI_ERROR_FORMAT, "claims 4294967295 bytes");
    PUT_TRANSACTION(&input, "9.2:1");
    memcpy((char *)memmem(input.data, input.size, "9.001:", 6) + 6, "16000000", 8);
    assert_refused(FPI_ERROR_FORMAT, "truncated");
}
END_TEST

START_TEST(a_silent_pipe_obeys_the_deadline) {
    const char *path = scratch_path("pipe");
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    set_option(FPI_OPTION_DEADLINE, 10);
    ASSERT_FAILS(read_path(path, prints), FPI_ERROR_DEADLINE, "reading");
}
END_TEST

static int32_t stop_halfway(void *last, const char *stage, double fraction) {
    ck_assert(strcmp(stage, "reading") == 0 && fraction >= *(double *)last);
    *(double *)last = fraction;
    return fraction > 0.5;
}

START_TEST(a_stopped_read_appends_nothing) {
    for (int i = 0; i < 3000; i++)
        put_record(&input, 3, NULL, 0);
    double last = 0;
    fpi_options_set_progress(test_options(), stop_halfway, &last);
    ASSERT_FAILS(read_bytes(input.data, input.size, prints), FPI_ERROR_CANCELLED, "reading");
    ck_assert(last < 1 && fpi_prints_count(prints) == 0);
}
END_TEST

Suite *test_suite(void) {
    prints = new_prints();
    return SUITE_OF(
        "inputs", a_folder_is_read_as_people_count, bystanders_in_a_folder_take_no_number,
        a_damaged_file_in_a_folder_is_no_bystander, links_are_followed_but_never_in_circles,
        formats_mix_in_one_call, failed_allocations_leak_nothing_and_skip_nothing,
        a_manifest_may_lie_among_its_files, a_bad_record_leaves_a_gap_for_each_view,
        skipping_never_shifts_a_number, images_go_by_in_constant_memory, lies_cost_little_memory,
        a_silent_pipe_obeys_the_deadline, a_stopped_read_appends_nothing);
}
