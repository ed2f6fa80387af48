/* One run of the command: what was asked for, and the handles that main() releases. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "output.h"
#include "progress.h"

#include <fpindex.h>

enum { EXIT_USAGE = 2, EXIT_UNSEARCHABLE = 3 };

struct job;

struct command {
    const char *name;
    const char *target, *inputs; /* what the help calls the operands; NULL if there is none */
    const char *options;         /* the keys of the options that it takes */
    const char *summary;
    bool (*run)(struct job *job);
};

struct job {
    const struct command *command;
    const char *target; /* the index or the centroids */
    char **inputs;
    size_t input_count;
    const char *centroids_path, *mates_path;
    uint64_t first_id, memory, top; /* the last two are 0 unless given */
    bool force;
    output_format format;

    fpi_context *context;
    fpi_options *options;
    fpi_centroids *centroids;
    fpi_index *index;
    struct progress progress;
    uint64_t unsearchable; /* prints or queries met so far */
    fpi_error error;
};

/* Steps return false on failure, and leave the cause in the job's `error`. */
PRINTF_LIKE(2) void set_failure(struct job *job, const char *format, ...);
#define fail(...) (set_failure(__VA_ARGS__), false)

bool run_build(struct job *job);
bool run_train(struct job *job);
bool run_search(struct job *job);
bool run_eval(struct job *job);
bool run_info(struct job *job);
bool run_verify(struct job *job);
bool run_dump(struct job *job);

/* Opens the target as the job's `index`, with its `centroids`. */
bool open_index(struct job *job);

/* Refuses, before any long work, a target that may not be written. */
bool check_target(struct job *job);

#endif
