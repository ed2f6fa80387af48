/* A backend that only recognises exact copies, so that these tests are about the index alone. */
#ifndef TESTS_INDEX_TOY_H
#define TESTS_INDEX_TOY_H

#include <fpindex_backend.h>

/* The setting `ballast` is how many bytes of memory and of file each print takes. */
typedef struct toy_model {
    uint64_t learnt; /* a digest of the sample, which every score but a copy's depends on */
    uint32_t sample, ballast;
} toy_model;

enum { TOY_COPY_SCORE = 1000 };

extern const fpi_backend toy_backend;

/* Of everything in the view. */
uint64_t toy_digest(const fpi_print_view *print);

#endif
