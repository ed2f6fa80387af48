/* Indexes that are joined, pinned, saved, warmed, or built in memory. */
#include "fixture.h"

#include "index/snapshot.h"
#include "store/layout.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static fpi_index *shard(const char *name, uint32_t first, uint32_t count) {
    path = scratch_path(name);
    fpi_writer *writer = create_writer();
    ASSERT_OK(add_prints(writer, first, count));
    commit_and_release(writer);
    return open_index();
}

static fpi_index *join(fpi_index *first, fpi_index *second) {
    fpi_index *joined;
    ASSERT_OK(fpi_index_join((fpi_index *[]){first, second}, 2, &joined, &error));
    fpi_index_release(first);
    fpi_index_release(second);
    return joined;
}

static void assert_refused(fpi_index *first, fpi_index *second, fpi_status status,
                           const char *words) {
    fpi_index *joined;
    ASSERT_FAILS(fpi_index_join((fpi_index *[]){first, second}, 2, &joined, &error), status, words);
    ck_assert_ptr_null(joined);
    fpi_index_release(second);
}

static fpi_index *saved(fpi_index *index) {
    path = scratch_path("saved");
    ASSERT_OK(fpi_index_save(index, path, options, &error));
    return open_index();
}

START_TEST(joined_shards_and_their_merge_answer_as_one_index) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    fpi_index *whole = shard("whole", 0, 60), *first = shard("a", 0, 20);
    first = join(first, shard("b", 20, 25));
    fpi_index *joined = join(first, shard("c", 45, 10));
    append_prints(55, 6);
    remove_prints(60, 1);
    fpi_index *others[] = {joined, saved(joined)};
    ck_assert_uint_eq(figure(others[1], FPI_INDEX_SEGMENTS), 1);
    ck_assert_uint_eq(figure(others[1], FPI_INDEX_REMOVED), 0);
    for (int i = 0; i < 2; i++) {
        fpi_results *wanted, *found;
        ASSERT_OK(search_for(whole, 57, &wanted));
        ASSERT_OK(search_for(others[i], 57, &found));
        ASSERT_SAME_RESULTS(wanted, found);
        ASSERT_OK(fpi_index_verify(others[i], NULL, &error));
        ck_assert_uint_eq(figure(others[i], FPI_INDEX_PRINTS), 60);
        fpi_results_release(wanted);
        fpi_results_release(found);
        fpi_index_release(others[i]);
    }
    fpi_index_release(whole);
}
END_TEST

START_TEST(a_join_puts_tails_last_and_is_kept_until_a_commit) {
    use_toy_with(0);
    fpi_index *first = shard("a", 0, 5), *joined = join(first, shard("b", 5, 300));
    fpi_snapshot *snapshot, *again;
    ASSERT_OK(fpi_snapshot_acquire(joined, &snapshot, &error));
    ASSERT_OK(fpi_snapshot_acquire(joined, &again, &error));
    ck_assert_ptr_eq(snapshot, again);
    ck_assert_uint_eq(fpi_snapshot_gallery(snapshot)->slot_count, 300);
    ck_assert_uint_eq(fpi_snapshot_id(snapshot, 300), id_of(0));
    fpi_snapshot_release(snapshot);
    fpi_snapshot_release(again);
    fpi_index_release(joined);
}
END_TEST

START_TEST(unlike_shards_are_refused_by_name) {
    fpi_index *first = shard("a", 0, 5);
    assert_refused(first, shard("b", 5, 5), FPI_ERROR_BACKEND,
                   "/b cannot be joined: their centroids");
    set_ballast("9");
    assert_refused(first, shard("c", 5, 5), FPI_ERROR_BACKEND, "ballast=9");
    fpi_options_release(options);
    options = NULL;
    assert_refused(first, shard("d", 5, 5), FPI_ERROR_BACKEND, "toy (default) and triplet-hash");
    fpi_index_release(first);
}
END_TEST

START_TEST(a_shared_id_is_refused_whenever_it_arises) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 30);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    fpi_index *first = shard("a", 0, 200);
    for (uint32_t shared = 0; shared < 200; shared += 37) {
        fpi_index *second = shard("b", 200, 50), *joined;
        ASSERT_OK(fpi_index_join((fpi_index *[]){first, second}, 2, &joined, &error));
        append_prints(shared, 1);
        char words[64];
        snprintf(words, sizeof words, "/b cannot be joined: both hold id %" PRIu64, id_of(shared));
        ASSERT_FAILS(fpi_index_warm(joined, NULL, &error), FPI_ERROR_DUPLICATE_ID, words);
        assert_refused(first, second, FPI_ERROR_DUPLICATE_ID, words);
        remove_prints(shared, 1);
        ck_assert_uint_eq(figure(joined, FPI_INDEX_PRINTS), 250);
        fpi_index_release(joined);
    }
    assert_refused(first, first, FPI_ERROR_DUPLICATE_ID, "both hold id 0");
}
END_TEST

START_TEST(a_pinned_index_sees_removals_and_nothing_else) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 10);
    fpi_index *live = shard("a", 0, 23), *pinned;
    ASSERT_OK(fpi_index_pin(live, &pinned, &error));
    fpi_index_release(live);
    append_prints(23, 2);
    remove_prints(0, 1);
    ck_assert(!holds(pinned, 0) && holds(pinned, 22) && !holds(pinned, 23));
    remove_prints(21, 1);
    append_prints(21, 1); /* the same print, but enrolled later */
    ASSERT_OK(fpi_compact(context, path, options, &error));
    remove_prints(15, 1);
    fpi_index *both[] = {pinned, saved(pinned)};
    for (int i = 0; i < 2; i++) {
        for (uint32_t number = 0; number < 25; number++)
            ck_assert_int_eq(holds(both[i], number),
                             number != 0 && number != 15 && number != 21 && number < 23);
        ck_assert_uint_eq(figure(both[i], FPI_INDEX_PRINTS), 20);
    }
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    fpi_index_release(shard("a", 100, 3));
    ck_assert_uint_eq(figure(pinned, FPI_INDEX_PRINTS), 0);
    fpi_index_release(both[0]);
    fpi_index_release(both[1]);
}
END_TEST

START_TEST(a_print_replaced_by_its_equal_stays_hidden_from_a_pinned_index) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 10);
    fpi_writer *writer = create_writer();
    fpi_prints *again = make_prints(2, 1);
    ASSERT_OK(add_prints(writer, 0, 12));
    ASSERT_OK(fpi_writer_replace(writer, again, &(uint64_t){id_of(2)}, &error));
    commit_and_release(writer);
    fpi_index *live = open_index(), *pinned;
    ASSERT_OK(fpi_index_pin(live, &pinned, &error));
    ASSERT_OK(fpi_compact(context, path, options, &error));
    ck_assert_uint_eq(figure(pinned, FPI_INDEX_PRINTS), 12);
    fpi_index_release(pinned);
    fpi_index_release(live);
    fpi_prints_release(again);
}
END_TEST

START_TEST(a_backup_needs_no_lock_and_keeps_the_numbering) {
    fpi_index *live = shard("a", 0, 9);
    fpi_writer *writer = open_writer();
    fpi_writer_set_sequence(writer, 4);
    commit_and_release(writer);
    writer = open_writer();
    ASSERT_OK(add_prints(writer, 9, 1));
    fpi_index *copy = saved(live);
    assert_holds(9);
    ck_assert_uint_eq(figure(copy, FPI_INDEX_SEQUENCE), 4);
    ck_assert_uint_eq(figure(copy, FPI_INDEX_NEXT_ID), figure(live, FPI_INDEX_NEXT_ID));
    ASSERT_FAILS(fpi_index_save(live, path, NULL, &error), FPI_ERROR_EXISTS, path);
    fpi_writer_release(writer);
    fpi_index_release(copy);
    fpi_index_release(live);
}
END_TEST

START_TEST(an_index_in_memory_leaves_nothing_behind) {
    int descriptors = open_descriptors();
    fpi_prints *prints = make_prints(0, 2);
    fpi_index *index;
    ASSERT_FAILS(
        fpi_index_build(context, prints, (uint64_t[]){3, 3}, NULL, options, &index, &error),
        FPI_ERROR_DUPLICATE_ID, "index in memory: id 3");
    ASSERT_OK(fpi_index_build(context, prints, (uint64_t[]){id_of(0), id_of(1)}, NULL, options,
                              &index, &error));
    assert_finds(index, 1);
    ck_assert_int_eq(files_in_scratch(), 0);
    fpi_index_release(saved(index));
    assert_holds(2);
    fpi_index_release(index);
    fpi_prints_release(prints);
    ck_assert_int_eq(open_descriptors(), descriptors);
}
END_TEST

static size_t uncached_pages(const fpi_section *section) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), missing = 0;
    const uint8_t *start = section->bytes - (uintptr_t)section->bytes % page;
    for (const uint8_t *at = start; at < section->bytes + section->size; at += page) {
        unsigned char cached = 0;
        missing += mincore((void *)at, page, &cached) != 0 || !(cached & 1);
    }
    return missing;
}

START_TEST(a_search_reads_little_of_a_cold_file_and_warming_reads_it_all) {
    set_ballast("1000000");
    build_index(8);
    int file = open(path, O_RDONLY);
    ck_assert_int_eq(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED), 0);
    close(file);
    fpi_index *index = open_index();
    fpi_snapshot *snapshot;
    ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
    const fpi_section *ballast = &fpi_snapshot_gallery(snapshot)->segments[0].sections[1];
    const size_t near = 2 * (size_t)FPI_PIECE_SIZE; /* may be read along with the roster */
    const fpi_section far = {ballast->bytes + near, ballast->size - near};
    size_t cold = uncached_pages(&far); /* 0 on a file system in memory */
    assert_finds(index, 3);
    ck_assert_uint_ge(uncached_pages(&far) + 2, cold);
    ASSERT_OK(fpi_index_warm(index, NULL, &error));
    ck_assert_uint_eq(uncached_pages(ballast), 0);
    fpi_snapshot_release(snapshot);
    fpi_index_release(index);
}
END_TEST

static fpi_status derive_everything(const char *first, const char *second) {
    fpi_index *shards[2] = {0}, *joined = NULL, *pinned = NULL;
    fpi_writer *writer = NULL;
    uint64_t id = id_of(1);
    bool failed = fpi_index_open(context, first, &shards[0], &error) ||
                  fpi_index_open(context, second, &shards[1], &error) ||
                  fpi_index_join(shards, 2, &joined, &error) ||
                  fpi_index_pin(joined, &pinned, &error) ||
                  fpi_writer_open(context, first, NULL, &writer, &error) ||
                  fpi_writer_remove(writer, &id, 1, &error) || fpi_writer_commit(writer, &error) ||
                  fpi_compact(context, first, NULL, &error) ||
                  fpi_index_save(pinned, scratch_path("saved"), options, &error);
    fpi_writer_release(writer);
    fpi_index_release(pinned);
    fpi_index_release(joined);
    fpi_index_release(shards[0]);
    fpi_index_release(shards[1]);
    return failed ? error.status : FPI_OK;
}

START_TEST(derived_handles_survive_every_failed_allocation) {
    static fpi_backend steady;
    steady = toy_backend;
    steady.flags = FPI_BACKEND_FINAL_SCORES;
    static counting_allocator counter;
    counting_allocator_init(&counter, 0);
    use_backend(&steady, &counter.allocator);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    fpi_index_release(shard("b", 4, 4));
    const char *second = path;
    fpi_index_release(shard("a", 0, 4));
    image before = read_image(path);
    long live = counter.live, step = 0;
    do {
        write_image(path, before.bytes, before.size);
        counter.fail_at = counter.calls + ++step;
        fpi_status status = derive_everything(path, second);
        ck_assert(status == FPI_OK || status == FPI_ERROR_MEMORY);
        ck_assert_int_eq(counter.live, live);
    } while (counter.calls >= counter.fail_at);
    counter.fail_at = 0;
    path = scratch_path("saved");
    ck_assert_uint_eq(file_figure(FPI_INDEX_PRINTS), 7);
    free(before.bytes);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE(
        "shards", joined_shards_and_their_merge_answer_as_one_index,
        a_join_puts_tails_last_and_is_kept_until_a_commit, unlike_shards_are_refused_by_name,
        a_shared_id_is_refused_whenever_it_arises, a_pinned_index_sees_removals_and_nothing_else,
        a_print_replaced_by_its_equal_stays_hidden_from_a_pinned_index,
        a_backup_needs_no_lock_and_keeps_the_numbering, an_index_in_memory_leaves_nothing_behind,
        a_search_reads_little_of_a_cold_file_and_warming_reads_it_all,
        derived_handles_survive_every_failed_allocation);
}
