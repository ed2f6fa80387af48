#include "arguments.h"

#include <stdio.h>
#include <string.h>

static void print_operands(const struct command *command) {
    if (command->target)
        printf(" %s", command->target);
    if (command->inputs)
        printf(" %s...", command->inputs);
    if (strchr(command->options, 'M'))
        printf(" --mates FILE");
}

void print_overview(const struct command *commands) {
    puts("Finds a fingerprint among millions, from minutiae alone.\n\nUsage:");
    for (const struct command *command = commands; command->name; command++) {
        printf("  fpindex %-6s", command->name);
        print_operands(command);
        printf("\n      %s\n", command->summary);
    }
    puts("\n`fpindex COMMAND --help` lists a command's options. `fpindex --version` gives the "
         "release.");
}

void print_command_help(const struct command *command) {
    printf("Usage: fpindex %s", command->name);
    print_operands(command);
    printf(" [OPTION...]\n%s\n", command->summary);
    if (command->inputs)
        printf("\nEach %s holds ISO 19794-2:2005 records; - is standard input. Their finger\n"
               "views are numbered from 0, in order.\n",
               command->inputs);
    puts("\nOptions:");
    for (const struct option_spec *spec = OPTIONS; spec->key; spec++)
        if (strchr(command->options, spec->key))
            printf("  --%s %-*s %s\n", spec->name, 16 - (int)strlen(spec->name),
                   spec->value ? spec->value : "", spec->help);
}
