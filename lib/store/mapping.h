/* A file in memory, read-only, with room to grow. Successive commits share one. */
#ifndef FPI_STORE_MAPPING_H
#define FPI_STORE_MAPPING_H

#include "core/context.h"

#include <sys/stat.h>

typedef struct fpi_mapping {
    atomic_uint references;
    const fpi_context *context; /* which its users keep alive */
    int file;
    struct stat identity;
    void *reservation;
    /* The same bytes twice. Where they are not cached, the first reads just the page that is
       touched, and the second reads ahead, in huge pages. */
    const uint8_t *bytes, *streamed;
    uint64_t capacity; /* past the end of the file, reading raises SIGBUS */
} fpi_mapping;

/*
 * Maps at least `length` bytes, and keeps a descriptor of its own. `known` is NULL, or a mapping of
 * the same file, which is shared if it is long enough.
 */
fpi_status fpi_mapping_acquire(const fpi_context *context, int file, uint64_t length,
                               fpi_mapping *known, fpi_mapping **mapping, fpi_error *error);
void fpi_mapping_release(fpi_mapping *mapping);

/* Drops the few small pages that searches have read, which keep huge ones out. */
void fpi_mapping_evict_patches(const fpi_mapping *mapping, uint64_t offset, uint64_t size);

/* Reads and maps these bytes of the file now, in huge pages if it can. */
void fpi_mapping_warm(const fpi_mapping *mapping, uint64_t offset, uint64_t size);

/* Stops streamed bytes from counting as the process's memory. It accepts NULL. */
void fpi_mapping_pass(const fpi_mapping *mapping, uint64_t offset, uint64_t size);

#endif
