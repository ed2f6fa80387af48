/*
 * Writes prints in every binary format, for the tests and as the fuzzers' seeds. It shares no code
 * with the library.
 */
#ifndef TESTS_ENCODE_H
#define TESTS_ENCODE_H

#include "fingers.h"

#include <stdbool.h>

typedef struct bytes {
    size_t size;
    uint8_t data[1 << 20];
} bytes;

/* Big-endian, in `width` bytes. */
void put(bytes *out, uint64_t value, int width);
void patch(bytes *out, size_t place, uint64_t value, int width);
void put_bytes(bytes *out, const void *data, size_t size);
__attribute__((format(printf, 2, 3))) void put_text(bytes *out, const char *format, ...);

enum { SPECIMEN_WIDTH = 1100, SPECIMEN_HEIGHT = 1200, SPECIMEN_RIDGE_COUNTS = 6 };

/* A print in the canonical frame, with one of everything. */
typedef struct specimen {
    simulated_print print;
    uint8_t finger;
    fpi_core core;
    fpi_delta delta;
    fpi_ridge_count ridge_counts[SPECIMEN_RIDGE_COUNTS];
} specimen;

/* A rolled print of simulated finger `number`, cut to at most `most` minutiae. Its ridge counts
 * need 8. */
specimen specimen_of(uint64_t number, size_t most);

typedef enum edition {
    ISO_2005,
    ANSI_2004,
    ANSI_2004_LONG,
    ISO_2011,
    ISO_2011_TERSE, /* no qualities, no certifications */
    ANSI_2009,
    ANSI_2009_AM1,
    ANSI_2007,
    EDITIONS
} edition;

/* The resolutions are pixels per centimetre, where 197 is 500 dpi. */
void put_finger_record(bytes *out, edition kind, const specimen *views, size_t count, int x_per_cm,
                       int y_per_cm);

/* A compact card takes places modulo 25.6 mm. */
void put_card(bytes *out, bool compact, const simulated_print *print);
void put_card_template(bytes *out, bool compact, const simulated_print *print);

/* A `width` of 0 is one line. */
void put_base64(bytes *out, const void *data, size_t size, size_t width, const char *line_end);

typedef enum block { STANDARD, IAFIS, M1, EFS, BLOCKS } block;

/*
 * The fields of a Type-9 after its length, as put_transaction() takes them. An EFS block has its
 * region at (2, 1) mm. Valid until the eighth call from now.
 */
const char *type9_of(block kind, int idc, const specimen *view, const char *more_fields);

/*
 * Each record is its fields after the length, such as "9.002:1;9.302:2~DST|3". The three marks
 * stand for the separators of fields, items and subfields. "4.IDC" is a binary Type-4 of the
 * specimens' size. NULL ends the list.
 */
void put_transaction(bytes *out, const char *const *records);

#define PUT_TRANSACTION(out, ...) put_transaction(out, (const char *const[]){__VA_ARGS__, NULL})

/* An image of the specimens' size with IDC 1, whose bytes are all separators. */
#define TYPE14 "14.002:1;14.006:1100;14.007:1200;14.008:1;14.009:500;14.010:500;14.999:\x1c;|~\x1c"

#endif
