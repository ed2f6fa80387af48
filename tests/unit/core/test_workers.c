#include "core/context.h"
#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, MOST_ITEMS = 200 };

/* Plain counters, so that TSan sees any two steps that the loop fails to order. */
typedef struct tally {
    int visits[MOST_ITEMS];
    size_t steps[THREADS];
} tally;

static void visit(void *argument, size_t item, uint32_t worker) {
    tally *counts = argument;
    counts->visits[item]++;
    counts->steps[worker]++;
}

static bool visits_each_item_once(const fpi_context *context, size_t count) {
    tally counts = {0};
    fpi_workers_run(context->workers, count, visit, &counts);
    size_t steps = 0;
    for (size_t worker = 0; worker < context->threads; worker++)
        steps += counts.steps[worker];
    for (size_t item = 0; item < MOST_ITEMS; item++)
        if (counts.visits[item] != (item < count))
            return false;
    return steps == count;
}

/* Returns the context if every loop was right. */
static void *run_loops(void *context) {
    for (size_t count = 0; count <= MOST_ITEMS; count++)
        if (!visits_each_item_once(context, count))
            return NULL;
    return context;
}

START_TEST(each_item_runs_once) {
    for (uint32_t threads = 1; threads <= THREADS; threads++) {
        fpi_context *context = context_at(NULL, threads);
        ck_assert_ptr_nonnull(run_loops(context));
        fpi_context_release(context);
    }
}
END_TEST

static void wait_for_all(void *argument, size_t item, uint32_t worker) {
    (void)item;
    atomic_uint *arrived = argument;
    *arrived |= 1U << worker;
    while (*arrived != (1U << THREADS) - 1)
        sched_yield();
}

START_TEST(every_worker_takes_part) {
    alarm(60); /* a missing worker would be awaited for ever */
    fpi_context *context = context_at(NULL, THREADS);
    atomic_uint arrived = 0;
    fpi_workers_run(context->workers, THREADS, wait_for_all, &arrived);
    ck_assert_uint_eq(arrived, (1U << THREADS) - 1);
    fpi_context_release(context);
}
END_TEST

START_TEST(callers_may_share_a_context) {
    fpi_context *context = context_at(NULL, THREADS);
    pthread_t callers[3];
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, run_loops, context), 0);
    for (size_t i = 0; i < 3; i++) {
        void *right;
        pthread_join(callers[i], &right);
        ck_assert_ptr_nonnull(right);
    }
    fpi_context_release(context);
}
END_TEST

static atomic_int right_inner_loops;

static void run_inner_loop(void *context, size_t item, uint32_t worker) {
    (void)worker;
    right_inner_loops += visits_each_item_once(context, item);
}

START_TEST(loops_may_nest) {
    fpi_context *context = context_at(NULL, THREADS);
    fpi_workers_run(context->workers, 50, run_inner_loop, context);
    ck_assert_int_eq(right_inner_loops, 50);
    fpi_context_release(context);
}
END_TEST

START_TEST(a_forked_child_works_alone) {
    fpi_context *context = context_at(NULL, THREADS);
    ck_assert_ptr_nonnull(run_loops(context));
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool right = run_loops(context);
        fpi_context_release(context);
        _exit(!right);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert_ptr_nonnull(run_loops(context));
    fpi_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("workers", each_item_runs_once, every_worker_takes_part,
                    callers_may_share_a_context, loops_may_nest, a_forked_child_works_alone);
}
