/* The fpindex command. It uses the library's public API alone. */
#include "arguments.h"
#include "inputs.h"
#include "interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command COMMANDS[] = {
    {"build", "INDEX", "INPUT", "bpscimFth", "Enrols prints in a new index.", run_build},
    {"train", "CENTROIDS", "INPUT", "bpsmFth",
     "Learns centroids that several indexes can share, from a sample of the prints.", run_train},
    {"search", "INDEX", "QUERY", "klretfh", "Lists each query's candidates, best first.",
     run_search},
    {"eval", "INDEX", "QUERY", "MKlretfh",
     "Measures hit rate by rank, error against penetration, and search time.", run_eval},
    {"info", "INDEX", NULL, "fh", "Describes an index.", run_info},
    {"verify", "INDEX", NULL, "th", "Checks every byte of an index.", run_verify},
    {"dump", NULL, "INPUT", "fh", "Lists minutiae in pixels at 500 dpi and degrees.", run_dump},
    {0},
};

void set_failure(struct job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->error.message, sizeof job->error.message, format, arguments);
    va_end(arguments);
}

/* Otherwise a new index could take the place of a closed standard error, and receive warnings. */
static void reserve_standard_streams(void) {
    int file;
    do
        file = open("/dev/null", O_RDONLY);
    while (file >= 0 && file <= STDERR_FILENO);
    close(file);
}

static int report_failure(const struct job *job) {
    fprintf(stderr, "fpindex: %s\n", job->error.message);
    return EXIT_FAILURE;
}

static int report_misuse(struct job *job) {
    report_failure(job);
    fprintf(stderr, "Try `fpindex %s%s--help`.\n", job->command ? job->command->name : "",
            job->command ? " " : "");
    return EXIT_USAGE;
}

static int run_command(struct job *job, int count, char **words) {
    bool wants_help = false;
    if (!parse_arguments(job, count, words, &wants_help))
        return report_misuse(job);
    if (wants_help) {
        print_command_help(job->command);
        return EXIT_SUCCESS;
    }
    bool done = job->command->run(job);
    progress_hide(&job->progress);
    obey_interrupt();
    if (!done)
        return report_failure(job);
    return job->command->run == run_search && job->unsearchable ? EXIT_UNSEARCHABLE : EXIT_SUCCESS;
}

static int dispatch(struct job *job, int count, char **words) {
    if (count < 1) {
        set_failure(job, "a command is missing");
        return report_misuse(job);
    }
    for (const struct command *command = COMMANDS; command->name; command++)
        if (strcmp(words[0], command->name) == 0) {
            job->command = command;
            return run_command(job, count, words);
        }
    if (strcmp(words[0], "--version") == 0) {
        printf("fpindex %s\n", fpi_version());
    } else if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0) {
        print_overview(COMMANDS);
    } else {
        set_failure(job, "there is no command \"%s\"", words[0]);
        return report_misuse(job);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    reserve_standard_streams();
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then reads like a full disk */
    struct job job = {0};
    int status = dispatch(&job, argc - 1, argv + 1);
    if (status != EXIT_FAILURE && !flush_output(&job))
        status = report_failure(&job);
    fpi_index_release(job.index);
    fpi_centroids_release(job.centroids);
    fpi_options_release(job.options);
    fpi_context_release(job.context);
    return status;
}
