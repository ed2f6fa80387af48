/* The table that says which ids are each query's true mates. */
#ifndef CLI_MATES_H
#define CLI_MATES_H

#include "job.h"

struct mate {
    uint64_t query, id;
};

/* Ordered by query. */
struct mates {
    struct mate *pairs; /* the caller frees them and the subjects, after a failure too */
    uint64_t *subjects; /* of each pair's enrolled print */
    size_t count;
};

/* Reads the job's mates file, and warns of ids that its index lacks. */
bool read_mates(struct job *job, struct mates *mates);

/* Fails if the table names a query beyond the input's `count`. */
bool check_queries_exist(struct job *job, const struct mates *mates, uint64_t count);

/* The place of the first pair of `query`, or of the next query that has any. */
size_t first_mate(const struct mates *mates, uint64_t query);

#endif
