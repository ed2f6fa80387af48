/* Segments, ids, and how a new file takes its name. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(every_layout_gives_the_same_answers) {
    enum { PRINTS = 60, PROBE = 41 };
    static fpi_backend narrow;
    narrow = toy_backend;
    narrow.max_segment_prints = 25;
    use_backend(&narrow, NULL);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    const uint32_t layouts[][2] = {{0, 3}, {1, 60}, {7, 9}, {20, 3}, {1000, 3}};
    fpi_results *first = NULL, *results;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        set_option(FPI_OPTION_SEGMENT_PRINTS, layouts[i][0]);
        build_index(PRINTS);
        ck_assert_uint_eq(file_figure(FPI_INDEX_SEGMENTS), layouts[i][1]);
        assert_holds(PRINTS);
        fpi_index *index = open_index();
        ASSERT_OK(search_for(index, PROBE, &results));
        if (!first) {
            first = results;
        } else {
            ASSERT_SAME_RESULTS(first, results);
            fpi_results_release(results);
        }
        fpi_index_release(index);
    }
    fpi_results_release(first);
}
END_TEST

/* The host refuses to pass the budget, so these builds succeed only if they keep to it. */
START_TEST(a_build_keeps_to_a_small_budget) {
    enum { PRINTS = 1300, BUDGET = 16 << 20 };
    set_option(FPI_OPTION_MEMORY_BUDGET, BUDGET);
    set_ballast("16000");
    build_index(PRINTS);
    assert_holds(PRINTS);
    ck_assert(file_figure(FPI_INDEX_SEGMENTS) >= 2 && file_figure(FPI_INDEX_SEGMENTS) <= 5);

    static fpi_minutia minutiae[FPI_MAX_MINUTIAE] = {{.x = 1}, {.y = 1}};
    fpi_prints *heavy = make_prints(0, 0);
    ASSERT_OK(fpi_prints_append(heavy, minutiae, FPI_MAX_MINUTIAE, &error));
    set_ballast("0");
    path = scratch_path("heavy sample");
    fpi_writer *writer = create_writer();
    for (uint64_t id = 0; id * FPI_MAX_MINUTIAE * sizeof(fpi_point) < BUDGET; id++)
        ASSERT_OK(fpi_writer_add(writer, heavy, &id, &error));
    commit_and_release(writer);
    ck_assert_uint_ge(file_figure(FPI_INDEX_SEGMENTS), 2);
    fpi_prints_release(heavy);
}
END_TEST

static void assert_duplicate(fpi_writer *writer, uint32_t number) {
    ASSERT_FAILS(add_prints(writer, number, 1), FPI_ERROR_DUPLICATE_ID, "already enrolled");
    ASSERT_FAILS(fpi_writer_commit(writer, &error), FPI_ERROR_ARGUMENT, "only be released");
    fpi_writer_release(writer);
}

START_TEST(an_id_is_enrolled_once) {
    set_option(FPI_OPTION_SEGMENT_PRINTS, 100);
    fpi_writer *writer = create_writer();
    ASSERT_OK(add_prints(writer, 0, 300));
    assert_duplicate(writer, 0);
    ck_assert_int_eq(files_in_scratch(), 0);
    build_index(300);
    image before = read_image(path);
    for (uint32_t number = 0; number < 550; number += 61) {
        writer = open_writer();
        ASSERT_OK(add_prints(writer, 300, 250));
        assert_duplicate(writer, number);
    }
    assert_file_is(path, before);
    free(before.bytes);
}
END_TEST

START_TEST(random_ids_are_judged_as_a_plain_list_judges_them) {
    enum { IDS = 200 };
    bool enrolled[IDS] = {0};
    fpi_prints *print = make_prints(0, 1);
    commit_and_release(create_writer());
    uint64_t state = 5, refusals = 0, count = 0;
    for (uint64_t round = 0; round < 40; round++) {
        bool seen[IDS];
        memcpy(seen, enrolled, sizeof seen);
        fpi_writer *writer = open_writer();
        fpi_status status = FPI_OK;
        for (int i = 0; i < 3 && status == FPI_OK; i++) {
            uint64_t number = 4 * round + next_random(&state) % 12, id = UINT64_MAX - IDS + number;
            status = fpi_writer_add(writer, print, &id, &error);
            ck_assert_int_eq(status, seen[number] ? FPI_ERROR_DUPLICATE_ID : FPI_OK);
            seen[number] = true;
        }
        refusals += status != FPI_OK;
        if (status == FPI_OK) {
            ASSERT_OK(fpi_writer_commit(writer, &error));
            memcpy(enrolled, seen, sizeof seen);
            count += 3;
        }
        fpi_writer_release(writer);
    }
    ck_assert(refusals > 5 && count > 15);
    fpi_index *index = open_index();
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), count);
    fpi_index_release(index);
    fpi_prints_release(print);
}
END_TEST

START_TEST(an_existing_file_is_refused_at_the_start_and_at_the_end) {
    fpi_writer *late = create_writer(), *writer;
    ASSERT_OK(add_prints(late, 0, 9));
    ck_assert_int_eq(access(path, F_OK), -1);
    build_index(4);
    ASSERT_FAILS(fpi_writer_create(context, path, NULL, options, &writer, &error), FPI_ERROR_EXISTS,
                 path);
    ASSERT_FAILS(fpi_writer_commit(late, &error), FPI_ERROR_EXISTS, path);
    fpi_writer_release(late);
    assert_holds(4);
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

START_TEST(a_path_that_cannot_be_an_index_is_refused) {
    fpi_writer *writer;
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    ck_assert_int_eq(mkdir(scratch_path("folder"), 0700), 0);
    ck_assert_int_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    ASSERT_FAILS(fpi_writer_create(context, scratch_path("folder"), NULL, options, &writer, &error),
                 FPI_ERROR_IO, "Is a directory");
    ASSERT_FAILS(fpi_writer_create(context, scratch_path("no/x"), NULL, options, &writer, &error),
                 FPI_ERROR_IO, "its folder: No such file");
    ASSERT_FAILS(fpi_writer_create(context, scratch_path("pipe"), NULL, options, &writer, &error),
                 FPI_ERROR_FORMAT, "not a regular file");
    ASSERT_FAILS(fpi_writer_create(context, "", NULL, options, &writer, &error), FPI_ERROR_IO,
                 "No such file");
}
END_TEST

static struct stat facts_of(const char *file) {
    struct stat facts;
    ck_assert_int_eq(lstat(file, &facts), 0);
    return facts;
}

START_TEST(a_new_file_is_private_and_a_replacement_keeps_owner_and_mode) {
    umask(0);
    build_index(3);
    ck_assert_uint_eq(facts_of(path).st_mode & 0777, 0600);
    ck_assert_int_eq(chmod(path, 0640), 0);
    if (geteuid() == 0)
        (void)!chown(path, 1, 2);
    struct stat old = facts_of(path);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    build_index(5);
    assert_holds(5);
    struct stat now = facts_of(path);
    ck_assert(now.st_mode == old.st_mode && now.st_uid == old.st_uid && now.st_gid == old.st_gid);
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

START_TEST(replacing_goes_through_a_symbolic_link) {
    build_index(3);
    const char *target = path, *link = scratch_path("link");
    ck_assert_int_eq(symlink(target, link), 0);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    path = link;
    build_index(5);
    ck_assert(S_ISLNK(facts_of(link).st_mode));
    path = target;
    assert_holds(5);
}
END_TEST

START_TEST(a_relative_path_outlasts_a_change_of_directory) {
    const char *absolute = path;
    ck_assert_int_eq(mkdir(scratch_path("elsewhere"), 0700), 0);
    ck_assert_int_eq(chdir(scratch_path(".")), 0);
    path = strrchr(absolute, '/') + 1;
    build_index(2);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    fpi_index *index = open_index();
    fpi_writer *writer = create_writer();
    ck_assert_int_eq(chdir("elsewhere"), 0);
    ASSERT_OK(add_prints(writer, 0, 6));
    commit_and_release(writer);
    assert_finds(index, 5);
    fpi_index_release(index);
    path = absolute;
    assert_holds(6);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE(
        "writer", every_layout_gives_the_same_answers, a_build_keeps_to_a_small_budget,
        an_id_is_enrolled_once, random_ids_are_judged_as_a_plain_list_judges_them,
        an_existing_file_is_refused_at_the_start_and_at_the_end,
        a_path_that_cannot_be_an_index_is_refused,
        a_new_file_is_private_and_a_replacement_keeps_owner_and_mode,
        replacing_goes_through_a_symbolic_link, a_relative_path_outlasts_a_change_of_directory);
}
