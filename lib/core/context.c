#include "core/context.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20, MAX_THREADS = 1024 };

/* Large blocks are scattered into, which is much quicker on huge pages. */
static void *system_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    bool large = size >= (size_t)2 * HUGE_PAGE;
    void *block = NULL;
    if (posix_memalign(&block, large ? HUGE_PAGE : alignment, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (large)
        (void)madvise(block, size, MADV_HUGEPAGE);
#endif
    return block;
}

static void system_release(void *user, void *block) {
    (void)user;
    free(block);
}

void *fpi_allocate(const fpi_context *context, size_t bytes, fpi_error *error) {
    void *block =
        context->allocator.allocate(context->allocator.user, bytes ? bytes : 1, ALIGNMENT);
    if (!block)
        fpi_error_set(error, FPI_ERROR_MEMORY, "out of memory: could not allocate %zu bytes",
                      bytes);
    return block;
}

void *fpi_allocate_zeroed(const fpi_context *context, size_t bytes, fpi_error *error) {
    void *block = fpi_allocate(context, bytes, error);
    return block ? memset(block, 0, bytes) : NULL;
}

void fpi_free(const fpi_context *context, void *block) {
    if (block)
        context->allocator.release(context->allocator.user, block);
}

fpi_status fpi_context_start(const fpi_allocator *allocator, uint32_t threads, uint32_t simd_level,
                             fpi_context **context, fpi_error *error) {
    if (allocator && !(allocator->allocate && allocator->release))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "an allocator needs both of its functions");
    if (threads > MAX_THREADS)
        return fpi_fail(error, FPI_ERROR_LIMIT, "%u threads: the limit is %d", threads,
                        MAX_THREADS);
    fpi_context settings = {
        .references = 1,
        .allocator =
            allocator ? *allocator : (fpi_allocator){system_allocate, system_release, NULL},
        .simd_level = simd_level,
        .threads = threads ? threads : fpi_usable_cores(),
    };
    fpi_context *made = fpi_allocate(&settings, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    memcpy(made, &settings, sizeof settings);
    fpi_status status = made->threads > 1 ? fpi_workers_start(made, error) : FPI_OK;
    if (status == FPI_OK)
        *context = made;
    else
        fpi_context_release(made);
    return status;
}

fpi_context *fpi_context_retain(fpi_context *context) {
    fpi_reference_add(&context->references);
    return context;
}

void fpi_context_release(fpi_context *context) {
    if (!context || !fpi_reference_drop(&context->references))
        return;
    fpi_workers_stop(context);
    fpi_free(context, context);
}

uint32_t fpi_context_threads(const fpi_context *context) {
    return context ? context->threads : 0;
}
