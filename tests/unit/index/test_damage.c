/* Damage is reported, never acted on. */
#include "fixture.h"

#include "index/snapshot.h"
#include "store/header.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PRINTS = 14 };

/* Several commits, with a segment that was merged away and a print that is removed. */
static image small_index(void) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 5);
    build_index(10);
    append_prints(10, 1);
    append_prints(11, PRINTS - 10);
    remove_prints(PRINTS, 1);
    return read_image(path);
}

static void assert_only_enrolled_ids(const fpi_results *results) {
    for (size_t i = 0; i < fpi_results_count(results); i++) {
        uint32_t number = 0;
        while (number < PRINTS && id_of(number) != fpi_results_ids(results)[i])
            number++;
        if (number == PRINTS)
            ck_abort_msg("a search returned an id that is not enrolled");
    }
}

/* Returns whether it opened. */
static bool assert_damage_is_noticed(image file) {
    fpi_index *index;
    if (fpi_index_open_buffer(context, file.bytes, file.size, &index, &error) != FPI_OK)
        return false;
    fpi_results *results;
    if (search_for(index, 7, &results) == FPI_OK) {
        assert_only_enrolled_ids(results);
        fpi_results_release(results);
    } else {
        ASSERT_FAILS(error.status, FPI_ERROR_DAMAGED, "index buffer: damaged");
    }
    ASSERT_FAILS(fpi_index_verify(index, NULL, &error), FPI_ERROR_DAMAGED, "checksum");
    fpi_index_release(index);
    return true;
}

START_TEST(a_flip_in_any_byte_is_noticed) {
    image file = small_index();
    uint64_t state = 1;
    for (size_t at = 0; at < file.size; at++) {
        if (at < FPI_HEADERS_SIZE && at % FPI_SLOT_SIZE > sizeof(fpi_header) && at % 64 != 63)
            continue; /* a sample of the padding will do */
        uint8_t flip = (uint8_t)(1U << next_random(&state) % 8);
        file.bytes[at] ^= flip;
        bool opened = assert_damage_is_noticed(file);
        if (!opened && (at < FPI_HEADERS_SIZE || error.status != FPI_ERROR_DAMAGED))
            ck_abort_msg("a flip in byte %zu gave: %s", at, error.message);
        file.bytes[at] ^= flip;
    }
    free(file.bytes);
}
END_TEST

START_TEST(overwritten_stretches_are_noticed) {
    image file = small_index(), copy = read_image(path);
    for (uint64_t round = 0, state = 2; round < 1500; round++) {
        size_t count = 1 + next_random(&state) % 600;
        size_t to = next_random(&state) % (file.size - count);
        size_t from = next_random(&state) % (file.size - count);
        if (round % 2)
            memset(copy.bytes + to, round % 4 == 1 ? 0 : 0xFF, count);
        else
            memcpy(copy.bytes + to / 8 * 8, file.bytes + from / 8 * 8, count);
        if (memcmp(copy.bytes, file.bytes, file.size) != 0)
            assert_damage_is_noticed(copy);
        memcpy(copy.bytes, file.bytes, file.size);
    }
    free(file.bytes);
    free(copy.bytes);
}
END_TEST

START_TEST(every_truncation_is_called_one) {
    image file = small_index();
    fpi_index *index;
    for (size_t size = 1; size < file.size; size += size < 80 || size + 80 > file.size ? 1 : 37) {
        uint8_t *head = memcpy(malloc(size), file.bytes, size);
        ASSERT_FAILS(fpi_index_open_buffer(context, head, size, &index, &error), FPI_ERROR_FORMAT,
                     "truncated");
        free(head);
    }
    fpi_index *already_open = open_index();
    for (size_t size = file.size - 1; size > 0; size /= 3) {
        ck_assert_int_eq(truncate(path, (off_t)size), 0);
        ASSERT_FAILS(fpi_index_open(context, path, &index, &error), FPI_ERROR_FORMAT, "truncated");
        ASSERT_FAILS(fpi_index_verify(already_open, NULL, &error), FPI_ERROR_FORMAT, "truncated");
    }
    fpi_index_release(already_open);
    free(file.bytes);
}
END_TEST

START_TEST(one_lost_header_loses_nothing_and_is_repaired) {
    image file = small_index();
    for (size_t slot = 0; slot < FPI_SLOTS; slot++) {
        memset(file.bytes + slot * FPI_SLOT_SIZE, 0, FPI_SLOT_SIZE);
        write_image(path, file.bytes, file.size);
        fpi_index *index = open_index();
        assert_finds(index, PRINTS - 1);
        ASSERT_FAILS(fpi_index_verify(index, NULL, &error), FPI_ERROR_DAMAGED, "the header at");
        commit_and_release(open_writer());
        fpi_index_release(index);
        assert_holds(PRINTS);
        free(file.bytes);
        file = read_image(path);
    }
    file.bytes[100] = file.bytes[FPI_SLOT_SIZE + 100] = 1;
    ck_assert(!assert_damage_is_noticed(file));
    ASSERT_FAILS(error.status, FPI_ERROR_DAMAGED, "both headers");
    free(file.bytes);
}
END_TEST

/* Each slot is old, torn or new, and the writer may have stopped at any point of the protocol. */
START_TEST(a_crash_during_a_commit_leaves_the_old_or_the_new_state) {
    enum { OLD, TORN, NEW };
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    build_index(10);
    image old = read_image(path);
    append_prints(10, 4);
    image new = read_image(path), crashed = read_image(path);
    for (int states = 0; states < 9; states++) {
        const int state[] = {states % 3, states / 3};
        if (state[0] == TORN && state[1] == TORN)
            continue;
        memcpy(crashed.bytes, new.bytes, FPI_HEADERS_SIZE);
        for (size_t slot = 0; slot < FPI_SLOTS; slot++)
            memcpy(crashed.bytes + slot * FPI_SLOT_SIZE, old.bytes + slot * FPI_SLOT_SIZE,
                   (size_t[]){[OLD] = FPI_SLOT_SIZE, [TORN] = 32, [NEW] = 0}[state[slot]]);
        write_image(path, crashed.bytes, crashed.size);
        uint32_t survivors = state[0] == NEW || state[1] == NEW ? 14 : 10;
        append_prints(survivors, 1);
        assert_holds(survivors + 1);
    }
    free(old.bytes);
    free(new.bytes);
    free(crashed.bytes);
}
END_TEST

START_TEST(a_damaged_id_is_neither_returned_nor_copied) {
    image file = small_index();
    fpi_index *index;
    fpi_snapshot *snapshot;
    uint32_t slot;
    ASSERT_OK(fpi_index_open_buffer(context, file.bytes, file.size, &index, &error));
    ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
    ck_assert(fpi_snapshot_find(snapshot, id_of(7), &slot));
    const fpi_roster *second = fpi_snapshot_rosters(snapshot, &(size_t){0}) + 1;
    *(uint64_t *)&second->ids[slot - second->first_slot] ^= 1;
    fpi_snapshot_release(snapshot);
    fpi_index_release(index);
    write_image(path, file.bytes, file.size);

    index = open_index();
    fpi_results *results;
    ASSERT_FAILS(search_for(index, 7, &results), FPI_ERROR_DAMAGED, "of run 1");
    ck_assert_ptr_eq(strstr(error.message, path), error.message);
    for (uint32_t rebuilds = 0; rebuilds <= 1; rebuilds++) {
        set_option(FPI_OPTION_SEGMENT_PRINTS, rebuilds ? 100 : 5);
        const char *words = rebuilds ? "of run 1" : "the section at";
        ASSERT_FAILS(fpi_compact(context, path, options, &error), FPI_ERROR_DAMAGED, words);
        ASSERT_FAILS(fpi_index_save(index, scratch_path("copy"), options, &error),
                     FPI_ERROR_DAMAGED, words);
        ck_assert_ptr_eq(strstr(error.message, path), error.message);
    }
    assert_file_is(path, file);
    ck_assert_int_eq(files_in_scratch(), 1);
    fpi_index_release(index);
    free(file.bytes);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("damage", a_flip_in_any_byte_is_noticed, overwritten_stretches_are_noticed,
                       every_truncation_is_called_one,
                       one_lost_header_loses_nothing_and_is_repaired,
                       a_crash_during_a_commit_leaves_the_old_or_the_new_state,
                       a_damaged_id_is_neither_returned_nor_copied);
}
