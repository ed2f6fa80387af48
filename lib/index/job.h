/* What every call that writes an index has: its options, its memory, its file and its segments. */
#ifndef FPI_INDEX_JOB_H
#define FPI_INDEX_JOB_H

#include "index/segment.h"

typedef enum fpi_write_mode {
    FPI_CREATING,
    FPI_APPENDING,
    FPI_REWRITING,
    FPI_IN_MEMORY
} fpi_write_mode;

typedef struct fpi_job {
    fpi_context *context;
    fpi_write_mode mode;
    fpi_options options;
    fpi_hosting hosting;
    fpi_output *output;
    fpi_snapshot *base; /* the commit that it appends to or rewrites */
    fpi_centroids *centroids;
    fpi_state state;
    fpi_segmenter segmenter;
} fpi_job;

/* It must not move afterwards, and must be ended. */
void fpi_job_start(fpi_job *job, fpi_context *context, fpi_write_mode mode,
                   const fpi_options *options);

/* Gets the output and any base, waiting for the lock as long as the options allow. */
fpi_status fpi_job_open(fpi_job *job, const char *path, fpi_error *error);

/* Turns a rewrite that has failed into an append that nothing stops, if it has the lock. */
fpi_status fpi_job_fall_back(fpi_job *job, const char *path, fpi_error *error);

/* Sets the centroids and the state's account of them, from the job's settings and `sample`. */
fpi_status fpi_job_train(fpi_job *job, const fpi_backend *backend, const fpi_entry *sample,
                         uint32_t count, fpi_error *error);

/* Writes what precedes the runs of a new index, and starts the segmenter. */
fpi_status fpi_job_begin_file(fpi_job *job, fpi_error *error);

/* Writes the state, and commits. */
fpi_status fpi_job_commit(fpi_job *job, fpi_error *error);

/* Discards what was not committed, and unlocks. It may be called again. */
void fpi_job_close(fpi_job *job);
void fpi_job_end(fpi_job *job);

#endif
