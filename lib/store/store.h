/* One commit of a file, opened for reading: a list of typed sections. */
#ifndef FPI_STORE_STORE_H
#define FPI_STORE_STORE_H

#include "core/buffer.h"
#include "store/header.h"
#include "store/mapping.h"

typedef struct fpi_store {
    const fpi_host *host;
    fpi_mapping *mapping; /* NULL for a caller's buffer */
    const uint8_t *bytes;
    uint64_t length;
    fpi_header headers[FPI_SLOTS]; /* as they were read, to notice the next commit */
    unsigned slot;                 /* the one in force */
    fpi_buffer sections;           /* of fpi_extent, in the order written */
} fpi_store;

/* Each fills a store that is all zero but for `host`, and that must be closed even on failure. */
fpi_status fpi_store_open(fpi_store *store, const fpi_context *context, const char *path,
                          fpi_file_kind kind, fpi_error *error);
fpi_status fpi_store_open_file(fpi_store *store, const fpi_context *context, int file,
                               fpi_mapping *known, fpi_error *error);
fpi_status fpi_store_open_buffer(fpi_store *store, const void *bytes, size_t size,
                                 fpi_error *error);

/* The latest commit of the index at `path`, or of the file of `previous` if the path is gone. */
fpi_status fpi_store_reopen(fpi_store *store, const fpi_store *previous, const char *path,
                            fpi_error *error);

/* False if reopening could give another commit. One system call, while the path exists. */
bool fpi_store_is_current(const fpi_store *store, const char *path);

void fpi_store_close(fpi_store *store);

static inline fpi_section fpi_store_bytes(const fpi_store *store, const fpi_extent *extent) {
    return (fpi_section){store->bytes + extent->offset, extent->size};
}

/* The file's bytes, for reading much of them in order. */
static inline const uint8_t *fpi_store_stream(const fpi_store *store) {
    return store->mapping ? store->mapping->streamed : store->bytes;
}

/* The same bytes as `section`, in the stream. */
static inline fpi_section fpi_store_streamed(const fpi_store *store, fpi_section section) {
    return (fpi_section){fpi_store_stream(store) + (section.bytes - store->bytes), section.size};
}

/* Puts what `table` lists in `sections`, and gives the table of the commit before. */
fpi_status fpi_store_read_table(const fpi_store *store, fpi_extent table, fpi_buffer *sections,
                                fpi_extent *previous, fpi_error *error);

/* Compares one extent with its checksum. `what` names it in the error. */
fpi_status fpi_store_check(const fpi_store *store, const fpi_extent *extent, const char *what,
                           fpi_error *error);

/* The same, while it copies the extent with its padding. It maps no page. */
fpi_status fpi_store_read(const fpi_store *store, const fpi_extent *extent, const char *what,
                          void *padded, fpi_error *error);

/* The same, while it hands the section to `sink` piece by piece. */
fpi_status fpi_store_copy(const fpi_store *store, const fpi_extent *extent, fpi_sink *sink,
                          fpi_error *error);

/* Checks every committed byte, on the threads of `host` and with its progress. */
fpi_status fpi_store_verify(const fpi_store *store, const fpi_host *host, fpi_error *error);

#endif
