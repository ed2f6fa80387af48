/* What compaction erases, keeps, copies and learns again, and when it happens unasked. */
#include "fixture.h"

#include "index/segment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void compact(void) {
    ASSERT_OK(fpi_compact(context, path, options, &error));
}

static bool file_has(const void *bytes, size_t size) {
    image file = read_image(path);
    bool found = memmem(file.bytes, file.size, bytes, size) != NULL;
    free(file.bytes);
    return found;
}

static toy_model model(void) {
    fpi_index *index = open_index();
    fpi_centroids *centroids;
    ASSERT_OK(fpi_index_centroids(index, &centroids, &error));
    toy_model copy = *(const toy_model *)fpi_centroids_model(centroids);
    fpi_centroids_release(centroids);
    fpi_index_release(index);
    return copy;
}

START_TEST(nothing_of_a_removed_print_remains_but_the_numbering) {
    const uint64_t subject = 0x1122334455667788, tags = 0x0102030405060708;
    fpi_prints *print = make_prints(4, 1);
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_SUBJECT, subject, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_TAGS, tags, &error));
    ASSERT_OK(fpi_prints_set_label(print, 0, "a secret", &error));
    fpi_print_view view = fpi_prints_view(print, 0);
    uint64_t learnt = toy_digest(&view); /* the model of a sample of one */
    fpi_writer *writer = create_writer();
    ASSERT_OK(fpi_writer_add(writer, print, &(uint64_t){900}, &error));
    commit_and_release(writer);
    ck_assert_uint_eq(model().learnt, learnt);
    writer = open_writer();
    ASSERT_OK(fpi_writer_remove_subject(writer, subject, &error));
    fpi_writer_set_sequence(writer, 31);
    commit_and_release(writer);
    for (int remains = 1; remains >= 0; remains--) {
        ck_assert_int_eq(file_has(&subject, 8), remains);
        ck_assert_int_eq(file_has(&tags, 8), remains);
        ck_assert_int_eq(file_has(&learnt, 8), remains);
        ck_assert_int_eq(file_has("a secret", 8), remains);
        ck_assert_int_eq(file_has(view.minutiae + 3, 16), remains);
        ck_assert_uint_eq(file_figure(FPI_INDEX_REMOVED), remains);
        compact();
    }
    ck_assert_uint_eq(file_figure(FPI_INDEX_DEAD_BYTES), 0);
    ck_assert_uint_eq(file_figure(FPI_INDEX_NEXT_ID), 901);
    ck_assert_uint_eq(file_figure(FPI_INDEX_SEQUENCE), 31);
    fpi_prints_release(print);
}
END_TEST

static int32_t count_builds(void *builds, const char *stage, double fraction) {
    *(int *)builds += strcmp(stage, "indexing") == 0 && fraction == 1;
    return 0;
}

START_TEST(full_segments_are_copied_and_the_others_merged) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 10);
    build_index(35);
    remove_prints(10, 5);
    int builds = 0;
    fpi_options_set_progress(options, count_builds, &builds);
    compact();
    ck_assert_int_eq(builds, 1);
    ck_assert_uint_eq(file_figure(FPI_INDEX_SEGMENTS), 3);
    fpi_index *index = open_index();
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    for (uint32_t number = 0; number < 35; number++)
        ck_assert_int_eq(holds(index, number), number < 10 || number >= 15);
    assert_finds(index, 29);
    fpi_index_release(index);
}
END_TEST

START_TEST(an_index_that_starts_empty_learns_as_it_grows_until_its_sample_is_full) {
    set_ballast("7");
    commit_and_release(create_writer());
    const uint32_t steps[][2] = {
        {3, 3}, {5, 3}, {6, 6}, {15000, 15000}, {FPI_SAMPLE_PRINTS + 1, FPI_SAMPLE_PRINTS}};
    for (uint32_t i = 0, count = 0; i < FPI_LENGTH(steps); count = steps[i++][0]) {
        append_prints(count, steps[i][0] - count);
        ck_assert_uint_eq(model().sample, steps[i][1]);
    }
    toy_model settled = model();
    remove_prints(0, 9);
    ASSERT_OK(fpi_compact(context, path, NULL, &error));
    ck_assert_uint_eq(model().learnt, settled.learnt);
    ck_assert_uint_eq(model().ballast, 7);
}
END_TEST

START_TEST(the_callers_centroids_are_never_trained_again) {
    fpi_prints *sample = make_prints(0, 2);
    fpi_centroids *centroids;
    fpi_writer *writer;
    ASSERT_OK(fpi_centroids_train(context, sample, options, &centroids, &error));
    ASSERT_OK(fpi_writer_create(context, path, centroids, NULL, &writer, &error));
    commit_and_release(writer);
    append_prints(0, 30);
    compact();
    ck_assert_uint_eq(model().sample, 2);
    fpi_centroids_release(centroids);
    fpi_prints_release(sample);
}
END_TEST

/* Segments of 10, 10 and 8 prints would be as many after merging. */
START_TEST(a_segment_is_rebuilt_only_to_erase_or_to_save_one) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 10);
    build_index(28);
    remove_prints(3, 1);
    int builds = 0;
    fpi_options_set_progress(options, count_builds, &builds);
    compact();
    ck_assert_int_eq(builds, 1);
    ck_assert_uint_eq(file_figure(FPI_INDEX_SEGMENTS), 3);
    ck_assert_uint_eq(file_figure(FPI_INDEX_PRINTS), 27);
}
END_TEST

static int32_t restore_backup(void *backup, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    (void)rename(backup, path);
    return 0;
}

START_TEST(a_file_that_is_put_in_place_during_compaction_stays) {
    const char *backup = scratch_path("backup");
    build_index(3);
    ck_assert_int_eq(rename(path, backup), 0);
    build_index(5);
    fpi_options_set_progress(options, restore_backup, (void *)backup);
    ASSERT_FAILS(fpi_compact(context, path, options, &error), FPI_ERROR_BUSY, "replaced it");
    assert_holds(3);
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

static int32_t refuse_copying(void *user, const char *stage, double fraction) {
    (void)user, (void)fraction;
    return strcmp(stage, "copying") == 0;
}

START_TEST(waste_is_freed_unasked_and_cancelling_that_leaves_it_to_the_next_commit) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_ballast("100000");
    set_option(FPI_OPTION_SEGMENT_PRINTS, 30);
    build_index(60);
    remove_prints(49, 11);
    ck_assert_uint_eq(file_figure(FPI_INDEX_REMOVED), 11);
    fpi_options_set_progress(options, refuse_copying, NULL);
    remove_prints(47, 2);
    ck_assert_uint_eq(file_figure(FPI_INDEX_REMOVED), 13);
    ck_assert_uint_gt(file_figure(FPI_INDEX_DEAD_BYTES), 1300000);
    fpi_options_set_progress(options, NULL, NULL);
    commit_and_release(open_writer());
    ck_assert_uint_lt(file_figure(FPI_INDEX_BYTES), 4800000);
    assert_holds(47);
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

static int32_t count_copies(void *copies, const char *stage, double fraction) {
    (void)fraction;
    *(int *)copies += strcmp(stage, "copying") == 0;
    return 0;
}

/* Returns whether it began to compact. */
static bool remove_and_see(uint32_t first, uint32_t count, fpi_status outcome) {
    int copies = 0;
    fpi_options_set_progress(options, count_copies, &copies);
    fpi_writer *writer = open_writer();
    for (uint32_t number = first; number < first + count; number++)
        ASSERT_OK(fpi_writer_remove(writer, &(uint64_t){id_of(number)}, 1, &error));
    ASSERT_OK(fpi_writer_commit(writer, &error));
    uint64_t told;
    ASSERT_OK(fpi_writer_get(writer, FPI_INDEX_COMPACTION_STATUS, &told, &error));
    ck_assert_uint_eq(told, outcome);
    ck_assert_uint_eq(file_figure(FPI_INDEX_COMPACTION_STATUS), outcome);
    fpi_writer_release(writer);
    fpi_options_set_progress(options, NULL, NULL);
    return copies > 0;
}

static void flip_byte(size_t place) {
    image file = read_image(path);
    file.bytes[place] ^= 1;
    write_image(path, file.bytes, file.size);
    free(file.bytes);
}

START_TEST(a_compaction_that_fails_unasked_says_why_and_waits_for_as_much_waste_again) {
    enum { IN_FIRST_SEGMENT = 1000000 };
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_ballast("100000");
    set_option(FPI_OPTION_SEGMENT_PRINTS, 20);
    build_index(60);
    flip_byte(IN_FIRST_SEGMENT);
    ck_assert(!remove_and_see(55, 5, FPI_OK));
    ck_assert(remove_and_see(47, 8, FPI_ERROR_DAMAGED));
    ck_assert(!remove_and_see(40, 7, FPI_ERROR_DAMAGED));
    ck_assert(remove_and_see(35, 5, FPI_ERROR_DAMAGED));
    flip_byte(IN_FIRST_SEGMENT);
    assert_holds(35);
    ck_assert(remove_and_see(23, 12, FPI_OK));
    ck_assert_uint_eq(file_figure(FPI_INDEX_DEAD_BYTES), 0);
    assert_holds(23);
    ck_assert_int_eq(files_in_scratch(), 1);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("compaction", nothing_of_a_removed_print_remains_but_the_numbering,
                       full_segments_are_copied_and_the_others_merged,
                       a_segment_is_rebuilt_only_to_erase_or_to_save_one,
                       a_file_that_is_put_in_place_during_compaction_stays,
                       an_index_that_starts_empty_learns_as_it_grows_until_its_sample_is_full,
                       the_callers_centroids_are_never_trained_again,
                       waste_is_freed_unasked_and_cancelling_that_leaves_it_to_the_next_commit,
                       a_compaction_that_fails_unasked_says_why_and_waits_for_as_much_waste_again);
}
