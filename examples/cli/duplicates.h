/* Pairs of prints that show the same finger. */
#ifndef CLI_DUPLICATES_H
#define CLI_DUPLICATES_H

#include "job.h"

/* If any of `prints` repeats one of the job's index or another of them, lists the pairs and fails.
 */
bool refuse_duplicates(struct job *job, const fpi_prints *prints, const uint64_t *ids);

#endif
