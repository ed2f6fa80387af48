/* Readers beside a writer, and writers beside each other. */
#include "fixture.h"

#include "core/error.h"
#include "index/snapshot.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_busy(void) {
    fpi_writer *second;
    set_option(FPI_OPTION_WAIT, 0);
    ASSERT_FAILS(fpi_compact(context, path, options, &error), FPI_ERROR_BUSY, path);
    ASSERT_FAILS(fpi_writer_open(context, path, options, &second, &error), FPI_ERROR_BUSY, path);
    ASSERT_FAILS(fpi_writer_create(context, path, NULL, options, &second, &error), FPI_ERROR_BUSY,
                 path);
}

START_TEST(a_second_writer_is_told_that_the_index_is_busy) {
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    fpi_writer *early = create_writer();
    build_index(3);
    fpi_writer *appending = open_writer();
    fpi_index_release(open_index()); /* closing another descriptor must not unlock */
    assert_busy();
    ASSERT_FAILS(fpi_writer_commit(early, &error), FPI_ERROR_BUSY, path);
    ASSERT_OK(fpi_writer_commit(appending, &error));
    fpi_writer *replacing = create_writer();
    assert_busy();
    fpi_writer_release(replacing);
    append_prints(3, 1);
    assert_holds(4);
    fpi_writer_release(appending);
    fpi_writer_release(early);
}
END_TEST

static int32_t commit_for_the_holder(void *holder, const char *stage, double fraction) {
    (void)fraction;
    if (strcmp(stage, "waiting") == 0)
        ASSERT_OK(fpi_writer_commit(holder, &error));
    return 0;
}

START_TEST(a_second_writer_waits_until_it_may_go_on_or_is_stopped) {
    build_index(3);
    fpi_writer *first = open_writer(), *second;
    ASSERT_OK(add_prints(first, 3, 1));
    set_option(FPI_OPTION_DEADLINE, 5);
    ASSERT_FAILS(fpi_writer_open(context, path, options, &second, &error), FPI_ERROR_DEADLINE,
                 "waiting");
    set_option(FPI_OPTION_DEADLINE, 0);
    set_option(FPI_OPTION_WAIT, 5);
    ASSERT_FAILS(fpi_writer_open(context, path, options, &second, &error), FPI_ERROR_BUSY, path);
    set_option(FPI_OPTION_WAIT, 60000);
    fpi_options_set_progress(options, commit_for_the_holder, first);
    append_prints(4, 1);
    assert_holds(5);
    fpi_writer_release(first);
}
END_TEST

START_TEST(a_forked_child_neither_undoes_a_transaction_nor_prolongs_its_lock) {
    set_ballast("800000");
    set_option(FPI_OPTION_SEGMENT_PRINTS, 3);
    build_index(1);
    fpi_writer *writer = open_writer();
    ASSERT_OK(add_prints(writer, 1, 4));
    pid_t releasing = fork();
    if (releasing == 0) {
        fpi_writer_release(writer);
        _exit(0);
    }
    ck_assert_int_eq(waitpid(releasing, NULL, 0), releasing);
    int gate[2];
    ck_assert_int_eq(pipe(gate), 0);
    pid_t lingering = fork();
    if (lingering == 0) {
        close(gate[1]);
        _exit((int)read(gate[0], &(char){0}, 1));
    }
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    assert_busy();
    commit_and_release(writer);
    append_prints(5, 1);
    assert_holds(6);
    close(gate[1]);
    ck_assert_int_eq(waitpid(lingering, NULL, 0), lingering);
}
END_TEST

static const uint8_t *first_section(const fpi_snapshot *snapshot) {
    return fpi_snapshot_gallery(snapshot)->segments[0].sections[0].bytes;
}

START_TEST(a_reader_follows_commits_and_a_snapshot_does_not) {
    set_option(FPI_OPTION_SEGMENT_PRINTS, 3);
    build_index(3);
    fpi_index *index = open_index();
    fpi_snapshot *old, *same, *grown;
    ASSERT_OK(fpi_snapshot_acquire(index, &old, &error));
    fpi_writer *writer = open_writer();
    ASSERT_OK(add_prints(writer, 3, 2));
    ASSERT_OK(fpi_snapshot_acquire(index, &same, &error));
    ck_assert_ptr_eq(same, old);
    commit_and_release(writer);
    ASSERT_OK(fpi_snapshot_acquire(index, &grown, &error));
    ck_assert_uint_eq(fpi_snapshot_gallery(grown)->slot_count, 5);
    ck_assert_ptr_eq(first_section(grown), first_section(old));
    ck_assert_ptr_eq(fpi_snapshot_centroids(grown), fpi_snapshot_centroids(old));

    set_option(FPI_OPTION_REPLACE_FILE, 1);
    build_index(2);
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), 2);
    ck_assert_int_eq(unlink(path), 0);
    assert_finds(index, 1);
    build_index(8);
    assert_finds(index, 7);

    fpi_enrolled print;
    ck_assert_uint_eq(fpi_snapshot_gallery(old)->slot_count, 3);
    ASSERT_OK(fpi_snapshot_enrolled(old, 2, &print, &error));
    fpi_snapshot_release(old);
    fpi_snapshot_release(same);
    fpi_snapshot_release(grown);
    fpi_index_release(index);
}
END_TEST

START_TEST(a_reader_follows_a_file_that_outgrows_its_mapping) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_ballast("1048576");
    build_index(1);
    fpi_context_release(context);
    context = context_at(NULL, 3);
    ASSERT_OK(fpi_context_register(context, &toy_backend, &error));
    fpi_index *index = open_index();
    append_prints(1, 34);
    assert_finds(index, 34);
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    fpi_index_release(index);
}
END_TEST

enum { READERS = 3, COMMITS = 30, PER_COMMIT = 4 };

typedef struct reader {
    pthread_t thread;
    fpi_index *index;
    const fpi_prints *probe;
    fpi_error error;
} reader;

static atomic_uint acknowledged;

static fpi_status read_once(reader *self) {
    uint32_t least = acknowledged;
    uint64_t prints;
    FPI_TRY(fpi_index_get(self->index, FPI_INDEX_PRINTS, &prints, &self->error));
    if (prints < least || prints % PER_COMMIT != 0)
        return fpi_fail(&self->error, FPI_ERROR_DAMAGED, "saw %zu prints after %u", (size_t)prints,
                        least);
    fpi_results *results;
    FPI_TRY(fpi_search_batch(self->index, self->probe, NULL, &results, &self->error));
    bool found = fpi_results_ids(results)[0] == id_of(1);
    fpi_results_release(results);
    if (!found)
        return fpi_fail(&self->error, FPI_ERROR_DAMAGED, "missed the mate");
    return fpi_index_verify(self->index, NULL, &self->error);
}

static void *keep_reading(void *argument) {
    bool last = false;
    while (!last) {
        last = acknowledged == COMMITS * PER_COMMIT;
        last |= read_once(argument) != FPI_OK;
        sched_yield();
    }
    return NULL;
}

START_TEST(readers_see_whole_commits_and_every_acknowledged_one) {
    build_index(PER_COMMIT);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    fpi_index *index = open_index();
    fpi_prints *probe = make_prints(1, 1);
    reader readers[READERS];
    for (int i = 0; i < READERS; i++) {
        readers[i] = (reader){.index = index, .probe = probe};
        ck_assert_int_eq(pthread_create(&readers[i].thread, NULL, keep_reading, &readers[i]), 0);
    }
    for (uint32_t commit = 1; commit < COMMITS; commit++) {
        if (commit % 5 == 0)
            build_index((commit + 1) * PER_COMMIT);
        else
            append_prints(commit * PER_COMMIT, PER_COMMIT);
        acknowledged = (commit + 1) * PER_COMMIT;
    }
    for (int i = 0; i < READERS; i++) {
        pthread_join(readers[i].thread, NULL);
        ck_assert_msg(readers[i].error.status == FPI_OK, "%s", readers[i].error.message);
    }
    fpi_prints_release(probe);
    fpi_index_release(index);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("concurrency", a_second_writer_is_told_that_the_index_is_busy,
                       a_second_writer_waits_until_it_may_go_on_or_is_stopped,
                       a_forked_child_neither_undoes_a_transaction_nor_prolongs_its_lock,
                       a_reader_follows_commits_and_a_snapshot_does_not,
                       a_reader_follows_a_file_that_outgrows_its_mapping,
                       readers_see_whole_commits_and_every_acknowledged_one);
}
