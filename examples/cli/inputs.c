#include "inputs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct walk {
    struct job *job;
    const char *stage;
    batch_consumer consume;
    void *state;
    uint64_t total_bytes; /* 0 if unknown */
    uint64_t finished_bytes;
    struct batch batch;
};

const char *input_path(const char *operand) {
    return strcmp(operand, "-") == 0 ? "/dev/stdin" : operand;
}

/* Also finds a mistyped last path before hours are spent on the first. */
static bool measure_inputs(struct job *job, uint64_t *total_bytes) {
    bool known = true;
    uint64_t sum = 0;
    for (size_t i = 0; i < job->input_count; i++) {
        struct stat status;
        if (stat(input_path(job->inputs[i]), &status) != 0)
            return fail(job, "%s: cannot open: %s", job->inputs[i], strerror(errno));
        if (S_ISDIR(status.st_mode))
            return fail(job, "%s is a directory; name the template files in it", job->inputs[i]);
        known &= S_ISREG(status.st_mode);
        sum += (uint64_t)status.st_size;
    }
    *total_bytes = known ? sum : 0;
    return true;
}

void show_batch(struct job *job, const struct batch *batch, const char *stage) {
    if (stage && batch->fraction >= 0)
        progress_show(&job->progress, stage, batch->fraction);
    else if (stage)
        progress_count(&job->progress, stage, batch->first);
}

static bool hand_over(struct walk *walk, uint64_t bytes) {
    struct batch *batch = &walk->batch;
    batch->fraction = walk->total_bytes ? (double)bytes / (double)walk->total_bytes : -1;
    if (!walk->consume(walk->job, batch, walk->state))
        return false;
    batch->first += fpi_prints_count(batch->prints);
    fpi_prints_clear(batch->prints);
    show_batch(walk->job, &walk->batch, walk->stage);
    return true;
}

/* A batch may span files, since many galleries keep one print in each. */
static bool drain(struct walk *walk, fpi_reader *reader, const char *path) {
    struct batch *batch = &walk->batch;
    for (;;) {
        size_t before = fpi_prints_count(batch->prints);
        if (fpi_reader_read(reader, batch->prints, batch->next_size - before, &walk->job->error))
            return false;
        for (size_t i = before; i < fpi_prints_count(batch->prints); i++)
            batch->paths[i] = path;
        if (fpi_prints_count(batch->prints) < batch->next_size)
            return true;
        if (!hand_over(walk, walk->finished_bytes + fpi_reader_offset(reader)))
            return false;
    }
}

static bool read_file(struct walk *walk, const char *path) {
    fpi_reader *reader;
    if (fpi_reader_open(walk->job->context, path, NULL, &reader, &walk->job->error))
        return false;
    bool done = drain(walk, reader, path);
    walk->finished_bytes += fpi_reader_offset(reader);
    fpi_reader_release(reader);
    return done;
}

static bool read_files(struct walk *walk) {
    struct job *job = walk->job;
    show_batch(walk->job, &walk->batch, walk->stage);
    for (size_t i = 0; i < job->input_count; i++)
        if (!read_file(walk, input_path(job->inputs[i])))
            return false;
    if (fpi_prints_count(walk->batch.prints))
        return hand_over(walk, walk->finished_bytes);
    return walk->batch.first > 0 || fail(job, "no record of the input holds a finger view");
}

bool read_inputs(struct job *job, const char *stage, size_t batch_size, batch_consumer consume,
                 void *state) {
    const char *paths[LARGEST_BATCH];
    struct walk walk = {job, stage, consume, state,
                        .batch = {.next_size = batch_size, .paths = paths}};
    bool done = measure_inputs(job, &walk.total_bytes) &&
                fpi_prints_create(job->context, &walk.batch.prints, &job->error) == FPI_OK &&
                read_files(&walk);
    fpi_prints_release(walk.batch.prints);
    return done;
}

void report_unsearchable(struct job *job, const struct batch *batch, size_t place, const char *noun,
                         uint64_t number) {
    const char *defect = fpi_prints_defect(batch->prints, place);
    job->unsearchable++;
    progress_hide(&job->progress);
    fprintf(stderr, "fpindex: %s: %s %" PRIu64 " is unsearchable: %s\n", batch->paths[place], noun,
            number, defect ? defect : "the backend can use too few of its minutiae");
}

bool flush_output(struct job *job) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail(job, "cannot write to standard output: %s", strerror(errno));
}
