/* Gathers records, and writes them as a segment whenever there are as many as may go in one. */
#ifndef FPI_INDEX_SEGMENT_H
#define FPI_INDEX_SEGMENT_H

#include "index/batch.h"
#include "index/reuse.h"

enum {
    /* A search spends as long on about this many prints of the tail as on two small segments. */
    FPI_TAIL_PRINTS = 32,
    /* A gallery this small is compared whole, so it needs no segment. */
    FPI_SMALL_GALLERY = 200,
    FPI_SAMPLE_PRINTS = 20000,
    FPI_PRINTS_PER_CHECK = 1024 /* for cancellation */
};

typedef struct fpi_segmenter {
    fpi_hosting *hosting;
    fpi_output *output;
    const fpi_centroids *centroids;
    fpi_parts parts;
    uint32_t most_prints;
    size_t other_bytes; /* memory that the host does not know of, to be left free */

    fpi_batch waiting;
    fpi_buffer donations; /* where the waiting prints were indexed before */
    size_t costs[FPI_MAX_PARTS];
    uint32_t runs;          /* written so far */
    uint64_t digest;        /* the sum of theirs */
    const fpi_run *damaged; /* the one to blame for a failure, or NULL */
} fpi_segmenter;

fpi_segmenter fpi_segmenter_start(fpi_hosting *hosting, fpi_output *output,
                                  const fpi_centroids *centroids, const fpi_options *options);

/* Copies the record. */
fpi_status fpi_segmenter_add(fpi_segmenter *segmenter, fpi_entry entry, fpi_error *error);

/* Checks and adds each print of `run` that is not removed. It is borrowed until a flush. */
fpi_status fpi_segmenter_add_run(fpi_segmenter *segmenter, const fpi_run *run, fpi_error *error);

/* Writes what is waiting, if anything. */
fpi_status fpi_segmenter_flush(fpi_segmenter *segmenter, bool as_tail, fpi_error *error);

/* Forgets what is waiting, and frees its memory. It may be all zero. */
void fpi_segmenter_clear(fpi_segmenter *segmenter);

/* About 1 for the largest segment that this one could build. */
double fpi_segmenter_fullness(const fpi_segmenter *segmenter, const fpi_summary *summary);

/* Whether so many `prints` may stay out of segments, where `most` may. */
bool fpi_segmenter_suits_tail(const fpi_segmenter *segmenter, uint64_t prints, uint32_t most);

#endif
