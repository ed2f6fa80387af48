/* A new file from the prints of a snapshot: for compaction, backup and merging. */
#ifndef FPI_INDEX_REWRITE_H
#define FPI_INDEX_REWRITE_H

#include "index/job.h"

typedef struct fpi_rewrite_plan {
    bool retrains;
    bool only_frees; /* rebuilds as little as it can, and leaves a tail as it is */
} fpi_rewrite_plan;

/* Writes the job's base, less its removed prints, to the job's output, and commits. */
fpi_status fpi_rewrite(fpi_job *job, fpi_rewrite_plan plan, fpi_error *error);

#endif
