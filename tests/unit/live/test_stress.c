/*
 * Readers, waiting writers, a compactor and a backup at once, as processes and as threads. Commit
 * number n adds member WINDOW + n - 1 and removes member n - 1, so n tells the whole state.
 */
#include "ledger.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WINDOW = 12, WRITERS = 3, COMMITS_EACH = 20, COMMITS = WRITERS * COMMITS_EACH };

/* In memory that children share. */
static struct progress { atomic_uint acknowledged, searches, compactions, backups; } * progress;

static fpi_index *opened_first;
static const char *copy_path;

/* Check's assertions are for one thread of one process. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__, ""))
#define MUST(call) ((call) == FPI_OK ? (void)0 : give_up(#call, __LINE__, cause.message))

static _Thread_local fpi_error cause;

static _Noreturn void give_up(const char *what, int line, const char *message) {
    fprintf(stderr, "%s:%d: %s failed. %s\n", __FILE__, line, what, message);
    progress->acknowledged = COMMITS;
    _exit(EXIT_FAILURE);
}

static bool is_running(void) {
    return progress->acknowledged < COMMITS;
}

static void acknowledge(unsigned commit) {
    unsigned known = progress->acknowledged;
    while (known < commit && !atomic_compare_exchange_weak(&progress->acknowledged, &known, commit))
        continue;
}

static void commit_next(void) {
    fpi_writer *writer;
    fpi_prints *prints;
    uint64_t oldest;
    MUST(fpi_writer_open(context, path, options, &writer, &cause));
    MUST(fpi_writer_get(writer, FPI_INDEX_SEQUENCE, &oldest, &cause));
    MUST(list_members(context, WINDOW + oldest, 1, &prints, &cause));
    MUST(fpi_writer_add(writer, prints, NULL, &cause));
    MUST(fpi_writer_remove(writer, &oldest, 1, &cause));
    usleep(200); /* the others queue up meanwhile */
    fpi_writer_set_sequence(writer, oldest + 1);
    MUST(fpi_writer_commit(writer, &cause));
    acknowledge(oldest + 1);
    fpi_writer_release(writer);
    fpi_prints_release(prints);
}

/* Writers keep in step with the other parts, so that a busy machine cannot leave one out. */
static void *write_part(void *unused) {
    for (unsigned done = 0; done < COMMITS_EACH; done++) {
        while (is_running() && (progress->searches < done || progress->compactions < done / 8 ||
                                progress->backups < done / 8))
            usleep(200);
        commit_next();
    }
    return unused;
}

/* Each commit is whole, and none that was acknowledged before the search began is missing. */
static void search_latest(fpi_index *index, unsigned acknowledged, uint32_t probe) {
    fpi_results *results;
    MUST(search_member(index, probe, options, &results, &cause));
    uint64_t first = fpi_results_statistic(results, FPI_STATISTIC_SEQUENCE);
    const uint64_t *ids = fpi_results_ids(results);
    size_t count = fpi_results_count(results);
    REQUIRE(first >= acknowledged);
    REQUIRE(fpi_results_statistic(results, FPI_STATISTIC_ELIGIBLE) == WINDOW);
    REQUIRE(probe < first || probe >= first + WINDOW || (count > 0 && ids[0] == probe));
    for (size_t place = 0; place < count; place++) {
        REQUIRE(ids[place] >= first && ids[place] < first + WINDOW);
        REQUIRE(number_in_label(fpi_results_label(results, place)) == ids[place]);
    }
    fpi_results_release(results);
}

static void *search_part(void *unused) {
    for (uint32_t round = 0; is_running(); round++, progress->searches++) {
        unsigned known = progress->acknowledged;
        search_latest(opened_first, known, known + (round % 2 ? WINDOW - 1 : -(known > 0)));
        usleep(200);
    }
    return unused;
}

static void *reopen_part(void *unused) {
    while (is_running()) {
        unsigned known = progress->acknowledged;
        fpi_index *index;
        MUST(fpi_index_open(context, path, &index, &cause));
        search_latest(index, known, known + WINDOW);
        MUST(fpi_index_verify(index, NULL, &cause));
        fpi_index_release(index);
        usleep(1000);
    }
    return unused;
}

static void wait_for_commits(unsigned count) {
    for (unsigned goal = progress->acknowledged + count;
         is_running() && progress->acknowledged < goal;)
        usleep(200);
}

static void *compact_part(void *unused) {
    while (is_running()) {
        MUST(fpi_compact(context, path, options, &cause));
        progress->compactions++;
        wait_for_commits(WRITERS * 2);
    }
    return unused;
}

static void *backup_part(void *unused) {
    while (is_running()) {
        unsigned known = progress->acknowledged;
        fpi_index *copy;
        MUST(fpi_index_save(opened_first, copy_path, options, &cause));
        MUST(fpi_index_open(context, copy_path, &copy, &cause));
        MUST(fpi_index_verify(copy, NULL, &cause));
        search_latest(copy, known, known + WINDOW - 1);
        fpi_index_release(copy);
        progress->backups++;
        wait_for_commits(WRITERS * 2);
    }
    return unused;
}

static void *(*const PARTS[])(void *) = {search_part, search_part, reopen_part, compact_part,
                                         backup_part, write_part,  write_part,  write_part};

static void set_stage(enum method method) {
    use_method(method);
    set_option(options, FPI_OPTION_SEGMENT_PRINTS, WINDOW);
    set_option(options, FPI_OPTION_EFFORT, FPI_EFFORT_FAST);
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(progress, MAP_FAILED);
    copy_path = scratch_path("copy.fpi");
    build_index(path, NULL, &(ledger){.sequence = UINT64_MAX}, WINDOW);
    opened_first = open_index(path);
}

static void assert_no_commit_is_lost(void) {
    ledger last = {.sequence = COMMITS, .next_id = COMMITS + WINDOW, .count = WINDOW};
    for (uint32_t i = 0; i < WINDOW; i++)
        last.entries[i] = (entry){COMMITS + i, COMMITS + i};
    assert_holds(path, &last);
    ck_assert_pstr_eq(index_differs(opened_first, &last), NULL);
    ck_assert_int_eq(files_in_scratch(), 2);
    fpi_index_release(opened_first);
}

START_TEST(processes_share_an_index) {
    set_stage(_i);
    pid_t children[COUNT_OF(PARTS)];
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        children[i] = fork();
        if (children[i] == 0)
            _exit(PARTS[i](NULL) != NULL);
    }
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        assert_child_passes(children[i]);
    assert_no_commit_is_lost();
}
END_TEST

START_TEST(threads_share_an_index) {
    fpi_context_release(context);
    context = context_at(NULL, 2);
    set_stage(_i);
    pthread_t threads[COUNT_OF(PARTS)];
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, PARTS[i], NULL), 0);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        pthread_join(threads[i], NULL);
    assert_no_commit_is_lost();
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("stress", {processes_share_an_index, METHODS},
                      {threads_share_an_index, METHODS});
}
