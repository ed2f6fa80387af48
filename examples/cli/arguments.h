#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "job.h"

struct option_spec {
    char key; /* how commands list it; 0 after the last */
    const char *name, *value, *help;
};

extern const struct option_spec OPTIONS[];

/*
 * Fills the job, its context and its options from the words that follow the program's name. If
 * they ask for help, it only sets `wants_help`.
 */
bool parse_arguments(struct job *job, int count, char **words, bool *wants_help);

/* Reads the decimal number that `text` starts with. Returns what follows it, or NULL. */
const char *parse_digits(const char *text, uint64_t *value);

/* `commands` ends with one that has no name. */
void print_overview(const struct command *commands);
void print_command_help(const struct command *command);

#endif
