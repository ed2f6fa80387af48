/* Each allocation of each change, and of each call that reads, fails in turn. */
#include "calls.h"
#include "changes.h"
#include "handles.h"

static trial *test;
static int call;

/* A failure in the tidying that follows a commit goes unreported, as the commit stands. */
static bool change_until_allocation(long fail_at) {
    counting_allocator counter;
    fpi_context *owner;
    counting_allocator_init(&counter, 0);
    ASSERT_OK(fpi_context_create(&counter.allocator, 1, &owner, &error));
    counter.fail_at = counter.calls + fail_at;
    fpi_status status = make_change(test, owner);
    fpi_context_release(owner);
    ck_assert_int_eq(counter.live, 0);
    bool failed = counter.calls >= counter.fail_at;
    if (status == FPI_OK) {
        assert_holds(path, &test->after);
        restore_start(test);
    } else {
        ASSERT_FAILS(status, failed ? FPI_ERROR_MEMORY : FPI_OK, "memory");
    }
    assert_unchanged(test);
    return failed;
}

START_TEST(a_change_without_memory_changes_nothing) {
    test = prepare_trial(_i);
    int descriptors = open_descriptors();
    long fail_at = 1;
    while (change_until_allocation(fail_at))
        fail_at++;
    ck_assert_int_gt(fail_at, 1);
    ck_assert_int_eq(open_descriptors(), descriptors);
    release_trial(test);
}
END_TEST

static int32_t keep_all(void *user, size_t count, const uint64_t *ids, const uint64_t *subjects,
                        const uint64_t *tags, uint8_t *keep) {
    (void)user, (void)count, (void)ids, (void)subjects, (void)tags, (void)keep;
    return 0;
}

static fpi_status call_with_filters(fpi_context *owner, fpi_options **how) {
    static const uint64_t ids[] = {13, 1, 2, 3, 4, 5, 8, 11, 12, 19};
    FPI_TRY(create_options(owner, how, &error));
    set_option(*how, FPI_OPTION_EFFORT, FPI_EFFORT_BALANCED);
    FPI_TRY(fpi_options_set_ids(*how, ids, COUNT_OF(ids), &error));
    fpi_options_set_predicate(*how, keep_all, NULL);
    return make_call(call, owner, *how);
}

static fpi_status call_on(fpi_context *owner) {
    int descriptors = open_descriptors(), files = files_in_scratch();
    fpi_options *how = NULL;
    fpi_status status = call_with_filters(owner, &how);
    fpi_options_release(how);
    ck_assert_int_eq(open_descriptors(), descriptors);
    ck_assert(status == FPI_OK || files_in_scratch() == files);
    return status;
}

START_TEST(a_call_without_memory_leaks_nothing) {
    int extra = _i - READING_CALLS; /* the other methods follow the default one */
    use_method(extra < 0 ? TRIPLET : 1 + extra / BACKEND_CALLS);
    call = extra < 0 ? _i : extra % BACKEND_CALLS;
    prepare_calls();
    fail_each_allocation(1, call_on);
}
END_TEST

static fpi_status follow_commits(fpi_context *owner) {
    fpi_index *index = NULL, *pinned = NULL;
    restore_start(test);
    fpi_status status = fpi_index_open(owner, path, &index, &error);
    if (status == FPI_OK)
        status = fpi_index_pin(index, &pinned, &error);
    if (status == FPI_OK) {
        ASSERT_OK(make_change(test, context));
        status = fpi_index_verify(pinned, NULL, &error);
        if (status == FPI_OK)
            status = fpi_index_verify(index, NULL, &error);
        fpi_error first = error;
        ck_assert(status == FPI_OK || !index_differs(index, &test->after));
        error = first;
    }
    fpi_index_release(pinned);
    fpi_index_release(index);
    return status;
}

START_TEST(a_reader_that_fails_to_follow_a_commit_follows_it_next_time) {
    test = prepare_trial(_i ? COMPACT : MIXED);
    fail_each_allocation(1, follow_commits);
    release_trial(test);
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE(
        "memory", {a_change_without_memory_changes_nothing, TRIAL_ROUNDS},
        {a_call_without_memory_leaks_nothing, READING_CALLS + (METHODS - 1) * BACKEND_CALLS},
        {a_reader_that_fails_to_follow_a_commit_follows_it_next_time, 2});
}
