/* The prints of all the job's input files, in order, a batch at a time. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "job.h"

struct batch {
    fpi_prints *prints;
    uint64_t first;     /* the number of its first print in the whole input */
    double fraction;    /* of the input that ends with this batch; negative if a pipe hides it */
    size_t next_size;   /* the most prints in the next batch; a consumer may change it */
    const char **paths; /* where each print came from */
};

enum { LARGEST_BATCH = 1024 };

typedef bool (*batch_consumer)(struct job *job, struct batch *batch, void *state);

/* Fails if the input holds no print. `stage` labels the progress, or is NULL to show none. */
bool read_inputs(struct job *job, const char *stage, size_t batch_size, batch_consumer consume,
                 void *state);

/* Moves the progress line to the end of the batch. */
void show_batch(struct job *job, const struct batch *batch, const char *stage);

/* The path that an operand stands for: "-" is standard input. */
const char *input_path(const char *operand);

/* Says on standard error why print `place` of the batch, known as `noun` `number`, is no use. */
void report_unsearchable(struct job *job, const struct batch *batch, size_t place, const char *noun,
                         uint64_t number);

/* Sends the results so far on their way. */
bool flush_output(struct job *job);

#endif
