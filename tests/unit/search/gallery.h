/* Indexes of simulated fingers under the default profile, through the public API. */
#ifndef TESTS_SEARCH_GALLERY_H
#define TESTS_SEARCH_GALLERY_H

#include "handles.h"

/* Enough that a fast search shortlists, and does not compare every print. */
enum { FINGERS = 160 };

#define FIRST_ID UINT64_C(0xf000000000000000)

/* Zeros stand for the defaults. Print n gets FIRST_ID + n. */
typedef struct layout {
    const char *backend;
    uint32_t segment_prints;
    bool reversed; /* enrols the last print first */
} layout;

fpi_status enrol(fpi_context *context, layout how, const fpi_prints *prints, const char *path);
fpi_index *index_of(fpi_context *context, layout how, const fpi_prints *prints);

/* The first take of each finger, rolled. */
fpi_prints *rolled_fingers(size_t count);
void append_simulated(fpi_prints *prints, const simulated_print *print);

typedef struct request {
    uint32_t effort, top, rotation;
} request;

fpi_status search_for(fpi_context *context, fpi_index *index, request how, const fpi_prints *probes,
                      size_t number, fpi_results **results);

#endif
