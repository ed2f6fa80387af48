/* The inside of fpi_prints, for the files of this folder. */
#ifndef FPI_PRINT_LIST_H
#define FPI_PRINT_LIST_H

#include "core/buffer.h"
#include "core/error.h"
#include "core/host.h"
#include "print/prints.h"

/* The arrays that all prints share. Points are the items before them, rounded. */
typedef enum fpi_shelf {
    FPI_SHELF_MINUTIAE,
    FPI_SHELF_POINTS,
    FPI_SHELF_CORES,
    FPI_SHELF_CORE_POINTS,
    FPI_SHELF_DELTAS,
    FPI_SHELF_RIDGE_COUNTS,
    FPI_SHELF_REGION,
    FPI_SHELVES
} fpi_shelf;

enum { FPI_ATTRIBUTE_KEYS = FPI_ATTRIBUTE_HEIGHT + 1 };

typedef struct fpi_list_entry {
    size_t starts[FPI_SHELVES]; /* in bytes; its items end where the next print's start */
    size_t label, fault;        /* one more than the place in the text, or 0 for none */
    uint64_t attributes[FPI_ATTRIBUTE_KEYS];
} fpi_list_entry;

struct fpi_prints {
    fpi_context *context;
    fpi_hosting hosting;
    fpi_buffer entries, text, shelves[FPI_SHELVES];
};

/* NULL if there is no such print. */
static inline fpi_list_entry *fpi_list_at(const fpi_prints *prints, size_t number) {
    return prints && number < prints->entries.size / sizeof(fpi_list_entry)
               ? (fpi_list_entry *)prints->entries.data + number
               : NULL;
}

static inline fpi_status fpi_list_lacks(const fpi_prints *prints, size_t number, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_ARGUMENT, "there is no print %zu in a list of %zu", number,
                    fpi_prints_count(prints));
}

/* Appends a print with no items and the default attributes. */
fpi_status fpi_list_add(fpi_prints *prints, fpi_error *error);

/* Passes on the `status` of filling in the last print, which a failure removes. */
fpi_status fpi_list_finish(fpi_prints *prints, fpi_status status);

/* Makes room for `bytes` more. If `*items` was lent from `buffer`, it moves along. */
fpi_status fpi_list_grow(fpi_prints *prints, fpi_buffer *buffer, size_t bytes, const void **items,
                         fpi_error *error);

/* Replaces the last print's items, or on failure leaves them. */
fpi_status fpi_list_shelve(fpi_prints *prints, fpi_shelf shelf, const void *items, size_t bytes,
                           fpi_error *error);

/* A print's items, or NULL if it has none. `count` may be NULL. */
const void *fpi_list_items(const fpi_prints *prints, size_t number, fpi_shelf shelf,
                           size_t item_size, size_t *count);

/* Sets an entry's label or fault. */
fpi_status fpi_list_set_text(fpi_prints *prints, size_t *field, const char *text, fpi_error *error);

#endif
