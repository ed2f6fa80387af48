/* The prints of all the job's inputs, in order, a batch at a time. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "job.h"

struct batch {
    fpi_prints *prints;
    uint64_t first;   /* the number of its first print in the whole input */
    double fraction;  /* of the input that ends with this batch; negative if a pipe hides it */
    size_t next_size; /* the most prints in the next batch; a consumer may change it */
};

enum { LARGEST_BATCH = 1024 };

/* Long batches keep every thread busy; batches of about a second keep the results flowing. */
size_t next_batch_size(size_t size, double seconds);

typedef bool (*batch_consumer)(struct job *job, struct batch *batch, void *state);

bool has_inputs(const struct job *job);

/*
 * Prints come with what the options give them. A skipped one is reported, and leaves a gap. Fails
 * if the input holds no print. `stage` labels the progress, or is NULL to show none.
 */
bool read_inputs(struct job *job, const char *stage, size_t batch_size, batch_consumer consume,
                 void *state);

/* Reads all of `paths` into new `prints`, which the caller releases, after a failure too. */
bool gather_inputs(struct job *job, struct paths paths, fpi_prints **prints);

/* Moves the progress line to the end of the batch. */
void show_batch(struct job *job, const struct batch *batch, const char *stage);

/* The path that an operand stands for: "-" is standard input. */
const char *input_path(const char *operand);

/* Why print `place` is no use, or NULL. */
const char *print_problem(const fpi_prints *prints, size_t place);

/* Warns that print `place`, known as `noun` `number`, is unsearchable, unless it is a gap. */
void report_unsearchable(struct job *job, const fpi_prints *prints, size_t place, const char *noun,
                         uint64_t number, const char *reason);

#endif
