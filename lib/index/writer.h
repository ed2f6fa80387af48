/* The inside of a transaction. */
#ifndef FPI_INDEX_WRITER_H
#define FPI_INDEX_WRITER_H

#include "index/id_set.h"
#include "index/job.h"
#include "store/file.h"

/* What the transaction does to a run. */
typedef struct fpi_change {
    uint64_t *removed_bits; /* NULL until it removes a print */
    fpi_tally removed;
    bool merged;
} fpi_change;

struct fpi_writer {
    fpi_job job;                /* its output is NULL once the transaction has ended */
    const fpi_backend *backend; /* while the sample is gathered; there are no centroids till then */
    uint32_t prints, slots;     /* the second includes removed ones */
    uint64_t last_subject;

    /* These grow with the transaction, so they make segments smaller but never break the budget. */
    fpi_hosting unbudgeted;
    fpi_batch sample;
    fpi_id_set added;
    fpi_buffer record, numbers;

    /* The runs of the base and then those written since, in the file's order, and their changes. */
    fpi_snapshot *view;
    uint32_t written_in_view;
    fpi_buffer changes;

    char absolute_path[PATH_MAX];
    char path[];
};

/* Brings the view up to date. */
fpi_status fpi_writer_look(fpi_writer *writer, fpi_error *error);

/* Removes the prints with this id or subject, wherever they are. There may be none. */
fpi_status fpi_writer_erase(fpi_writer *writer, fpi_key_kind kind, uint64_t key, fpi_error *error);

/* Trains on the sample, and passes it on to the segmenter. */
fpi_status fpi_writer_learn(fpi_writer *writer, fpi_error *error);

/* Writes the waiting prints, merged with small runs, and the removals. */
fpi_status fpi_writer_settle(fpi_writer *writer, fpi_error *error);

/* A public call that changes the transaction begins and ends with these. A failure ends it. */
fpi_status fpi_writer_enter(fpi_writer *writer, fpi_error *error);
fpi_status fpi_writer_leave(fpi_writer *writer, fpi_status status, fpi_error *error);

#endif
