/* Cancellations, progress callbacks and deadlines stop each long call, which changes nothing. */
#include "calls.h"
#include "changes.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEADLINE_MILLISECONDS = 1 };

/* Either a change or a call that reads. */
static trial *test;
static int call;

static fpi_status attempt(fpi_context *owner) {
    int descriptors = open_descriptors(), files = files_in_scratch();
    if (test)
        restore_start(test);
    fpi_status status = test ? make_change(test, owner) : make_call(call, owner, options);
    ck_assert_int_eq(open_descriptors(), descriptors);
    if (test && status == FPI_OK)
        assert_holds(path, &test->after);
    else if (test)
        assert_unchanged(test);
    else if (status != FPI_OK)
        ck_assert_int_eq(files_in_scratch(), files);
    return status;
}

static void cancel_beforehand(void) {
    fpi_cancellation *cancellation;
    ASSERT_OK(fpi_cancellation_create(context, &cancellation, &error));
    fpi_options_set_cancellation(options, cancellation);
    fpi_cancellation_request(cancellation);
    fpi_cancellation_release(cancellation);
    ASSERT_FAILS(attempt(context), FPI_ERROR_CANCELLED, "cancelled");
    fpi_options_set_cancellation(options, NULL);
}

static int32_t count_down(void *user, const char *stage, double fraction) {
    ck_assert_msg(*stage && fraction >= 0 && fraction <= 1, "%s is at %g", stage, fraction);
    return --*(long *)user == 0;
}

/* Each of the first reports, and then ever fewer. */
static void cancel_at_each_report(void) {
    long left = 0;
    fpi_options_set_progress(options, count_down, &left);
    for (long report = 1; left <= 0; report += 1 + report / 8) {
        left = report;
        fpi_status status = attempt(context);
        /* Once a commit is durable, only the tidying that follows it can be stopped. */
        bool stands =
            left > 0 || (test && status == FPI_OK && test->kind != COMPACT && test->kind != SAVE);
        ASSERT_FAILS(status, stands ? FPI_OK : FPI_ERROR_CANCELLED, "cancelled");
    }
}

static int32_t dawdle(void *user, const char *stage, double fraction) {
    (void)user, (void)stage, (void)fraction;
    return usleep(1000 * DEADLINE_MILLISECONDS + 1);
}

static void *allocate_slowly(void *user, size_t size, size_t alignment) {
    void *block;
    dawdle(user, "", 0);
    return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}

static void release_block(void *user, void *block) {
    (void)user;
    free(block);
}

static int32_t keep_slowly(void *user, size_t count, const uint64_t *ids, const uint64_t *subjects,
                           const uint64_t *tags, uint8_t *keep) {
    (void)count, (void)ids, (void)subjects, (void)tags, (void)keep;
    return dawdle(user, "", 0);
}

/* One allocation or callback takes all the time allowed, so the machine's speed does not matter. */
static void overrun_deadline(void) {
    fpi_context *slow;
    const fpi_allocator allocator = {allocate_slowly, release_block, NULL};
    ASSERT_OK(fpi_context_create(&allocator, 1, &slow, &error));
    set_option(options, FPI_OPTION_DEADLINE, DEADLINE_MILLISECONDS);
    fpi_options_set_progress(options, dawdle, NULL);
    fpi_options_set_predicate(options, keep_slowly, NULL);
    ASSERT_FAILS(attempt(slow), FPI_ERROR_DEADLINE, "deadline");
    set_option(options, FPI_OPTION_DEADLINE, 0);
    fpi_options_set_predicate(options, NULL, NULL);
    fpi_context_release(slow);
}

static void stop_in_every_way(void) {
    cancel_beforehand();
    overrun_deadline();
    cancel_at_each_report();
}

START_TEST(a_stopped_change_changes_nothing) {
    test = prepare_trial(_i);
    stop_in_every_way();
    release_trial(test);
    test = NULL;
}
END_TEST

START_TEST(a_stopped_call_gives_no_answer) {
    call = _i;
    use_method(call == 0 ? MCC : TRIPLET); /* the default method has nothing to learn */
    prepare_calls();
    stop_in_every_way();
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("control", {a_stopped_change_changes_nothing, TRIAL_ROUNDS},
                      {a_stopped_call_gives_no_answer, LONG_CALLS});
}
