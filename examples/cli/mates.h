/* The table that says which ids are each query's true mates. */
#ifndef CLI_MATES_H
#define CLI_MATES_H

#include "job.h"

struct mate {
    uint64_t query, id;
    size_t line;
};

/* Ordered by query, then id. */
struct mates {
    struct mate *pairs; /* the caller frees them, after a failure too */
    size_t count;
};

/* Reads the job's mates file, which must list at least one pair. */
bool read_mates(struct job *job, struct mates *mates);

bool is_mate(const struct mates *mates, uint64_t query, uint64_t id);

#endif
