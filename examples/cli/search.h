/* Searching for every query of the input, for `search` and `eval`. */
#ifndef CLI_SEARCH_H
#define CLI_SEARCH_H

#include "job.h"

struct searching {
    uint64_t top;
    /* Gets each query's results, in order. */
    void (*take)(void *state, uint64_t query, const fpi_results *results);
    void *state;

    uint64_t queries; /* taken so far */
    double seconds;   /* spent in the library's searches */
};

/* Searches the job's open index. Unsearchable queries are reported, and taken like the others. */
bool search_inputs(struct job *job, struct searching *searching);

#endif
