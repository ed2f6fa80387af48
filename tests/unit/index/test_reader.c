/* What goes into an index comes out again. */
#include "fixture.h"

#include "index/snapshot.h"
#include "print/prints.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

START_TEST(a_small_gallery_makes_a_small_searchable_file) {
    build_index(100);
    assert_holds(100);
    fpi_index *index = open_index();
    image file = read_image(path);
    ck_assert_uint_eq(figure(index, FPI_INDEX_BYTES), file.size);
    ck_assert_uint_lt(file.size, 25000);
    ck_assert_uint_eq(figure(index, FPI_INDEX_MINUTIAE), 700);
    ck_assert_uint_eq(figure(index, FPI_INDEX_SEGMENTS), 1);
    ck_assert_uint_eq(figure(index, FPI_INDEX_UNSEARCHABLE), 0);
    ck_assert_uint_eq(figure(index, FPI_INDEX_FORMAT_VERSION), 1);
    uint64_t value;
    ASSERT_FAILS(fpi_index_get(index, 0, &value, &error), FPI_ERROR_ARGUMENT, "key 0");
    ASSERT_FAILS(fpi_index_get(index, 99, &value, &error), FPI_ERROR_ARGUMENT, "key 99");
    free(file.bytes);
    fpi_index_release(index);
}
END_TEST

START_TEST(an_empty_index_is_searched_and_grows) {
    commit_and_release(create_writer());
    assert_holds(0);
    fpi_index *index = open_index();
    fpi_results *results;
    ASSERT_OK(search_for(index, 0, &results));
    ck_assert_uint_eq(fpi_results_count(results), 0);
    append_prints(0, 3);
    assert_finds(index, 2);
    fpi_results_release(results);
    fpi_index_release(index);
}
END_TEST

/* In turn: small with extras, empty, as large as a print can be, and collinear. */
static fpi_prints *varied_prints(void) {
    static fpi_minutia many[FPI_MAX_MINUTIAE];
    static fpi_ridge_count counts[FPI_MAX_RIDGE_COUNTS];
    fpi_core cores[FPI_MAX_CORES] = {{10, 20, 90, 1}, {-FPI_MAX_COORDINATE, 5, 0, 0}};
    for (int i = 0; i < FPI_MAX_MINUTIAE; i++)
        many[i] = (fpi_minutia){(float)i, (float)(i < 9 ? i : -i), 7, i % 101, i % 3, 0};
    for (int i = 0; i < FPI_MAX_RIDGE_COUNTS; i++)
        counts[i] = (fpi_ridge_count){i % 5, (i + 1) % 5, i};
    fpi_prints *prints = make_prints(0, 1);
    ASSERT_OK(fpi_prints_set_cores(prints, cores, 2, &error));
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, counts, 3, &error));
    ASSERT_OK(fpi_prints_set(prints, 0, FPI_ATTRIBUTE_FINGER, 7, &error));
    ASSERT_OK(fpi_prints_append(prints, NULL, 0, &error));
    ASSERT_OK(fpi_prints_append(prints, many, FPI_MAX_MINUTIAE, &error));
    ASSERT_OK(fpi_prints_set_cores(prints, cores, FPI_MAX_CORES, &error));
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, counts, FPI_MAX_RIDGE_COUNTS, &error));
    ASSERT_OK(fpi_prints_append(prints, many, 9, &error));
    ASSERT_OK(fpi_prints_set_ridge_counts(prints, counts, 1, &error));
    return prints;
}

START_TEST(records_keep_whole_prints_and_wide_ids) {
    const uint64_t ids[] = {0, (1ULL << 32) + 1, 1ULL << 63, UINT64_MAX};
    fpi_prints *prints = varied_prints();
    set_option(FPI_OPTION_SEGMENT_PRINTS, 3);
    fpi_writer *writer = create_writer();
    ASSERT_OK(fpi_writer_add(writer, prints, ids, &error));
    commit_and_release(writer);
    fpi_index *index = open_index();
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    ck_assert_uint_eq(figure(index, FPI_INDEX_UNSEARCHABLE), 2);
    ck_assert_uint_eq(figure(index, FPI_INDEX_MINUTIAE), 5 + FPI_MAX_MINUTIAE + 9);
    fpi_snapshot *snapshot;
    fpi_enrolled stored;
    ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
    for (uint32_t slot = 0; slot < 4; slot++) {
        fpi_print_view given = fpi_prints_view(prints, slot);
        ASSERT_OK(fpi_snapshot_enrolled(snapshot, slot, &stored, &error));
        ck_assert_uint_eq(fpi_snapshot_id(snapshot, slot), ids[slot]);
        ck_assert_uint_eq(stored.id, ids[slot]);
        ck_assert_uint_eq(toy_digest(&stored.view), slot % 2 ? 0 : toy_digest(&given));
        ck_assert_uint_eq(stored.view.ridge_count_count, slot % 2 ? 0 : given.ridge_count_count);
    }
    ck_assert_uint_eq(fpi_snapshot_id(snapshot, UINT32_MAX), UINT64_MAX);
    ASSERT_FAILS(fpi_snapshot_enrolled(snapshot, 4, &stored, &error), FPI_ERROR_DAMAGED, path);
    fpi_snapshot_release(snapshot);
    fpi_index_release(index);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_buffer_is_used_in_place_and_answers_like_its_file) {
    set_option(FPI_OPTION_SEGMENT_PRINTS, 16);
    build_index(50);
    image file = read_image(path);
    fpi_index *mapped = open_index(), *buffered;
    ASSERT_OK(fpi_index_open_buffer(context, file.bytes, file.size, &buffered, &error));
    ASSERT_OK(fpi_index_verify(buffered, NULL, &error));
    fpi_results *a, *b;
    ASSERT_OK(search_for(mapped, 33, &a));
    ASSERT_OK(search_for(buffered, 33, &b));
    ASSERT_SAME_RESULTS(a, b);
    fpi_snapshot *snapshot;
    ASSERT_OK(fpi_snapshot_acquire(buffered, &snapshot, &error));
    const fpi_section *last = &fpi_snapshot_gallery(snapshot)->segments[3].sections[1];
    ck_assert(last->bytes > file.bytes);
    ck_assert(last->bytes + last->size + FPI_SECTION_SLACK <= file.bytes + file.size);
    fpi_snapshot_release(snapshot);
    fpi_index_release(buffered);
    ASSERT_FAILS(fpi_index_open_buffer(context, file.bytes + 4, file.size - 4, &buffered, &error),
                 FPI_ERROR_ARGUMENT, "aligned");
    fpi_results_release(a);
    fpi_results_release(b);
    fpi_index_release(mapped);
    free(file.bytes);
}
END_TEST

START_TEST(the_verifier_has_sections_unless_scores_are_final) {
    set_option(FPI_OPTION_SEGMENT_PRINTS, 4);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    for (uint32_t final = 0; final <= 1; final++) {
        use_toy_with(final ? FPI_BACKEND_FINAL_SCORES : 0);
        build_index(9);
        fpi_index *index = open_index();
        ASSERT_OK(fpi_index_verify(index, NULL, &error));
        fpi_snapshot *snapshot;
        ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
        const fpi_gallery *gallery = fpi_snapshot_verifier_gallery(snapshot);
        ck_assert_int_eq(gallery == NULL, final);
        if (gallery) {
            ck_assert_uint_eq(gallery->slot_count, 9);
            ck_assert_uint_eq(gallery->segment_count, 3);
            ck_assert_uint_eq(gallery->segments[2].first_slot, 8);
            ck_assert_uint_eq((uintptr_t)gallery->segments[2].sections->bytes % 64, 0);
        }
        fpi_snapshot_release(snapshot);
        fpi_index_release(index);
    }
}
END_TEST

static void assert_refused(const char *file, fpi_status status, const char *words) {
    fpi_index *index = (fpi_index *)&index;
    fpi_writer *writer = (fpi_writer *)&writer;
    ASSERT_FAILS(fpi_index_open(context, file, &index, &error), status, words);
    ck_assert_ptr_eq(strstr(error.message, file), error.message);
    ASSERT_FAILS(fpi_writer_open(context, file, NULL, &writer, &error), status, words);
    ck_assert_ptr_eq(strstr(error.message, file), error.message);
    ck_assert(!index && !writer);
}

START_TEST(what_is_not_an_index_is_named_for_what_it_is) {
    assert_refused(path, FPI_ERROR_IO, "No such file");
    ck_assert_int_eq(error.system_code, ENOENT);
    assert_refused(scratch_path("."), FPI_ERROR_IO, "Is a directory");
    ck_assert_int_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_refused(scratch_path("pipe"), FPI_ERROR_FORMAT, "not a regular file");
    static const uint8_t foreign[20000] = "FMR\0 20";
    write_image(path, foreign, 0);
    assert_refused(path, FPI_ERROR_FORMAT, "not an index: it is empty");
    write_image(path, foreign, 30);
    assert_refused(path, FPI_ERROR_FORMAT, "not an index");
    write_image(path, foreign, sizeof foreign);
    assert_refused(path, FPI_ERROR_FORMAT, "not an index");
}
END_TEST

START_TEST(a_missing_or_changed_backend_is_named) {
    build_index(3);
    static fpi_backend other;
    other = toy_backend;
    other.name = "other";
    use_backend(&other, NULL);
    assert_refused(path, FPI_ERROR_BACKEND, "no backend \"toy\" with profile \"default\"");
    ck_assert_ptr_nonnull(strstr(error.message, "known ones are other (default)"));
    other = toy_backend;
    other.version--;
    assert_refused(path, FPI_ERROR_VERSION, "version 2 of toy");
    other.version += 2;
    assert_refused(path, FPI_ERROR_BACKEND, "build it again");
}
END_TEST

START_TEST(a_bad_plug_in_is_refused) {
    ASSERT_OK(fpi_context_register(context, &toy_backend, &error));
    fpi_backend bad = toy_backend;
    ASSERT_FAILS(fpi_context_register(context, &bad, &error), FPI_ERROR_BACKEND, "already called");
    bad.name = "a name of thirty-two characters!";
    ASSERT_FAILS(fpi_context_register(context, &bad, &error), FPI_ERROR_ARGUMENT, "1 to 31");
    bad.name = "bad";
    bad.search = NULL;
    ASSERT_FAILS(fpi_context_register(context, &bad, &error), FPI_ERROR_ARGUMENT, "every function");
    bad.size = 8;
    ASSERT_FAILS(fpi_context_register(context, &bad, &error), FPI_ERROR_ARGUMENT, "8 bytes");
}
END_TEST

#define RELEASE_IF(condition, handle)                                                              \
    ((condition) ? fpi_##handle##_release(handle), (handle) = NULL : 0)

START_TEST(handles_are_released_in_any_order) {
    build_index(5);
    int descriptors = open_descriptors();
    for (uint64_t seed = 0, state = 1; seed < 60; seed++) {
        counting_allocator counter;
        counting_allocator_init(&counter, 0);
        use_backend(&toy_backend, &counter.allocator);
        fpi_index *index = open_index();
        fpi_writer *writer = open_writer();
        fpi_centroids *centroids;
        fpi_snapshot *snapshot;
        ASSERT_OK(fpi_index_centroids(index, &centroids, &error));
        ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
        while (context || index || writer || centroids || snapshot) {
            uint64_t turn = next_random(&state) % 5;
            RELEASE_IF(turn == 0, context);
            RELEASE_IF(turn == 1, index);
            RELEASE_IF(turn == 2, writer);
            RELEASE_IF(turn == 3, centroids);
            RELEASE_IF(turn == 4, snapshot);
            ck_assert(!snapshot || fpi_snapshot_id(snapshot, 0) == id_of(0));
            ck_assert(!index || figure(index, FPI_INDEX_PRINTS) == 5);
            ck_assert(!centroids || strcmp(fpi_centroids_backend(centroids), "toy") == 0);
        }
        ck_assert_int_eq(counter.live, 0);
    }
    ck_assert_int_eq(open_descriptors(), descriptors);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("reader", a_small_gallery_makes_a_small_searchable_file,
                       an_empty_index_is_searched_and_grows, records_keep_whole_prints_and_wide_ids,
                       a_buffer_is_used_in_place_and_answers_like_its_file,
                       the_verifier_has_sections_unless_scores_are_final,
                       what_is_not_an_index_is_named_for_what_it_is,
                       a_missing_or_changed_backend_is_named, a_bad_plug_in_is_refused,
                       handles_are_released_in_any_order);
}
