/* Keeps `build` and `train` from writing over what the user would miss. */
#include "inputs.h"

#include <sys/stat.h>

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

/* As when the first operand is forgotten, and `*.iso` supplies one. */
static bool holds_templates(const struct job *job) {
    fpi_reader *reader = NULL;
    fpi_prints *prints = NULL;
    bool templates = fpi_prints_create(job->context, &prints, NULL) == FPI_OK &&
                     fpi_reader_open(job->context, job->target, NULL, &reader, NULL) == FPI_OK &&
                     fpi_reader_read(reader, prints, 1, NULL) == FPI_OK;
    fpi_reader_release(reader);
    fpi_prints_release(prints);
    return templates;
}

bool check_target(struct job *job) {
    struct stat target;
    if (stat(job->target, &target) != 0)
        return true;
    bool is_input = is_same_file(&target, job->centroids_path);
    for (size_t i = 0; i < job->input_count; i++)
        is_input |= is_same_file(&target, input_path(job->inputs[i]));
    if (is_input)
        return fail(job, "%s is also an input, and will not be replaced", job->target);
    if (!S_ISREG(target.st_mode))
        return fail(job, "%s is not a regular file, and will not be replaced", job->target);
    if (holds_templates(job))
        return fail(job, "%s holds templates, and will not be replaced; %s comes first",
                    job->target, job->command->target);
    return job->force || fail(job, "%s exists; --force replaces it", job->target);
}
