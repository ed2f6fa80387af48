/* Who may use an index: waiting and killed writers, readers without rights, and forked children. */
#include "ledger.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PRINTS = 10, NOBODY = 65534 };

static ledger book;

static bool finds_first(fpi_index *index, uint32_t number, bool wanted) {
    fpi_results *results;
    if (search_member(index, number, options, &results, &error) != FPI_OK)
        return false;
    bool found =
        fpi_results_count(results) > 0 && number_in_label(fpi_results_label(results, 0)) == number;
    fpi_results_release(results);
    return found == wanted;
}

/* A child that holds a transaction open until it is killed. */
static pid_t start_holder(void) {
    int gate[2];
    ck_assert_int_eq(pipe(gate), 0);
    pid_t holder = fork();
    if (holder == 0) {
        transaction change = begin_transaction(context, path, options, &book);
        add_members(&change, 3);
        remove_id(&change, 0);
        if (change.status == FPI_OK && write(gate[1], "", 1) == 1)
            sleep(60);
        _exit(EXIT_FAILURE);
    }
    close(gate[1]);
    ck_assert_int_eq(read(gate[0], &(char){0}, 1), 1);
    close(gate[0]);
    return holder;
}

static void assert_waiting_ends_with(fpi_status status, const char *words) {
    fpi_writer *writer;
    ASSERT_FAILS(fpi_writer_open(context, path, options, &writer, &error), status, words);
    ASSERT_FAILS(fpi_compact(context, path, options, &error), status, words);
}

START_TEST(a_writer_waits_as_long_as_it_may_and_a_killed_one_holds_nothing) {
    build_index(path, NULL, &book, PRINTS);
    pid_t holder = start_holder();
    assert_holds(path, &book);
    for (int milliseconds = 0; milliseconds <= 5; milliseconds += 5) {
        set_option(options, FPI_OPTION_WAIT, milliseconds);
        assert_waiting_ends_with(FPI_ERROR_BUSY, path);
    }
    use_method(TRIPLET);
    set_option(options, FPI_OPTION_DEADLINE, 5);
    assert_waiting_ends_with(FPI_ERROR_DEADLINE, "deadline");
    use_method(TRIPLET);
    ck_assert_int_eq(kill(holder, SIGKILL), 0);
    commit_members(path, &book, 1);
    assert_holds(path, &book);
    ck_assert_int_eq(waitpid(holder, NULL, 0), holder);
}
END_TEST

/* Root obeys no modes, so it becomes somebody else, inside the folder as its parents are closed. */
static int read_without_rights(void) {
    if (chdir(scratch_path(".")) != 0 || (geteuid() == 0 && setuid(NOBODY) != 0))
        return 1;
    fpi_index *index;
    fpi_writer *writer;
    const char *name = "gallery.fpi";
    if (fpi_index_open(context, name, &index, &error) != FPI_OK ||
        fpi_index_verify(index, NULL, &error) != FPI_OK ||
        fpi_index_warm(index, NULL, &error) != FPI_OK)
        return 2;
    if (!finds_first(index, PRINTS, true) || !finds_first(index, 0, false))
        return 3;
    if (fpi_writer_open(context, name, NULL, &writer, &error) != FPI_ERROR_IO ||
        error.system_code != EACCES)
        return 4;
    return fpi_compact(context, name, NULL, &error) == FPI_ERROR_IO ? 0 : 5;
}

START_TEST(a_read_only_file_in_a_read_only_folder_can_be_searched) {
    build_index(path, NULL, &book, PRINTS);
    commit_members(path, &book, 1);
    commit_removal(path, &book, 0);
    ck_assert(chmod(path, 0444) == 0 && chmod(scratch_path("."), 0555) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(read_without_rights());
    assert_child_passes(child);
    ck_assert_int_eq(chmod(scratch_path("."), 0700), 0);
    assert_holds(path, &book);
}
END_TEST

static int search_and_write(fpi_index *index, fpi_index *pinned) {
    if (!finds_first(index, 0, true))
        return 1;
    transaction change = begin_transaction(context, path, options, &book);
    replace_id(&change, 0);
    if (end_transaction(&change) != FPI_OK || fpi_compact(context, path, NULL, &error) != FPI_OK)
        return 2;
    return finds_first(index, PRINTS, true) && finds_first(pinned, PRINTS, false) &&
                   finds_first(pinned, 0, false) && finds_first(pinned, 1, true)
               ? 0
               : 3;
}

START_TEST(handles_and_their_context_work_after_fork) {
    fpi_context_release(context);
    context = context_at(NULL, 3);
    use_method(_i);
    build_index(path, NULL, &book, PRINTS);
    fpi_index *index = open_index(path), *pinned;
    ASSERT_OK(fpi_index_pin(index, &pinned, &error));
    ck_assert(finds_first(index, 0, true));
    pid_t child = fork();
    if (child == 0)
        _exit(search_and_write(index, pinned));
    assert_child_passes(child);
    ck_assert(finds_first(index, PRINTS, true) && finds_first(index, 0, false));
    fpi_index_release(pinned);
    fpi_index_release(index);
}
END_TEST

static void assert_mode(const char *file, mode_t mode) {
    struct stat facts;
    ck_assert_int_eq(stat(file, &facts), 0);
    ck_assert_uint_eq(facts.st_mode & 0777, mode);
}

START_TEST(a_backup_is_private_and_compaction_keeps_the_mode) {
    const char *copy = scratch_path("copy.fpi");
    umask(0);
    build_index(path, NULL, &book, PRINTS);
    ck_assert_int_eq(chmod(path, 0640), 0);
    ASSERT_OK(fpi_compact(context, path, NULL, &error));
    assert_mode(path, 0640);
    fpi_index *index = open_index(path);
    ASSERT_OK(fpi_index_save(index, copy, NULL, &error));
    assert_mode(copy, 0600);
    ASSERT_FAILS(fpi_index_save(index, copy, NULL, &error), FPI_ERROR_EXISTS, copy);
    fpi_index_release(index);
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("access",
                      {a_writer_waits_as_long_as_it_may_and_a_killed_one_holds_nothing, 1},
                      {a_read_only_file_in_a_read_only_folder_can_be_searched, 1},
                      {handles_and_their_context_work_after_fork, METHODS},
                      {a_backup_is_private_and_compaction_keeps_the_mode, 1});
}
