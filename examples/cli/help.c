/* The help, from which man_page.py makes the man page. */
#include "arguments.h"
#include "options.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 80, HELP_COLUMN = 24, SUMMARY_COLUMN = 13 };

static const char ENDING[] =
    "\nExit status:\n"
    "  0  Success, also when a search finds nobody.\n"
    "  1  Failure. Results that were already written are incomplete.\n"
    "  2  A mistake on the command line.\n"
    "  3  Some queries could not be searched. All the others were answered.\n"
    "  4  The deadline passed.\n"
    "  5  `fpindex add --check-duplicates` found some, and committed nothing.\n"
    "  6  Another writer holds the index.\n"
    "\nEnvironment:\n"
    "  FPINDEX_SIMD  The highest SIMD level to use: portable, neon, avx2 or avx512.\n"
    "\n`fpindex COMMAND --help` describes a command. `fpindex --version` gives the\n"
    "release.";

/* Ends a line that has reached `column`, with `text` wrapped from `indent` on. */
static void print_wrapped(int column, int indent, const char *text) {
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word > text && column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column < indent ? indent - column : column > 0;
        column += printf("%*s%.*s", gap, "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_paragraph(const char *text) {
    putchar('\n');
    print_wrapped(0, 0, text);
}

void print_overview(void) {
    puts("Usage: fpindex COMMAND [OPERAND...] [OPTION...]");
    print_paragraph("Finds a fingerprint among millions, from minutiae alone.");
    print_paragraph("An INPUT or QUERY is a file of templates (ISO 19794-2, ANSI 378, "
                    "ANSI/NIST-ITL, NBIS .xyt or .min, CSV or TSV), a folder of them, or - for "
                    "standard input. Formats may be mixed. Prints are numbered from 0, in order.");
    puts("\nCommands:");
    for (const struct command *command = COMMANDS; command->name; command++)
        print_wrapped(printf("  %s", command->name), SUMMARY_COLUMN, command->summary);
    puts(ENDING);
}

static void print_usage(const struct command *command) {
    printf("Usage: fpindex %s", command->name);
    if (command->target)
        printf(" %s", command->target);
    if (command->inputs)
        printf(" %s", command->inputs);
    for (const struct option_spec *spec = OPTIONS; spec->help; spec++)
        if (spec->commands & command->bit && spec->traits & REQUIRED)
            printf(" --%s %s", spec->name, spec->value);
    puts(" [OPTION...]");
}

static void print_option(const struct option_spec *spec) {
    char help[512];
    snprintf(help, sizeof help, "%s%s", spec->help,
             spec->traits & REPEATS ? "; may be repeated" : "");
    print_wrapped(printf("  --%s %s", spec->name, spec->value ? spec->value : ""), HELP_COLUMN,
                  help);
}

void print_command_help(const struct command *command) {
    print_usage(command);
    print_paragraph(command->summary);
    if (command->details)
        print_paragraph(command->details);
    const char *heading = NULL;
    for (const struct option_spec *spec = OPTIONS; spec->help; spec++) {
        if (!spec->name)
            heading = spec->help;
        if (!(spec->commands & command->bit))
            continue;
        if (heading)
            printf("\n%s:\n", heading);
        heading = NULL;
        print_option(spec);
    }
}
