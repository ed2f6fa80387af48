/* Writes ISO 19794-2:2005 records for the tests, and reads them back. */
#ifndef TESTS_RECORDS_H
#define TESTS_RECORDS_H

#include "encode.h"
#include "handles.h"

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

/* Replaces `prints` with the views of the input, which errors call "input". */
fpi_status read_bytes(const void *data, size_t size, fpi_prints *prints);

void assert_same_prints(const fpi_prints *a, const fpi_prints *b);

#endif
