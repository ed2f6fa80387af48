/* The options of all commands. The parser, the help and so the man page come from this table. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "commands.h"

struct option_spec;

/* An option as it was typed. */
struct argument {
    struct job *job;
    const struct option_spec *spec;
    const char *text;
};

enum {
    REQUIRED = 1,
    REPEATS = 2,
    SHAPES_RESULTS = 4, /* a run of `dedupe` goes on only under the same value */
};

struct option_spec {
    const char *name, *value; /* a heading has no name, and a switch no value */
    unsigned commands, traits;
    bool (*apply)(const struct argument *argument); /* NULL if the parser itself looks for it */
    size_t place; /* for `apply`: a key of the library's, or an offset in the job */
    const char *help;
};

/* It ends with one that has no help. */
extern const struct option_spec OPTIONS[];

enum { MOST_OPTIONS = 96 };

#endif
