#include "formats/listing.h"

#include "core/error.h"
#include "formats/names.h"
#include "formats/stream.h"
#include "formats/text/map.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DEPTH = 100 };

/* A descent into one folder that the caller named. */
typedef struct walk {
    fpi_listing *listing;
    const fpi_host *host;
    fpi_map seen; /* folders, so that links lead into none twice */
    size_t label;
    char path[PATH_MAX];
} walk;

static fpi_status add_input(fpi_listing *listing, const fpi_host *host, const char *path,
                            fpi_input input, fpi_error *error) {
    input.path = listing->text.size;
    listing->size += input.size;
    FPI_TRY(fpi_buffer_append(host, &listing->text, path, strlen(path) + 1, error));
    return fpi_buffer_append(host, &listing->inputs, &input, sizeof input, error);
}

static fpi_status remember(walk *w, const struct stat *facts, bool *is_new, fpi_error *error) {
    fpi_map_key folder = {facts->st_dev, facts->st_ino};
    *is_new = !fpi_map_get(&w->seen, folder);
    return *is_new ? fpi_map_add(w->host, &w->seen, folder, 1, error) : FPI_OK;
}

/* Cuts the path to `length`, and puts `name` below that. */
static fpi_status step_to(walk *w, size_t length, const char *name, fpi_error *error) {
    size_t size = strlen(name) + 1;
    w->path[length] = '\0';
    if (length + 1 + size > sizeof w->path)
        return fpi_fail_system(error, ENAMETOOLONG, "%.400s: cannot open", w->path);
    if (length && w->path[length - 1] != '/')
        w->path[length++] = '/';
    memcpy(w->path + length, name, size);
    return FPI_OK;
}

static void sort_names(const char **names, const char **scratch, size_t count) {
    if (count < 2)
        return;
    size_t half = count / 2;
    sort_names(names, scratch, half);
    sort_names(names + half, scratch, count - half);
    memcpy(scratch, names, half * sizeof *names);
    for (size_t left = 0, right = half, at = 0; left < half; at++)
        names[at] = right < count && fpi_name_precedes(names[right], scratch[left])
                        ? names[right++]
                        : scratch[left++];
}

static fpi_status read_names(walk *w, fpi_buffer *text, size_t *count, fpi_error *error) {
    DIR *folder = opendir(w->path);
    if (!folder)
        return fpi_fail_system(error, errno, "%s: cannot open", w->path);
    fpi_status status = FPI_OK;
    for (const struct dirent *entry; status == FPI_OK;) {
        errno = 0;
        entry = readdir(folder);
        if (!entry) {
            status = errno ? fpi_fail_system(error, errno, "%s: cannot read", w->path) : FPI_OK;
            break;
        }
        if (fpi_name_is_litter(entry->d_name))
            continue;
        status = fpi_buffer_append(w->host, text, entry->d_name, strlen(entry->d_name) + 1, error);
        ++*count;
    }
    closedir(folder);
    return status;
}

static fpi_status add_folder(walk *w, int depth, fpi_error *error);

/* Pipes, sockets and devices in a folder are left alone. */
static fpi_status add_entry(walk *w, int depth, fpi_error *error) {
    FPI_TRY(w->host->check_stop(w->host, error));
    struct stat facts;
    if (stat(w->path, &facts) != 0)
        return errno == ELOOP ? FPI_OK : fpi_fail_system(error, errno, "%s: cannot open", w->path);
    if (S_ISREG(facts.st_mode))
        return add_input(
            w->listing, w->host, w->path,
            (fpi_input){.label = w->label, .size = (uint64_t)facts.st_size, .found = true}, error);
    bool is_new = false;
    if (S_ISDIR(facts.st_mode))
        FPI_TRY(remember(w, &facts, &is_new, error));
    return is_new ? add_folder(w, depth + 1, error) : FPI_OK;
}

static fpi_status add_in_order(walk *w, const char *text, size_t count, int depth,
                               fpi_error *error) {
    const char **names = w->host->allocate(w->host, (count + count / 2) * sizeof *names, error);
    if (!names)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        names[i] = text;
    sort_names(names, names + count, count);
    size_t length = strlen(w->path);
    fpi_status status = FPI_OK;
    for (size_t i = 0; i < count && status == FPI_OK; i++) {
        status = step_to(w, length, names[i], error);
        if (status == FPI_OK)
            status = add_entry(w, depth, error);
    }
    w->host->release(w->host, names);
    return status;
}

static fpi_status add_folder(walk *w, int depth, fpi_error *error) {
    if (depth > MOST_DEPTH)
        return fpi_fail(error, FPI_ERROR_LIMIT, "%.400s: the limit is %d folders within each other",
                        w->path, MOST_DEPTH);
    fpi_buffer text = {0};
    size_t count = 0;
    fpi_status status = read_names(w, &text, &count, error);
    if (status == FPI_OK && text.data)
        status = add_in_order(w, text.data, count, depth, error);
    fpi_buffer_release(w->host, &text);
    return status;
}

static fpi_status add_tree(walk *w, const char *path, fpi_error *error) {
    /* The folders above count as seen: a link to one of them is a loop too. */
    FPI_TRY(step_to(w, 0, path, error));
    struct stat facts;
    for (bool is_new = true; is_new && stat(w->path, &facts) == 0;) {
        FPI_TRY(remember(w, &facts, &is_new, error));
        FPI_TRY(step_to(w, strlen(w->path), "..", error));
    }
    FPI_TRY(step_to(w, strlen(path), "", error));
    w->label = strlen(w->path);
    size_t before = w->listing->inputs.size;
    FPI_TRY(add_folder(w, 0, error));
    if (w->listing->inputs.size == before)
        return fpi_fail(error, FPI_ERROR_FORMAT, "%s: the folder holds no files", path);
    fpi_input *inputs = w->listing->inputs.data;
    inputs[w->listing->inputs.size / sizeof *inputs - 1].ends_folder = true;
    return FPI_OK;
}

fpi_status fpi_listing_add_name(fpi_listing *listing, const fpi_host *host, const char *name,
                                bool labels, uint64_t size, fpi_error *error) {
    size_t label = labels ? (size_t)(fpi_base_name(name) - name) : strlen(name);
    return add_input(listing, host, name, (fpi_input){.label = label, .size = size}, error);
}

fpi_status fpi_listing_add(fpi_listing *listing, const fpi_host *host, const char *path,
                           fpi_error *error) {
    struct stat facts;
    bool standard = fpi_is_standard_input(path);
    if ((standard ? fstat(STDIN_FILENO, &facts) : stat(path, &facts)) != 0)
        return fpi_fail_system(error, errno, "%s: cannot open", path);
    if (S_ISDIR(facts.st_mode) && !standard) {
        walk w = {.listing = listing, .host = host};
        fpi_status status = add_tree(&w, path, error);
        fpi_map_release(host, &w.seen);
        return status;
    }
    bool is_file = S_ISREG(facts.st_mode);
    listing->has_pipe |= !is_file;
    /* The number that a shell gives to a pipe would make a poor label. */
    bool labels = !standard && strncmp(path, "/dev/fd/", strlen("/dev/fd/")) != 0;
    return fpi_listing_add_name(listing, host, path, labels, is_file ? (uint64_t)facts.st_size : 0,
                                error);
}

void fpi_listing_release(fpi_listing *listing, const fpi_host *host) {
    fpi_buffer_release(host, &listing->inputs);
    fpi_buffer_release(host, &listing->text);
}
