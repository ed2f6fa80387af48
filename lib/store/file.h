/* System calls on files. Throughout the store, it is for callers to name the file in errors. */
#ifndef FPI_STORE_FILE_H
#define FPI_STORE_FILE_H

#include "fpindex.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

enum { FPI_NO_FILE = -1 };

/* Opens a regular file. A relative `path` starts at `folder`, which may be AT_FDCWD. */
fpi_status fpi_file_open(int folder, const char *path, int access, int *file, fpi_error *error);

/* Opens the file afresh and takes its write lock, or fails with FPI_ERROR_BUSY. */
fpi_status fpi_file_lock(int folder, const char *path, int access, int *file, fpi_error *error);

/* Closing alone would leave the lock with any child forked meanwhile. */
void fpi_file_unlock(int file);

void fpi_file_close(int *file);
bool fpi_file_is_at(int file, int folder, const char *path);
fpi_status fpi_file_size(int file, uint64_t *size, fpi_error *error);
fpi_status fpi_file_read(int file, void *bytes, size_t count, uint64_t offset, fpi_error *error);
fpi_status fpi_file_write(int file, const void *bytes, size_t count, uint64_t offset,
                          fpi_error *error);
fpi_status fpi_file_sync(int file, fpi_error *error);

/* Only its bytes and size, which spares the file system's journal when a header is overwritten. */
fpi_status fpi_file_sync_data(int file, fpi_error *error);

/* Syncs the folder that holds the file at `path`, unless that folder may not be read. */
fpi_status fpi_file_sync_name(const char *path, fpi_error *error);

/* Makes `path` independent of the working directory. */
fpi_status fpi_path_anchor(const char *path, char absolute[PATH_MAX], fpi_error *error);

static inline bool fpi_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
