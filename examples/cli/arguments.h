#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "commands.h"

/*
 * Fills the job, its context and its options from the words that follow the program's name. If
 * they ask for help, it only sets `wants_help`.
 */
bool parse_arguments(struct job *job, int count, char **words, bool *wants_help);

void print_overview(void);
void print_command_help(const struct command *command);

#endif
