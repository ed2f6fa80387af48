/* The text of ANSI/NIST-ITL records: numbered fields, made of subfields, made of items. */
#ifndef FPI_FORMATS_BINARY_FIELDS_H
#define FPI_FORMATS_BINARY_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum fpi_separator {
    FPI_RECORD_END = 0x1c,
    FPI_FIELD_END = 0x1d,
    FPI_SUBFIELD_END = 0x1e,
    FPI_ITEM_END = 0x1f
};

/* Not terminated. What is absent is empty. */
typedef struct fpi_slice {
    const uint8_t *bytes;
    size_t size;
} fpi_slice;

/* Takes what precedes the next `separator` off `rest`. */
fpi_slice fpi_slice_take(fpi_slice *rest, uint8_t separator);

static inline fpi_slice fpi_next_subfield(fpi_slice *field) {
    return fpi_slice_take(field, FPI_SUBFIELD_END);
}

static inline fpi_slice fpi_next_item(fpi_slice *subfield) {
    return fpi_slice_take(subfield, FPI_ITEM_END);
}

/* A whole number of at most 10 digits, perhaps signed or among spaces. */
bool fpi_slice_number(fpi_slice text, int64_t *number);

/* The next item as a number, or else `otherwise`. */
int64_t fpi_next_number(fpi_slice *subfield, int64_t otherwise);

/* The number in `count` digits from place `first`, or -1. */
int64_t fpi_slice_digits(fpi_slice text, size_t first, size_t count);

/* The first letter, in upper case, or 0. */
char fpi_slice_letter(fpi_slice text);

/* Takes "type.number:" off `rest`. */
bool fpi_take_tag(fpi_slice *rest, int64_t *type, int64_t *number);

/* Field `number` of a `record`, whose fields may come in any order before its image. */
fpi_slice fpi_field(fpi_slice record, int number);

/* Its first item as a number, or else `otherwise`. */
int64_t fpi_field_number(fpi_slice record, int number, int64_t otherwise);

#endif
