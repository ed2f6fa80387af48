#ifndef FPI_CORE_CONTEXT_H
#define FPI_CORE_CONTEXT_H

#include "core/workers.h"
#include "fpindex_backend.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { FPI_MAX_PLUGINS = 32 };

struct fpi_context {
    atomic_uint references;
    fpi_allocator allocator;
    uint32_t simd_level;
    uint32_t threads;
    fpi_workers *workers; /* NULL with one thread */
    uint32_t plugin_count;
    const fpi_backend *plugins[FPI_MAX_PLUGINS];
};

fpi_status fpi_context_start(const fpi_allocator *allocator, uint32_t threads, uint32_t simd_level,
                             fpi_context **context, fpi_error *error);
fpi_context *fpi_context_retain(fpi_context *context);

/* Aligned to 64. NULL, with `error` filled, on failure. */
void *fpi_allocate(const fpi_context *context, size_t bytes, fpi_error *error);
void *fpi_allocate_zeroed(const fpi_context *context, size_t bytes, fpi_error *error);
void fpi_free(const fpi_context *context, void *block);

static inline void fpi_reference_add(atomic_uint *references) {
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True for the last one. */
static inline bool fpi_reference_drop(atomic_uint *references) {
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

#endif
