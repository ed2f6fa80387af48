#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "job.h"

/* Options name their commands as sets of these. */
enum {
    BUILD = 1 << 0,
    ADD = 1 << 1,
    REMOVE = 1 << 2,
    COMPACT = 1 << 3,
    BACKUP = 1 << 4,
    MERGE = 1 << 5,
    TRAIN = 1 << 6,
    SEARCH = 1 << 7,
    COMPARE = 1 << 8,
    DEDUPE = 1 << 9,
    EVAL = 1 << 10,
    CALIBRATE = 1 << 11,
    INFO = 1 << 12,
    LIST = 1 << 13,
    EXPORT = 1 << 14,
    VERIFY = 1 << 15,
    WARM = 1 << 16,
    DUMP = 1 << 17,
    CONVERT = 1 << 18,
    EVERY_COMMAND = (1 << 19) - 1,

    READERS = BUILD | ADD | TRAIN | SEARCH | COMPARE | EVAL | CALIBRATE | DUMP | CONVERT,
    INDEX_USERS = EVERY_COMMAND & ~(COMPARE | DUMP | CONVERT),
};

struct command {
    unsigned bit;
    const char *name;
    const char *target; /* what the help calls the first operand; NULL if all are inputs */
    const char *inputs; /* NULL, "ONE", "SOME..." or "[ANY...]" */
    bool (*run)(struct job *job);
    const char *summary, *details;
};

/* It ends with one that has no name. */
extern const struct command COMMANDS[];

bool run_build(struct job *job);
bool run_add(struct job *job);
bool run_remove(struct job *job);
bool run_compact(struct job *job);
bool run_backup(struct job *job);
bool run_merge(struct job *job);
bool run_train(struct job *job);
bool run_search(struct job *job);
bool run_compare(struct job *job);
bool run_dedupe(struct job *job);
bool run_eval(struct job *job);
bool run_calibrate(struct job *job);
bool run_info(struct job *job);
bool run_list(struct job *job);
bool run_export(struct job *job);
bool run_verify(struct job *job);
bool run_warm(struct job *job);
bool run_dump(struct job *job);
bool run_convert(struct job *job);

#endif
