#include "core/buffer.h"

#include "core/error.h"

#include <string.h>

fpi_status fpi_buffer_reserve(const fpi_host *host, fpi_buffer *buffer, size_t capacity,
                              fpi_error *error) {
    if (buffer->data && capacity <= buffer->capacity)
        return FPI_OK;
    capacity = FPI_MAX(capacity, buffer->capacity + buffer->capacity / 2);
    void *data = host->allocate(host, capacity, error);
    if (!data)
        return FPI_ERROR_MEMORY;
    if (buffer->data)
        memcpy(data, buffer->data, buffer->size);
    host->release(host, buffer->data);
    buffer->data = data;
    buffer->capacity = capacity;
    return FPI_OK;
}

fpi_status fpi_buffer_append(const fpi_host *host, fpi_buffer *buffer, const void *bytes,
                             size_t count, fpi_error *error) {
    if (count == 0)
        return FPI_OK;
    FPI_TRY(fpi_buffer_reserve(host, buffer, buffer->size + count, error));
    memcpy((char *)buffer->data + buffer->size, bytes, count);
    buffer->size += count;
    return FPI_OK;
}

void fpi_buffer_release(const fpi_host *host, fpi_buffer *buffer) {
    host->release(host, buffer->data);
    *buffer = (fpi_buffer){0};
}

void *fpi_host_zeroed(const fpi_host *host, size_t bytes, fpi_error *error) {
    void *block = host->allocate(host, bytes, error);
    return block ? memset(block, 0, bytes) : NULL;
}

void fpi_failure_record(fpi_failure *failure, const fpi_error *error) {
    if (!atomic_exchange(&failure->failed, true))
        failure->error = *error;
}

fpi_status fpi_failure_report(const fpi_failure *failure, fpi_error *error) {
    if (!failure->failed)
        return FPI_OK;
    if (error)
        *error = failure->error;
    return failure->error.status;
}
