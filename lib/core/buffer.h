/* Growable memory from a host, and a place for parallel tasks to leave their failure. */
#ifndef FPI_CORE_BUFFER_H
#define FPI_CORE_BUFFER_H

#include "fpindex_backend.h"

#include <stdatomic.h>
#include <stdbool.h>

#define FPI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FPI_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FPI_CLAMP(value, least, most) FPI_MIN(FPI_MAX(value, least), most)
#define FPI_LENGTH(array) (sizeof(array) / sizeof *(array))

/* All zero is an empty buffer. Sizes are in bytes. */
typedef struct fpi_buffer {
    void *data;
    size_t size, capacity;
} fpi_buffer;

/* Makes room for `capacity` bytes in all, keeping the first `size`. */
fpi_status fpi_buffer_reserve(const fpi_host *host, fpi_buffer *buffer, size_t capacity,
                              fpi_error *error);
fpi_status fpi_buffer_append(const fpi_host *host, fpi_buffer *buffer, const void *bytes,
                             size_t count, fpi_error *error);
void fpi_buffer_release(const fpi_host *host, fpi_buffer *buffer);

void *fpi_host_zeroed(const fpi_host *host, size_t bytes, fpi_error *error);

/* Keeps the first failure among the tasks of a loop. All zero is none. */
typedef struct fpi_failure {
    atomic_bool failed;
    fpi_error error;
} fpi_failure;

void fpi_failure_record(fpi_failure *failure, const fpi_error *error);

/* After the loop: FPI_OK, or the failure. */
fpi_status fpi_failure_report(const fpi_failure *failure, fpi_error *error);

#endif
