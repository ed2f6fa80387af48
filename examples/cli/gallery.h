/* The index that a command reads, and its prints. */
#ifndef CLI_GALLERY_H
#define CLI_GALLERY_H

#include "job.h"

/* Opens the indexes as the job's `index`, with its `centroids`. */
bool open_indexes(struct job *job, const char *first, struct paths others);

/* Opens the target and its shards, and completes the filters. */
bool open_gallery(struct job *job);

/* The ids that pass the filters, rising. Prints enrolled from now on stay out of sight. */
struct enrolled {
    fpi_array *array; /* the caller releases it */
    const uint64_t *ids;
    size_t count;
};

bool list_enrolled(struct job *job, struct enrolled *enrolled);

/* Fills `prints` with those of the `ids` that are enrolled, in their order. */
bool read_enrolled(struct job *job, const uint64_t *ids, size_t count, fpi_prints *prints);

typedef bool (*prints_consumer)(struct job *job, const fpi_prints *prints, void *state);

/* Hands over the prints that pass the filters, by rising id, a batch at a time. */
bool walk_gallery(struct job *job, const char *stage, prints_consumer consume, void *state);

#endif
