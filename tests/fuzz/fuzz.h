/*
 * A fuzz target defines the first two functions, and is listed in meson.build. It is built twice:
 * for libFuzzer by tests/fuzz/run, and with replay.c as an ordinary test.
 */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <fpindex.h>
#include <stdio.h>
#include <stdlib.h>

/* Tries one input, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef void (*fuzz_seed_fn)(const void *data, size_t size);

/* Gives `seed` a few small, valid inputs. */
void fuzz_seeds(fuzz_seed_fn seed);

#define FUZZ_ASSERT(condition)                                                                     \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: %s fails\n", __FILE__, __LINE__, #condition), abort()))

/*
 * Reads the input with `format` and `convention`, which may be NULL: once strictly and once past
 * bad records. Aborts unless the two agree and every failure is a named fault of the input.
 */
void fuzz_reader(const uint8_t *data, size_t size, const char *format, const char *convention);

#endif
