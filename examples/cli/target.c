#include "target.h"

#include "commands.h"
#include "inputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const KIND_NAMES[] = {[FILE_INDEX] = "an index",
                                         [FILE_CENTROIDS] = "centroids",
                                         [FILE_CALIBRATION] = "a calibration"};

static bool is_among(const char *path, const char *const *paths, size_t count) {
    struct stat file, other;
    if (stat(path, &file) != 0)
        return false;
    for (size_t i = 0; i < count; i++)
        if (paths[i] && stat(input_path(paths[i]), &other) == 0 && other.st_dev == file.st_dev &&
            other.st_ino == file.st_ino)
            return true;
    return false;
}

/* Operands are known by their address: the one that names the file to write is no input. */
static bool is_input(const struct job *job, const char *path) {
    const char *const named[] = {job->target == path ? NULL : job->target,
                                 job->manifest,
                                 job->files_from,
                                 job->ids_path,
                                 job->mates_path,
                                 job->centroids_path,
                                 job->like_path};
    return is_among(path, named, sizeof named / sizeof *named) ||
           is_among(path, job->shards.items, job->shards.count) ||
           (job->command->bit != BACKUP && is_among(path, job->inputs.items, job->inputs.count));
}

static bool is_in_input_folder(const struct job *job, const char *path) {
    char *folder = realpath(path, NULL);
    bool found = false;
    for (char *slash; folder && !found && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        found = is_among(folder, job->inputs.items, job->inputs.count);
    }
    free(folder);
    return found;
}

/* A file that is damaged, or from a later release, is still of its kind. */
static bool is_kind(fpi_status status) {
    return status == FPI_OK || status == FPI_ERROR_DAMAGED || status == FPI_ERROR_VERSION ||
           status == FPI_ERROR_BACKEND;
}

static file_kind kind_of(fpi_context *context, const char *path) {
    fpi_index *index = NULL;
    fpi_centroids *centroids = NULL;
    fpi_calibration *calibration = NULL;
    file_kind kind = FILE_OTHER;
    if (is_kind(fpi_index_open(context, path, &index, NULL)))
        kind = FILE_INDEX;
    else if (is_kind(fpi_centroids_load(context, path, &centroids, NULL)))
        kind = FILE_CENTROIDS;
    else if (is_kind(fpi_calibration_load(context, path, &calibration, NULL)))
        kind = FILE_CALIBRATION;
    fpi_index_release(index);
    fpi_centroids_release(centroids);
    fpi_calibration_release(calibration);
    return kind;
}

bool check_target(struct job *job, const char *path, file_kind kind) {
    struct stat target;
    if (strcmp(path, "-") == 0)
        return misuse(job, "%s cannot go to standard output; name a file", KIND_NAMES[kind]);
    if (!set_option(job, FPI_OPTION_REPLACE_FILE, job->force))
        return false;
    if (stat(path, &target) != 0)
        return true;
    /* As when the first operand is forgotten, and `*.iso` supplies one. */
    const char *order = path == job->target ? "; the file to write comes first" : "";
    if (is_input(job, path) || (kind == FILE_OTHER && is_in_input_folder(job, path)))
        return fail(job, "%s is also an input, and will not be replaced", path);
    if (!S_ISREG(target.st_mode))
        return fail(job, "%s is not a regular file, and will not be replaced%s", path, order);
    file_kind found = target.st_size ? kind_of(job->context, path) : kind;
    if (found != kind)
        return fail(job, "%s %s %s, and will not be replaced%s", path,
                    found == FILE_OTHER ? "does not hold" : "holds",
                    KIND_NAMES[found == FILE_OTHER ? kind : found], order);
    if (kind == FILE_OTHER && job->manifest && job->inputs.count == 0)
        return fail(job, "%s exists, and the manifest may name it; remove it first", path);
    return job->force || fail(job, "%s exists%s; --force replaces it", path,
                              job->command->bit == MERGE   ? " (OUT comes first)"
                              : job->command->bit == BUILD ? " (`fpindex add` enrols more prints)"
                                                           : "");
}
