/* Power cuts and full disks, at each call of each kind of change. */
#include "changes.h"
#include "crash.h"

#include <stdlib.h>
#include <string.h>

typedef struct tally {
    const trial *test;
    int old_states, new_states;
    bool crash_again;
} tally;

static void crash_everywhere(const trial *test, bool crash_again);

/* The ledger that the file at `path` agrees with. */
static const ledger *state_of_file(const trial *test, const char *how) {
    fpi_index *index;
    if (fpi_index_open(context, path, &index, &error) != FPI_OK)
        ck_abort_msg("after %s: %s", how, error.message);
    bool is_new = figure(index, FPI_INDEX_SEQUENCE) == test->after.sequence;
    const ledger *book = is_new ? &test->after : &test->before;
    const char *difference = index_differs(index, book);
    ck_assert_msg(!difference, "after %s: %s", how, difference);
    fpi_index_release(index);
    return book;
}

static void assert_life_goes_on(const ledger *found) {
    ledger book = *found;
    commit_members(path, &book, 1);
    fpi_index *index = open_index(path);
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), book.count);
    fpi_index_release(index);
}

/* The next writer meets a torn header or leftover bytes, and is cut off in its turn. */
static void crash_once_more(image found, const ledger *book) {
    trial next = {.kind = REMOVE, .start = found, .before = *book, .after = *book};
    commit_removal(path, &next.after, book->entries[book->count - 2].id);
    restore_start(&next);
    crash_everywhere(&next, false);
}

static void check_outcome(image found, bool acknowledged, const char *how, void *user) {
    tally *count = user;
    const trial *test = count->test;
    if (!found.bytes) {
        ck_assert_msg(!test->start.bytes && !acknowledged, "the index is gone after %s", how);
        count->old_states++;
        return;
    }
    write_image(path, found);
    const ledger *book = state_of_file(test, how);
    /* Compaction changes no print, but has promised that the removed ones are gone. */
    bool is_new =
        test->kind == COMPACT ? figure_of_file(path, FPI_INDEX_REMOVED) == 0 : book == &test->after;
    ck_assert_msg(is_new || !acknowledged, "an acknowledged change is lost after %s", how);
    *(is_new ? &count->new_states : &count->old_states) += 1;
    if (count->crash_again)
        crash_once_more(found, book);
    else
        assert_life_goes_on(book);
}

static void crash_everywhere(const trial *test, bool crash_again) {
    size_t calls;
    watch_disk(path, 0);
    fpi_status status = make_change(test, context);
    disk_log *log = stop_watching(&calls);
    ASSERT_OK(status);
    image real = read_image(path), replayed = replay_log(log);
    ck_assert_msg(same_image(real, replayed), "the file was changed by a call that disk.c lacks");
    tally count = {.test = test, .crash_again = crash_again};
    visit_crashes(log, 0, check_outcome, &count);
    ck_assert(count.old_states > 0 && count.new_states > 0);
    free(real.bytes);
    free(replayed.bytes);
    release_log(log);
}

START_TEST(a_crash_leaves_the_old_state_or_the_new) {
    trial *test = prepare_trial(_i);
    crash_everywhere(test, false);
    release_trial(test);
}
END_TEST

START_TEST(so_does_a_second_crash_in_the_next_commit) {
    trial *test = prepare_trial(ADD);
    crash_everywhere(test, true);
    release_trial(test);
}
END_TEST

static void check_refusal(const trial *test, fpi_status status) {
    ASSERT_FAILS(status, FPI_ERROR_NO_SPACE, path);
    if (strstr(error.message, "may or may not") || strstr(error.message, "may not survive")) {
        assert_life_goes_on(state_of_file(test, "a full disk"));
        return;
    }
    assert_unchanged(test);
}

START_TEST(a_full_disk_leaves_the_old_state_or_says_otherwise) {
    trial *test = prepare_trial(_i);
    int descriptors = open_descriptors();
    for (size_t full_at = 1;; full_at++) {
        size_t calls;
        restore_start(test);
        watch_disk(path, full_at);
        fpi_status status = make_change(test, context);
        disk_log *log = stop_watching(&calls);
        ck_assert(status != FPI_OK || full_at > 1);
        if (status != FPI_OK)
            check_refusal(test, status);
        else if (calls < full_at)
            assert_holds(path, &test->after);
        else /* tidying up may fail unreported, but the commit must then be durable */
            visit_crashes(log, log->count, check_outcome, &(tally){.test = test});
        release_log(log);
        ck_assert_int_eq(open_descriptors(), descriptors);
        if (calls < full_at)
            break;
    }
    release_trial(test);
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("crashes", {a_crash_leaves_the_old_state_or_the_new, TRIAL_ROUNDS},
                      {so_does_a_second_crash_in_the_next_commit, 1},
                      {a_full_disk_leaves_the_old_state_or_says_otherwise, TRIAL_ROUNDS});
}
