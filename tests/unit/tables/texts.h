/* Writes and reads the text of the tests of tables. */
#ifndef TESTS_TEXTS_H
#define TESTS_TEXTS_H

#include "core/buffer.h"
#include "handles.h"

/* All zero is the defaults. */
typedef struct reading {
    const char *convention, *format;
    int64_t resolution;
    bool skip_bad;
} reading;

fpi_status options_for(fpi_context *context, reading how, fpi_options **options);

/* These append to `prints`, on its context. A buffer is called "input". */
fpi_status read_bytes(const void *bytes, size_t size, reading how, fpi_prints *prints);
fpi_status read_text(const char *text, reading how, fpi_prints *prints);
fpi_status read_files(const char *const *paths, size_t count, const char *manifest, reading how,
                      fpi_prints *prints);

/* The notes of the last read, a line each. */
extern char notes[2048];

/* These return the path in the scratch folder. */
const char *write_bytes(const char *name, const void *bytes, size_t size);
const char *write_text(const char *name, const char *text);

typedef struct saved {
    char bytes[8192];
    size_t size;
} saved;

enum { WAYS_OF_SAVING = 19 };

/* ASCII `csv` with no empty cells, quotes or spaces, as some person or program would save it. */
saved save_as(const char *csv, size_t way);

/* Bit for bit, with all attributes, labels and lists. */
void assert_identical(const fpi_prints *a, const fpi_prints *b);

void assert_minutia(const fpi_prints *prints, size_t number, size_t place, fpi_minutia wanted);

size_t minutia_count(const fpi_prints *prints, size_t number);

#define ASSERT_ATTRIBUTE(prints, number, key, value)                                               \
    ck_assert_uint_eq(fpi_prints_get(prints, number, FPI_ATTRIBUTE_##key), (uint64_t)(value))

#endif
