/* Offers a part what it built for a new segment's prints before, which is quicker to take over. */
#ifndef FPI_INDEX_REUSE_H
#define FPI_INDEX_REUSE_H

#include "index/contents.h"

/* A segment, of whose prints those from `first` to `end` that are not removed go into a new one. */
typedef struct fpi_donation {
    const fpi_run *run;
    uint32_t first, end, count;
} fpi_donation;

/* All zero before it is made. It must not move. */
typedef struct fpi_offer {
    fpi_gallery gallery;
    fpi_segment *segments;
    fpi_section (*sections)[FPI_MAX_SECTIONS];
    uint32_t *slots;
} fpi_offer;

/*
 * Adds to `prints`, which have rising ids, those of the `donations` that are worth reading and that
 * pass every check. The others' prints are indexed afresh, which also mends their damage.
 */
fpi_status fpi_offer_make(const fpi_host *host, const fpi_buffer *donations, uint32_t part,
                          fpi_offer *offer, fpi_entry_source *prints, fpi_error *error);

/* Also lets go of the pages that the part has read. */
void fpi_offer_release(const fpi_host *host, const fpi_buffer *donations, fpi_offer *offer);

#endif
