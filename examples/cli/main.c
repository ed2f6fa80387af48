/* The fpindex command. It uses the library's public API alone. */
#include "arguments.h"
#include "interrupt.h"
#include "lists.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Otherwise a new index could take the place of a closed standard error, and receive warnings. */
static void reserve_standard_streams(void) {
    int file;
    do
        file = open("/dev/null", O_RDONLY);
    while (file >= 0 && file <= STDERR_FILENO);
    close(file);
}

static int report_failure(struct job *job) {
    fflush(stdout);
    bool stopped = job->error.status == FPI_ERROR_CANCELLED && interruption();
    bool late = stopped && interruption() == SIGALRM;
    if (job->error.status == FPI_ERROR_BACKEND && strstr(job->error.message, "no backend"))
        add_to_failure(job, "; --plugin loads others");
    warn(job, "%s%s", late ? "the deadline passed: " : "", job->error.message);
    if (late)
        return EXIT_DEADLINE;
    if (stopped)
        raise(interruption()); /* so that a script stops too */
    if (job->status == EXIT_USAGE)
        fprintf(stderr, "Try `fpindex %s%s--help`.\n", job->command ? job->command->name : "",
                job->command ? " " : "");
    return job->error.status == FPI_ERROR_BUSY ? EXIT_BUSY
           : job->status                       ? job->status
                                               : EXIT_FAILURE;
}

static bool load_calibration(struct job *job) {
    fpi_calibration *calibration;
    if (fpi_calibration_load(job->context, job->calibration_path, &calibration, &job->error))
        return false;
    fpi_options_set_calibration(job->options, calibration);
    fpi_calibration_release(calibration);
    return true;
}

static bool run_command(struct job *job, int count, char **words) {
    bool wants_help = false;
    if (!parse_arguments(job, count, words, &wants_help)) {
        job->status = job->status ? job->status : EXIT_USAGE;
        return false;
    }
    if (wants_help) {
        print_command_help(job->command);
        return true;
    }
    fpi_options_set_progress(job->options, progress_callback, &job->progress);
    fpi_options_set_cancellation(job->options, job->cancellation);
    catch_interrupts(job->cancellation, job->deadline);
    return (!job->files_from || read_path_list(job)) &&
           (!job->calibration_path || load_calibration(job)) && job->command->run(job);
}

static const struct command *find_command(const char *name) {
    for (const struct command *command = COMMANDS; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command;
    return NULL;
}

static bool dispatch(struct job *job, int count, char **words) {
    if (count < 1)
        return misuse(job, "a command is missing");
    job->command = find_command(words[0]);
    if (job->command)
        return run_command(job, count, words);
    if (strcmp(words[0], "--version") == 0) {
        printf("fpindex %s\n", fpi_version());
        return true;
    }
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 &&
        strcmp(words[0], "help") != 0)
        return misuse(job, "there is no command \"%s\"", words[0]);
    if (count > 1 && find_command(words[1]))
        print_command_help(find_command(words[1]));
    else
        print_overview();
    return true;
}

int main(int argc, char **argv) {
    reserve_standard_streams();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then reads like a full disk */
    struct job job = {0};
    bool done = dispatch(&job, argc - 1, argv + 1) && flush_output(&job);
    progress_hide(&job.progress);
    int status = done ? job.status : report_failure(&job);
    catch_interrupts(NULL, 0);
    free(job.inputs.items);
    free(job.shards.items);
    free(job.subjects.items);
    free(job.listed_paths);
    fpi_index_release(job.index);
    fpi_centroids_release(job.centroids);
    fpi_cancellation_release(job.cancellation);
    fpi_options_release(job.options);
    fpi_context_release(job.context);
    return status;
}
