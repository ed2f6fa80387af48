/* A handle that is one block of memory, shared by reference count. */
#ifndef FPI_CORE_SHARED_H
#define FPI_CORE_SHARED_H

#include "core/context.h"

/* The first member of such a handle. */
typedef struct fpi_shared {
    atomic_uint references;
    fpi_context *context;
} fpi_shared;

/* Zeroed but for its first member. NULL, with `error` filled, on failure. */
void *fpi_shared_create(fpi_context *context, size_t bytes, fpi_error *error);

/* Both accept NULL. */
void *fpi_shared_retain(const void *handle);
void fpi_shared_release(const void *handle);

#endif
