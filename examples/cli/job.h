/* One run of the command: what was asked for, and the handles that main() releases. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "numbers.h"
#include "output.h"
#include "progress.h"

#include <fpindex.h>

enum { EXIT_USAGE = 2, EXIT_UNSEARCHED, EXIT_DEADLINE, EXIT_DUPLICATES, EXIT_BUSY };

/* What every print of the input is given. */
struct attribute {
    bool given;
    uint64_t value;
};

struct paths {
    const char **items;
    size_t count;
};

struct job {
    const struct command *command;
    const char *target; /* the first operand, unless all are inputs */
    struct paths inputs, shards;
    const char *output, *manifest, *files_from, *ids_path, *mates_path, *state_path;
    const char *centroids_path, *like_path, *calibration_path;
    const char *label, *file_format;
    struct attribute attributes[FPI_ATTRIBUTE_ID + 1], sequence; /* the id is the first print's */
    struct numbers subjects;                                     /* to be removed */
    uint64_t memory, top, deadline;                              /* 0 unless given */
    double threshold;
    bool force, replace, check_duplicates, mark_latent;
    bool by_subject, one_subject, trust_fingers, shortlist, explain, statistics;
    output_format format;
    uint64_t options_checksum; /* of those that decide what a search finds */

    fpi_context *context;
    fpi_options *options;
    fpi_cancellation *cancellation;
    fpi_centroids *centroids;
    fpi_index *index;
    char *listed_paths; /* the text that --files-from adds to the inputs */
    struct progress progress;
    uint64_t unsearchable, skipped; /* prints met so far */
    int status;                     /* the exit status, if it says more than success or failure */
    fpi_error error;
};

/* Steps return false on failure, and leave the cause in the job's `error`. */
PRINTF_LIKE(2) void set_failure(struct job *job, const char *format, ...);
#define fail(...) (set_failure(__VA_ARGS__), false)
#define misuse(job, ...) ((job)->status = EXIT_USAGE, fail(job, __VA_ARGS__))

/* Keeps the failure's cause, and appends to its message. */
PRINTF_LIKE(2) void add_to_failure(struct job *job, const char *format, ...);

/* One line on standard error. */
PRINTF_LIKE(2) void warn(struct job *job, const char *format, ...);

/* One line on standard output, about the file at `path`. */
PRINTF_LIKE(3) void announce(struct job *job, const char *path, const char *format, ...);

/* Sends the results so far on their way. */
bool flush_output(struct job *job);

/* Fails after Ctrl-C or the deadline. */
bool may_go_on(struct job *job);

bool set_option(struct job *job, uint32_t key, uint64_t value);

#endif
