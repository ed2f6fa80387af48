/* The files that some paths stand for, in the order to be read. */
#ifndef FPI_FORMATS_LISTING_H
#define FPI_FORMATS_LISTING_H

#include "core/buffer.h"

typedef struct fpi_input {
    size_t path;   /* its place in the listing's text */
    size_t label;  /* how much of the path comes before its prints' label */
    uint64_t size; /* 0 for a pipe */
    bool found;    /* in a folder, and not named by the caller */
    bool ends_folder;
} fpi_input;

/* All zero is empty. */
typedef struct fpi_listing {
    fpi_buffer inputs, text;
    uint64_t size;
    bool has_pipe;
} fpi_listing;

/* Adds a file or a pipe, or all that lies below a folder. */
fpi_status fpi_listing_add(fpi_listing *listing, const fpi_host *host, const char *path,
                           fpi_error *error);

/* Adds `size` bytes that only go by `name`. */
fpi_status fpi_listing_add_name(fpi_listing *listing, const fpi_host *host, const char *name,
                                bool labels, uint64_t size, fpi_error *error);

void fpi_listing_release(fpi_listing *listing, const fpi_host *host);

/* NULL after the last. */
static inline fpi_input *fpi_listing_at(const fpi_listing *listing, size_t number) {
    return number < listing->inputs.size / sizeof(fpi_input)
               ? (fpi_input *)listing->inputs.data + number
               : NULL;
}

static inline const char *fpi_listing_path(const fpi_listing *listing, const fpi_input *input) {
    return (const char *)listing->text.data + input->path;
}

#endif
