/* Reads postings back from earlier segments, which is far quicker than choosing triangles again. */
#ifndef FPI_TRIPLET_TUNED_EARLIER_H
#define FPI_TRIPLET_TUNED_EARLIER_H

#include "backends/triplet/tuned/layout.h"

/* For each slot of `prints->earlier`, its number among `prints` or UINT32_MAX. NULL on failure. */
uint32_t *fpi_renumber_earlier(const fpi_host *host, const fpi_print_source *prints,
                               fpi_error *error);

/* Appends the fpi_keyed_posting of one form to `postings`, under their prints' new `numbers`. */
fpi_status fpi_read_earlier(const fpi_host *host, const fpi_segment *segment,
                            const uint32_t *numbers, size_t form, fpi_buffer *postings,
                            fpi_error *error);

#endif
