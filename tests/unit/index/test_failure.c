/* A full disk, a failed allocation, a cancellation or a kill leaves things as they were. */
#include "fixture.h"

#include "core/error.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OLD_PRINTS = 6, NEW_PRINTS = 9 };

typedef enum operation { CREATE, REPLACE, APPEND, OPERATIONS } operation;

static fpi_prints *new_prints;
static image before;

/* Asserts nothing, as Check itself could not write under a file size limit. */
static fpi_status attempt(operation what) {
    uint64_t ids[NEW_PRINTS];
    for (uint32_t i = 0; i < NEW_PRINTS; i++)
        ids[i] = id_of(OLD_PRINTS + i);
    fpi_writer *writer;
    FPI_TRY(what == APPEND ? fpi_writer_open(context, path, options, &writer, &error)
                           : fpi_writer_create(context, path, NULL, options, &writer, &error));
    fpi_status status = fpi_writer_add(writer, new_prints, ids, &error);
    if (status == FPI_OK)
        status = fpi_writer_commit(writer, &error);
    fpi_writer_release(writer);
    return status;
}

static void assert_unchanged(operation what) {
    ck_assert_int_eq(files_in_scratch(), what != CREATE);
    if (what != CREATE)
        assert_file_is(path, before);
}

/* Runs each operation with ever later mishaps, until one comes too late to matter. */
static void survive(fpi_status (*with_mishap)(operation, long), fpi_status status,
                    const char *words) {
    new_prints = make_prints(OLD_PRINTS, NEW_PRINTS);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 4);
    for (operation what = CREATE; what < OPERATIONS; what++) {
        unlink(path);
        set_option(FPI_OPTION_REPLACE_FILE, what == REPLACE);
        if (what != CREATE) {
            build_index(OLD_PRINTS);
            before = read_image(path);
        }
        int descriptors = open_descriptors();
        long step = 1;
        for (fpi_status got; (got = with_mishap(what, step)) != FPI_OK; step++) {
            ASSERT_FAILS(got, status, words);
            assert_unchanged(what);
        }
        ck_assert_int_gt(step, 5);
        ck_assert_int_eq(open_descriptors(), descriptors);
        fpi_index *index = open_index();
        ASSERT_OK(fpi_index_verify(index, NULL, &error));
        assert_finds(index, OLD_PRINTS + NEW_PRINTS - 1);
        fpi_index_release(index);
        free(before.bytes);
    }
    fpi_prints_release(new_prints);
}

static fpi_status with_full_disk(operation what, long step) {
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)step * 331, usual.rlim_max});
    fpi_status status = attempt(what);
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
}

START_TEST(a_full_disk_changes_nothing) {
    signal(SIGXFSZ, SIG_IGN);
    survive(with_full_disk, FPI_ERROR_NO_SPACE, "gallery.fpi: cannot write at byte");
}
END_TEST

static fpi_status careless_build(const fpi_host *host, const void *model,
                                 const fpi_print_source *prints, fpi_sink *sink, fpi_error *cause) {
    (void)toy_backend.build(host, model, prints, sink, cause);
    return FPI_OK;
}

static fpi_status with_full_disk_midway(operation what, long step) {
    return with_full_disk(what, step * 1000);
}

START_TEST(a_backend_cannot_hide_a_full_disk) {
    static fpi_backend careless;
    careless = toy_backend;
    careless.build = careless_build;
    use_backend(&careless, NULL);
    set_ballast("250000");
    signal(SIGXFSZ, SIG_IGN);
    survive(with_full_disk_midway, FPI_ERROR_NO_SPACE, "cannot write");
}
END_TEST

static counting_allocator counter;

static void count_allocations(void) {
    counting_allocator_init(&counter, 0);
    use_backend(&toy_backend, &counter.allocator);
}

static fpi_status failing_allocation(fpi_status (*call)(operation), operation what, long step) {
    long live = counter.live;
    counter.fail_at = counter.calls + step;
    fpi_status status = call(what);
    /* What follows a commit to an open index, such as compaction, cannot fail it. */
    if (what != APPEND || status != FPI_OK)
        ck_assert_int_eq(status != FPI_OK, counter.calls >= counter.fail_at);
    counter.fail_at = 0;
    ck_assert_int_eq(counter.live, live);
    return status;
}

static fpi_status with_failed_allocation(operation what, long step) {
    return failing_allocation(attempt, what, step);
}

START_TEST(a_failed_allocation_changes_nothing) {
    count_allocations();
    survive(with_failed_allocation, FPI_ERROR_MEMORY, "out of memory");
}
END_TEST

static fpi_status read_everything(operation unused) {
    (void)unused;
    fpi_index *index, *buffered = NULL;
    fpi_centroids *trained = NULL, *loaded = NULL;
    const char *file = scratch_path("centroids");
    write_image(path, before.bytes, before.size);
    FPI_TRY(fpi_index_open(context, path, &index, &error));
    unlink(path);
    write_image(path, before.bytes, before.size); /* another file, which makes `index` reload */
    bool failed = fpi_index_verify(index, NULL, &error) ||
                  fpi_index_open_buffer(context, before.bytes, before.size, &buffered, &error) ||
                  fpi_centroids_train(context, new_prints, options, &trained, &error) ||
                  fpi_centroids_save(trained, file, options, &error) ||
                  fpi_centroids_load(context, file, &loaded, &error);
    fpi_centroids_release(loaded);
    fpi_centroids_release(trained);
    fpi_index_release(buffered);
    fpi_index_release(index);
    return failed ? error.status : FPI_OK;
}

START_TEST(readers_survive_every_failed_allocation) {
    count_allocations();
    build_index(OLD_PRINTS);
    append_prints(OLD_PRINTS, 2);
    before = read_image(path);
    new_prints = make_prints(0, NEW_PRINTS);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    int descriptors = open_descriptors();
    long step = 1;
    while (failing_allocation(read_everything, CREATE, step++) != FPI_OK)
        ASSERT_FAILS(error.status, FPI_ERROR_MEMORY, "out of memory");
    ck_assert_int_gt(step, 30);
    ck_assert_int_eq(open_descriptors(), descriptors);
    fpi_prints_release(new_prints);
    free(before.bytes);
}
END_TEST

typedef struct watcher {
    long calls_left;
    double fraction; /* the last reported */
    const char *stage;
    bool went_back;
} watcher;

static int32_t watch(void *user, const char *stage, double fraction) {
    watcher *seen = user;
    ck_assert(fraction >= 0 && fraction <= 1);
    seen->went_back |= fraction < seen->fraction - 1e-9;
    seen->fraction = fraction;
    seen->stage = stage;
    return --seen->calls_left == 0;
}

static fpi_status with_cancellation(operation what, long step) {
    watcher seen = {.calls_left = step};
    fpi_options_set_progress(options, watch, &seen);
    fpi_status status = attempt(what);
    fpi_options_set_progress(options, NULL, NULL);
    if (status != FPI_OK)
        ck_assert_str_eq(seen.stage, step == 1 && what != APPEND ? "training" : "indexing");
    return status;
}

START_TEST(cancelling_changes_nothing) {
    survive(with_cancellation, FPI_ERROR_CANCELLED, "cancelled");
}
END_TEST

START_TEST(verifying_reports_steady_progress_and_can_be_cancelled) {
    set_option(FPI_OPTION_SEGMENT_PRINTS, 4);
    build_index(10);
    fpi_index *index = open_index();
    watcher whole = {0};
    fpi_options_set_progress(options, watch, &whole);
    ASSERT_OK(fpi_index_verify(index, options, &error));
    ck_assert(whole.fraction == 1 && !whole.went_back && whole.calls_left < -10);
    for (long step = 1; step <= -whole.calls_left; step++) {
        watcher seen = {.calls_left = step};
        fpi_options_set_progress(options, watch, &seen);
        ASSERT_FAILS(fpi_index_verify(index, options, &error), FPI_ERROR_CANCELLED, "verifying");
    }
    fpi_index_release(index);
}
END_TEST

static int32_t die_after_a_segment(void *user, const char *stage, double fraction) {
    (void)user, (void)stage;
    return fraction == 1 ? raise(SIGKILL) : 0;
}

START_TEST(a_killed_writer_leaves_nothing_in_the_way) {
    set_ballast("300000");
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    build_index(OLD_PRINTS);
    new_prints = make_prints(OLD_PRINTS, NEW_PRINTS);
    for (operation what = REPLACE; what <= APPEND; what++) {
        pid_t child = fork();
        if (child == 0) {
            fpi_options_set_progress(options, die_after_a_segment, NULL);
            _exit(attempt(what));
        }
        int outcome;
        ck_assert(waitpid(child, &outcome, 0) == child && WIFSIGNALED(outcome));
        assert_holds(OLD_PRINTS);
    }
    int unnamed = open(scratch_path("."), O_TMPFILE | O_RDWR, 0600);
    ck_assert_int_eq(files_in_scratch(), unnamed >= 0 ? 1 : 2);
    close(unnamed);
    append_prints(OLD_PRINTS, 1);
    assert_holds(OLD_PRINTS + 1);
    fpi_prints_release(new_prints);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("failure", a_full_disk_changes_nothing, a_backend_cannot_hide_a_full_disk,
                       a_failed_allocation_changes_nothing, readers_survive_every_failed_allocation,
                       cancelling_changes_nothing,
                       verifying_reports_steady_progress_and_can_be_cancelled,
                       a_killed_writer_leaves_nothing_in_the_way);
}
