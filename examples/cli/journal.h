/*
 * The saved progress of `dedupe`: for each checked print its pairs, then a mark with a checksum of
 * the print. It only grows, so a run that is killed leaves at worst a torn end. A later run goes
 * on at the first print that is unmarked or has changed, since that one has yet to meet the rest.
 */
#ifndef CLI_JOURNAL_H
#define CLI_JOURNAL_H

#include "gallery.h"

#include <stdio.h>

struct journal {
    char *path; /* NULL if nothing can be saved */
    FILE *file;
    fpi_prints *prints;
    size_t checked; /* how many of the enrolled ids are done with */
};

/* Takes up what an earlier run left. journal_close() follows, after a failure too. */
bool journal_open(struct job *job, struct journal *journal, const struct enrolled *enrolled);

/* Saves the next `ids` as checked. */
bool journal_append(struct job *job, struct journal *journal, const uint64_t *ids, size_t count,
                    const fpi_duplicate *pairs, size_t pair_count);

typedef bool (*pair_consumer)(struct job *job, const fpi_duplicate *pair, void *state);

/* Hands over the pairs of all runs. */
bool journal_replay(struct job *job, struct journal *journal, pair_consumer consume, void *state);

/* A `finished` journal is deleted. */
void journal_close(struct journal *journal, bool finished);

#endif
