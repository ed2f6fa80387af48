#include "core/host.h"

#include "core/error.h"
#include "core/options.h"

#include <string.h>

enum { SIZE_PREFIX = 64 }; /* holds a block's size and keeps its alignment */

static void *allocate(const fpi_host *host, size_t bytes, fpi_error *error) {
    fpi_hosting *hosting = (fpi_hosting *)host;
    char *block = NULL;
    size_t used = atomic_fetch_add(&hosting->used, bytes);
    if (bytes > hosting->budget || used > hosting->budget - bytes)
        fpi_error_set(error, FPI_ERROR_MEMORY,
                      "%zu more bytes would pass the memory budget of %zu; raise the budget", bytes,
                      hosting->budget);
    else
        block = fpi_allocate(hosting->context, bytes + SIZE_PREFIX, error);
    if (!block) {
        hosting->used -= bytes;
        return NULL;
    }
    memcpy(block, &bytes, sizeof bytes);
    return block + SIZE_PREFIX;
}

static void release(const fpi_host *host, void *block) {
    if (!block)
        return;
    fpi_hosting *hosting = (fpi_hosting *)host;
    char *start = (char *)block - SIZE_PREFIX;
    size_t bytes;
    memcpy(&bytes, start, sizeof bytes);
    hosting->used -= bytes;
    fpi_free(hosting->context, start);
}

static void parallel_for(const fpi_host *host, size_t count, fpi_task_fn task, void *argument) {
    const fpi_hosting *hosting = (const fpi_hosting *)host;
    fpi_workers_run(host->workers > 1 ? hosting->context->workers : NULL, count, task, argument);
}

static fpi_status progress(const fpi_host *host, double fraction, fpi_error *error) {
    const fpi_hosting *hosting = (const fpi_hosting *)host;
    return fpi_control_report(&hosting->control, hosting->stage, fraction, error);
}

static fpi_status check_stop(const fpi_host *host, fpi_error *error) {
    const fpi_hosting *hosting = (const fpi_hosting *)host;
    return fpi_control_check(&hosting->control, hosting->stage, error);
}

void fpi_hosting_init(fpi_hosting *hosting, const fpi_context *context, const fpi_options *options,
                      const char *stage) {
    hosting->host = (fpi_host){
        .size = sizeof(fpi_host),
        .simd_level = context->simd_level,
        .workers = context->threads,
        .allocate = allocate,
        .release = release,
        .parallel_for = parallel_for,
        .progress = progress,
        .check_stop = check_stop,
    };
    hosting->context = context;
    hosting->budget = options ? (size_t)options->numbers[FPI_OPTION_MEMORY_BUDGET] : SIZE_MAX / 2;
    atomic_init(&hosting->used, 0);
    hosting->control = fpi_control_start(options);
    hosting->stage = stage;
}
