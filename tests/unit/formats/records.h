/* What the tests of readers share: ISO 19794-2:2005 records by hand, and reading back. */
#ifndef TESTS_RECORDS_H
#define TESTS_RECORDS_H

#include "encode.h"
#include "handles.h"

#include <string.h>

enum { LENGTH_AT = 8, RESOLUTION_AT = 18, VIEW_COUNT_AT = 22, FIRST_VIEW_AT = 24 };

/* Returns where the record starts, for end_record(), which fills in its length. */
size_t begin_record(bytes *out, uint8_t views);
void end_record(bytes *out, size_t start);

/* A view of `count` minutiae at (10 + i, 20 + i * i), then the extended data given. */
void put_view(bytes *out, uint8_t count, const void *extended, size_t extended_size);

/* A record of one such view. */
void put_record(bytes *out, uint8_t count, const void *extended, size_t extended_size);

/* Records with random contents, which are also appended to `expected` through the API. */
void put_random_records(bytes *out, uint64_t seed, size_t count, fpi_prints *expected);

/* Each test starts with its own copy of these. */
extern bytes input;
extern char notes[4096]; /* of the last read_with(), a line each */

/* Options that the next reads use. */
void set_option(uint32_t key, int64_t value);
void set_format(const char *name);
fpi_options *test_options(void);

/* Replaces `prints` with all that `reader` gives, and releases it. */
fpi_status read_with(fpi_reader *reader, fpi_prints *prints);

/* The same for a buffer, which errors call "input". */
fpi_status read_bytes(const void *data, size_t size, fpi_prints *prints);

/* The same for a file or a folder. It may fail to open. */
fpi_status read_path(const char *path, fpi_prints *prints);

/* One public print in each of its encodings. None, and the test is skipped, if they are absent. */
fpi_prints *reference_prints(void);

/* Writes `input` to a scratch file, empties it, and returns the path. */
const char *save_input(const char *name);

#define ASSERT_NOTED(words) ck_assert_msg(strstr(notes, words), "the notes are: %s", notes)

size_t minutia_count(const fpi_prints *prints, size_t number);

/* A word for each print: its count of minutiae, or "-" for a gap. Valid until the next call. */
const char *outline(const fpi_prints *prints);

float degrees_apart(float a, float b);

/* The print has these minutiae, to within so many pixels and degrees. */
void assert_minutiae_near(const fpi_prints *prints, size_t number, const fpi_minutia *wanted,
                          size_t count, float pixels, float degrees);

/* The print has all of the specimen but its qualities and the angles of its core and delta. */
void assert_specimen(const fpi_prints *prints, size_t number, const specimen *wanted, float pixels);

/* The angles of its core and delta. */
void assert_directions(const fpi_prints *prints, size_t number, const specimen *wanted);

void assert_same_prints(const fpi_prints *a, const fpi_prints *b);

#endif
