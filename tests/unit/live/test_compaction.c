/* What compaction erases and retrains, and what it must leave alone. */
#include "ledger.h"

#include "print/prints.h"

#include <stdlib.h>
#include <string.h>

enum { PRINTS = 30 };

static ledger book;

static bool contains(image file, const void *bytes, size_t size) {
    return memmem(file.bytes, file.size, bytes, size) != NULL;
}

/* How many of the member's label, subject, tags and minutiae, as stored, the file shows. */
static size_t traces_of(uint32_t number, const char *file) {
    const member *who = member_of(number);
    image content = read_image(file);
    size_t traces = contains(content, who->label, strlen(who->label)) +
                    contains(content, &who->subject, sizeof who->subject) +
                    contains(content, &who->tags, sizeof who->tags);
    fpi_prints *prints = members(number, 1);
    fpi_print_view view = fpi_prints_view(prints, 0);
    for (size_t i = 0; i < view.minutia_count; i++)
        traces += contains(content, &view.minutiae[i], sizeof view.minutiae[i]);
    fpi_prints_release(prints);
    free(content.bytes);
    return traces;
}

/* Whole subjects: from the first segment, from later prints, and from within the transaction. */
static const uint32_t DOOMED[] = {0, 1, 2, PRINTS, PRINTS + 1, PRINTS + 2, PRINTS + 6};

static void enrol_and_remove_the_doomed(void) {
    build_index(path, NULL, &book, PRINTS);
    commit_members(path, &book, 6);
    for (size_t i = 0; i + 1 < COUNT_OF(DOOMED); i++)
        ck_assert_uint_eq(traces_of(DOOMED[i], path), 3 + member_of(DOOMED[i])->count);
    transaction change = begin_transaction(context, path, options, &book);
    add_members(&change, 1);
    remove_id(&change, PRINTS + 6);
    remove_id(&change, 0);
    remove_id(&change, 1);
    book.next_number += 3;
    replace_id(&change, 2);
    remove_subject(&change, member_of(PRINTS)->subject);
    ASSERT_OK(end_transaction(&change));
}

static void assert_erased(const char *file) {
    assert_holds(file, &book);
    for (size_t i = 0; i < COUNT_OF(DOOMED); i++)
        ck_assert_msg(traces_of(DOOMED[i], file) == 0, "member %u is in %s", DOOMED[i], file);
}

START_TEST(nothing_of_a_removed_print_remains) {
    use_method(_i);
    enrol_and_remove_the_doomed();
    const char *copy = scratch_path("copy.fpi");
    fpi_index *index = open_index(path);
    ASSERT_OK(fpi_index_save(index, copy, options, &error));
    assert_erased(copy);
    ASSERT_OK(fpi_compact(context, path, options, &error));
    assert_erased(path);
    ck_assert_int_eq(files_in_scratch(), 2);
    fpi_index_release(index);
}
END_TEST

/* This also covers what no pattern shows: descriptors, and what training drew from the print. */
START_TEST(a_compacted_file_does_not_depend_on_what_was_removed) {
    use_method(_i);
    image files[2];
    for (uint32_t i = 0; i < 2; i++) {
        book = (ledger){.next_number = 1000 + i};
        transaction change = begin_index(context, path, NULL, options, &book);
        add_members(&change, 1);
        book.next_number = 0;
        add_members(&change, PRINTS);
        ASSERT_OK(end_transaction(&change));
        commit_removal(path, &book, 0);
        ASSERT_OK(fpi_compact(context, path, options, &error));
        files[i] = read_image(path);
    }
    ck_assert(same_image(files[0], files[1]));
    free(files[0].bytes);
    free(files[1].bytes);
}
END_TEST

static image centroids_of(const char *file) {
    const char *saved = scratch_path("centroids");
    fpi_index *index = open_index(file);
    fpi_centroids *centroids;
    ASSERT_OK(fpi_index_centroids(index, &centroids, &error));
    ASSERT_OK(fpi_centroids_save(centroids, saved, options, &error));
    fpi_centroids_release(centroids);
    fpi_index_release(index);
    return read_image(saved);
}

static bool has_centroids(const char *file, image wanted) {
    image found = centroids_of(file);
    bool same = same_image(found, wanted);
    free(found.bytes);
    return same;
}

START_TEST(supplied_centroids_are_never_retrained) {
    const char *copy = scratch_path("copy.fpi");
    use_method(_i);
    fpi_centroids *centroids = train_centroids();
    build_index(path, centroids, &book, 0);
    fpi_centroids_release(centroids);
    image supplied = centroids_of(path);
    for (int round = 0; round < 4; round++)
        commit_members(path, &book, PRINTS);
    commit_removal(path, &book, 0);
    ASSERT_OK(fpi_compact(context, path, options, &error));
    ck_assert(has_centroids(path, supplied));
    fpi_index *index = open_index(path);
    ASSERT_OK(fpi_index_save(index, copy, options, &error));
    ASSERT_OK(fpi_compact(context, copy, options, &error));
    ck_assert(has_centroids(copy, supplied));
    assert_holds(copy, &book);
    fpi_index_release(index);
    free(supplied.bytes);
}
END_TEST

enum { GROWN_PRINTS = 300, GROWTH_STEP = 5, LATENTS = 100, FEW_MINUTIAE = 12 };

static void enrol_fingers(fpi_writer *writer, uint64_t first, size_t count) {
    fpi_prints *prints = members(0, 0);
    ASSERT_OK(simulate_prints(prints, first, count, 0, SIMULATED_PLAIN, &error));
    ASSERT_OK(fpi_writer_add(writer, prints, NULL, &error));
    ASSERT_OK(fpi_writer_commit(writer, &error));
    fpi_writer_release(writer);
    fpi_prints_release(prints);
}

/* By the shortlist alone: in so small a gallery, the later stages would hide poor centroids. */
static int mates_put_first(void) {
    fpi_prints *probes = members(0, 0);
    fpi_results *results[LATENTS];
    fpi_options *how;
    ASSERT_OK(fpi_options_create(context, &how, &error));
    set_option(how, FPI_OPTION_SHORTLIST, 1);
    set_option(how, FPI_OPTION_EFFORT, FPI_EFFORT_FAST);
    for (uint64_t finger = 0; finger < LATENTS; finger++) {
        simulated_print latent;
        simulate_print(finger, 1, SIMULATED_LATENT, &latent);
        ASSERT_OK(fpi_prints_append(probes, latent.minutiae, FEW_MINUTIAE, &error));
    }
    fpi_index *index = open_index(path);
    ASSERT_OK(fpi_search_batch(index, probes, how, results, &error));
    int hits = 0;
    for (uint64_t i = 0; i < LATENTS; i++) {
        hits += fpi_results_count(results[i]) > 0 && fpi_results_ids(results[i])[0] == i;
        fpi_results_release(results[i]);
    }
    fpi_index_release(index);
    fpi_options_release(how);
    fpi_prints_release(probes);
    return hits;
}

START_TEST(an_index_grown_from_empty_is_as_accurate_as_a_bulk_build) {
    fpi_writer *writer;
    use_method(MCC);
    ASSERT_OK(fpi_options_set_setting(options, "clusters", "32", &error));
    set_option(options, FPI_OPTION_SEGMENT_PRINTS, 0);
    ASSERT_OK(fpi_writer_create(context, path, NULL, options, &writer, &error));
    enrol_fingers(writer, 0, GROWN_PRINTS);
    int bulk = mates_put_first();
    build_index(path, NULL, &book, 0);
    image untrained = centroids_of(path);
    for (uint64_t first = 0; first < GROWN_PRINTS; first += GROWTH_STEP) {
        ASSERT_OK(fpi_writer_open(context, path, NULL, &writer, &error));
        enrol_fingers(writer, first, GROWTH_STEP);
    }
    ck_assert(bulk > LATENTS / 4 && bulk < LATENTS); /* hard enough to tell them apart */
    ck_assert_int_ge(mates_put_first(), bulk - LATENTS / 10);
    ck_assert_msg(!has_centroids(path, untrained), "it has learnt nothing, so searches are slow");
    free(untrained.bytes);
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("compaction", {nothing_of_a_removed_print_remains, METHODS},
                      {a_compacted_file_does_not_depend_on_what_was_removed, METHODS},
                      {supplied_centroids_are_never_retrained, METHODS},
                      {an_index_grown_from_empty_is_as_accurate_as_a_bulk_build, 1});
}
