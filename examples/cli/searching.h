/* Searching for every query or subject of the input, for `search` and `eval`. */
#ifndef CLI_SEARCHING_H
#define CLI_SEARCHING_H

#include "job.h"

struct answer {
    const uint64_t *queries; /* the numbers of its prints in the input; it goes by the first */
    size_t query_count;
    const char *label;
    const fpi_results *results; /* NULL if the search could not run */
    const char *reason;         /* why not */
};

struct searching {
    uint64_t top;
    /* Gets each search's answer, in order. */
    bool (*take)(struct job *job, const struct answer *answer, void *state);
    void *state;

    uint64_t prints;               /* of the input, so far */
    uint64_t searches, unsearched; /* taken so far */
    uint64_t in_vain;              /* those for which no print was eligible */
    double seconds;                /* spent in the library's searches */
};

enum { STAGE_COUNT = 4 };

/* What --statistics counts. */
extern const struct stage {
    const char *name;
    uint32_t key;
} STAGES[STAGE_COUNT];

bool ranks_subjects(const struct job *job);

/* Refuses options that do not go together, then opens the gallery. */
bool prepare_search(struct job *job);

/* A search that cannot run is reported, and taken like the others. */
bool search_inputs(struct job *job, struct searching *searching);

#endif
