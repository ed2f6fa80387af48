/*
 * The first prints of a build, which wait until the backend has learnt from them. They wait on
 * disk, so that the sample is the same whatever the memory budget.
 */
#ifndef FPI_INDEX_SAMPLE_H
#define FPI_INDEX_SAMPLE_H

#include "index/record.h"
#include "store/output.h"

enum { FPI_SAMPLE_PRINTS = 20000 };

/* All zero is an empty sample. */
typedef struct fpi_sample {
    fpi_output *spill;
    fpi_mapping *mapping;
    fpi_held_print *prints; /* their records are set by fpi_sample_finish() */
    uint32_t count;
} fpi_sample;

fpi_status fpi_sample_start(const fpi_host *host, fpi_sample *sample, const fpi_output *beside,
                            fpi_error *error);
fpi_status fpi_sample_add(fpi_sample *sample, fpi_held_print print, fpi_error *error);
fpi_status fpi_sample_finish(const fpi_context *context, fpi_sample *sample, fpi_error *error);
void fpi_sample_release(const fpi_host *host, fpi_sample *sample);

#endif
