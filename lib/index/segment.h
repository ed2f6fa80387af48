/* Gathers records, and writes them as a segment whenever there are as many as may go in one. */
#ifndef FPI_INDEX_SEGMENT_H
#define FPI_INDEX_SEGMENT_H

#include "index/contents.h"

typedef struct fpi_record_block fpi_record_block;

typedef struct fpi_segmenter {
    fpi_hosting *hosting;
    fpi_output *output;
    fpi_parts parts;
    uint32_t most_prints;

    fpi_summary summary;
    fpi_buffer prints;        /* of fpi_held_print */
    fpi_record_block *blocks; /* the newest first; records never move, so growth copies none */
    size_t costs[FPI_MAX_PARTS];
} fpi_segmenter;

/* `most_prints` is 0 for no limit but the parts' own and the budget of `hosting`. */
fpi_segmenter fpi_segmenter_start(fpi_hosting *hosting, fpi_output *output, fpi_parts parts,
                                  uint32_t most_prints);

/* Copies the record. `other_bytes` is memory that the host does not know of, to be left free. */
fpi_status fpi_segmenter_add(fpi_segmenter *segmenter, fpi_held_print print, size_t other_bytes,
                             fpi_error *error);

/* Writes what is waiting, if anything. */
fpi_status fpi_segmenter_flush(fpi_segmenter *segmenter, fpi_error *error);

/* Forgets what is waiting, and frees its memory. It may be all zero. */
void fpi_segmenter_clear(fpi_segmenter *segmenter);

#endif
