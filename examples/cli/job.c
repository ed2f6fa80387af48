#include "job.h"

#include "interrupt.h"
#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_LINE = FPI_MAX_LABEL + 2048 };

void set_failure(struct job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->error.message, sizeof job->error.message, format, arguments);
    va_end(arguments);
    job->error.status = FPI_ERROR_ARGUMENT;
}

void add_to_failure(struct job *job, const char *format, ...) {
    size_t used = strlen(job->error.message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->error.message + used, sizeof job->error.message - used, format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 3, 0))) static void put_line(FILE *stream, const char *topic,
                                                           const char *format, va_list arguments) {
    char line[LONGEST_LINE];
    vsnprintf(line, sizeof line, format, arguments);
    put_text(stream, FORMAT_TABLE, topic);
    fputs(": ", stream);
    put_text(stream, FORMAT_TABLE, line);
    putc('\n', stream);
}

void warn(struct job *job, const char *format, ...) {
    progress_hide(&job->progress);
    va_list arguments;
    va_start(arguments, format);
    put_line(stderr, "fpindex", format, arguments);
    va_end(arguments);
}

void announce(struct job *job, const char *path, const char *format, ...) {
    progress_hide(&job->progress);
    va_list arguments;
    va_start(arguments, format);
    put_line(stdout, path, format, arguments);
    va_end(arguments);
}

bool flush_output(struct job *job) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail(job, "cannot write to standard output: %s", strerror(errno));
}

bool may_go_on(struct job *job) {
    if (!interruption())
        return true;
    job->error = (fpi_error){.status = FPI_ERROR_CANCELLED, .message = "cancelled"};
    return false;
}

bool set_option(struct job *job, uint32_t key, uint64_t value) {
    return fpi_options_set(job->options, key, (int64_t)value, &job->error) == FPI_OK;
}
