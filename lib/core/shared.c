#include "core/shared.h"

void *fpi_shared_create(fpi_context *context, size_t bytes, fpi_error *error) {
    fpi_shared *shared = fpi_allocate_zeroed(context, bytes, error);
    if (shared) {
        atomic_init(&shared->references, 1);
        shared->context = fpi_context_retain(context);
    }
    return shared;
}

void *fpi_shared_retain(const void *handle) {
    fpi_shared *shared = (fpi_shared *)handle;
    if (shared)
        fpi_reference_add(&shared->references);
    return shared;
}

void fpi_shared_release(const void *handle) {
    fpi_shared *shared = (fpi_shared *)handle;
    if (!shared || !fpi_reference_drop(&shared->references))
        return;
    fpi_context *context = shared->context;
    fpi_free(context, shared);
    fpi_context_release(context);
}
