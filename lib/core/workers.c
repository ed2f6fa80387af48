#include "core/workers.h"

#include "core/context.h"
#include "core/error.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

/* One search is several short loops, and waking a sleeping core costs as much as one of them. */
enum { YIELDS_BEFORE_SLEEP = 2000 };

typedef struct helper {
    fpi_workers *workers;
    pthread_t thread;
    uint32_t number;
} helper;

struct fpi_workers {
    pid_t process;
    atomic_bool taken;
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    atomic_uint generation; /* changes with each loop, and to stop */
    atomic_uint inside;     /* helpers that joined the loop and have not left */
    bool open, stopping;

    fpi_task_fn task;
    void *argument;
    size_t count;
    atomic_size_t next;

    uint32_t helper_count;
    helper helpers[];
};

uint32_t fpi_usable_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

static void take_items(fpi_workers *workers, uint32_t number) {
    size_t item;
    while ((item = atomic_fetch_add(&workers->next, 1)) < workers->count)
        workers->task(workers->argument, item, number);
}

static void *help(void *argument) {
    const helper *self = argument;
    fpi_workers *workers = self->workers;
    for (unsigned seen = 0;;) {
        for (int i = 0; i < YIELDS_BEFORE_SLEEP && workers->generation == seen; i++)
            sched_yield();
        pthread_mutex_lock(&workers->lock);
        while (workers->generation == seen)
            pthread_cond_wait(&workers->posted, &workers->lock);
        seen = workers->generation;
        bool stopping = workers->stopping, joins = workers->open;
        workers->inside += joins;
        pthread_mutex_unlock(&workers->lock);
        if (stopping)
            return NULL;
        if (!joins)
            continue;
        take_items(workers, self->number);
        pthread_mutex_lock(&workers->lock);
        if (--workers->inside == 0)
            pthread_cond_signal(&workers->finished);
        pthread_mutex_unlock(&workers->lock);
    }
}

static void announce(fpi_workers *workers, bool *flag) {
    pthread_mutex_lock(&workers->lock);
    *flag = true;
    workers->generation++;
    pthread_cond_broadcast(&workers->posted);
    pthread_mutex_unlock(&workers->lock);
}

void fpi_workers_run(fpi_workers *workers, size_t count, fpi_task_fn task, void *argument) {
    if (!workers || count < 2 || workers->process != getpid() ||
        atomic_exchange(&workers->taken, true)) {
        for (size_t item = 0; item < count; item++)
            task(argument, item, 0);
        return;
    }
    workers->task = task;
    workers->argument = argument;
    workers->count = count;
    workers->next = 0;
    announce(workers, &workers->open);
    take_items(workers, 0);

    for (int i = 0; i < YIELDS_BEFORE_SLEEP && workers->inside; i++)
        sched_yield();
    pthread_mutex_lock(&workers->lock);
    workers->open = false;
    while (workers->inside)
        pthread_cond_wait(&workers->finished, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    workers->taken = false;
}

/* Linux may queue a new thread behind its busy creator for longer than a small search takes. */
static void send_to_another_core(pthread_t thread) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        (void)pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

fpi_status fpi_workers_start(fpi_context *context, fpi_error *error) {
    uint32_t wanted = context->threads - 1;
    fpi_workers *workers =
        fpi_allocate_zeroed(context, sizeof *workers + wanted * sizeof(helper), error);
    if (!workers)
        return FPI_ERROR_MEMORY;
    context->workers = workers;
    workers->process = getpid();
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->posted, NULL);
    pthread_cond_init(&workers->finished, NULL);

    /* Signals belong to the caller's threads, except those that a worker's own fault raises. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int code = 0;
    while (code == 0 && workers->helper_count < wanted) {
        helper *next = &workers->helpers[workers->helper_count];
        *next = (helper){.workers = workers, .number = workers->helper_count + 1};
        code = pthread_create(&next->thread, NULL, help, next);
        if (code == 0)
            send_to_another_core(workers->helpers[workers->helper_count++].thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code ? fpi_fail_system(error, code, "cannot start %u threads", wanted + 1) : FPI_OK;
}

void fpi_workers_stop(fpi_context *context) {
    fpi_workers *workers = context->workers;
    if (workers && workers->process == getpid()) {
        announce(workers, &workers->stopping);
        for (uint32_t i = 0; i < workers->helper_count; i++)
            pthread_join(workers->helpers[i].thread, NULL);
        pthread_cond_destroy(&workers->finished);
        pthread_cond_destroy(&workers->posted);
        pthread_mutex_destroy(&workers->lock);
    }
    fpi_free(context, workers);
}
