#include "store/file.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

fpi_status fpi_file_open(int folder, const char *path, int access, int *file, fpi_error *error) {
    /* Without O_NONBLOCK, a named pipe would hang here instead of being refused. */
    *file = openat(folder, path, access | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat facts;
    fpi_status status = FPI_OK;
    if (*file < 0 || fstat(*file, &facts) != 0)
        status = fpi_fail_system(error, errno, "cannot open");
    else if (S_ISDIR(facts.st_mode))
        status = fpi_fail_system(error, EISDIR, "cannot open");
    else if (!S_ISREG(facts.st_mode))
        status = fpi_fail(error, FPI_ERROR_FORMAT, "not a regular file");
    if (status != FPI_OK)
        fpi_file_close(file);
    return status;
}

fpi_status fpi_file_lock(int folder, const char *path, int access, int *file, fpi_error *error) {
    for (;;) {
        FPI_TRY(fpi_file_open(folder, path, access, file, error));
        if (flock(*file, LOCK_EX | LOCK_NB) != 0)
            break;
        if (fpi_file_is_at(*file, folder, path))
            return FPI_OK;
        /* The last holder replaced the file, so a commit to this one would be lost. */
        fpi_file_unlock(*file);
        fpi_file_close(file);
    }
    int code = errno;
    fpi_file_close(file);
    if (code == EWOULDBLOCK)
        return fpi_fail(error, FPI_ERROR_BUSY, "busy: another writer holds it");
    return fpi_fail_system(error, code, "cannot lock");
}

void fpi_file_unlock(int file) {
    if (file != FPI_NO_FILE)
        (void)flock(file, LOCK_UN);
}

void fpi_file_close(int *file) {
    if (*file != FPI_NO_FILE)
        (void)close(*file);
    *file = FPI_NO_FILE;
}

bool fpi_file_is_at(int file, int folder, const char *path) {
    struct stat held, named;
    return fstat(file, &held) == 0 && fstatat(folder, path, &named, 0) == 0 &&
           fpi_same_file(&held, &named);
}

fpi_status fpi_file_size(int file, uint64_t *size, fpi_error *error) {
    struct stat facts = {0};
    int failed = fstat(file, &facts);
    *size = (uint64_t)facts.st_size;
    return failed ? fpi_fail_system(error, errno, "cannot read the size") : FPI_OK;
}

fpi_status fpi_file_read(int file, void *bytes, size_t count, uint64_t offset, fpi_error *error) {
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(file, (uint8_t *)bytes + done, count - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return fpi_fail(error, FPI_ERROR_FORMAT, "truncated: it ends before byte %" PRIu64,
                            offset + done);
        else if (errno != EINTR)
            return fpi_fail_system(error, errno, "cannot read at byte %" PRIu64, offset + done);
    }
    return FPI_OK;
}

fpi_status fpi_file_write(int file, const void *bytes, size_t count, uint64_t offset,
                          fpi_error *error) {
    for (size_t done = 0; done < count;) {
        ssize_t written =
            pwrite(file, (const uint8_t *)bytes + done, count - done, (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return fpi_fail_system(error, written == 0 ? ENOSPC : errno,
                                   "cannot write at byte %" PRIu64, offset + done);
    }
    return FPI_OK;
}

fpi_status fpi_file_sync(int file, fpi_error *error) {
    return fsync(file) == 0 ? FPI_OK : fpi_fail_system(error, errno, "cannot sync");
}

fpi_status fpi_file_sync_data(int file, fpi_error *error) {
    return fdatasync(file) == 0 ? FPI_OK : fpi_fail_system(error, errno, "cannot sync");
}

fpi_status fpi_file_sync_name(const char *path, fpi_error *error) {
    char name[PATH_MAX];
    if (!realpath(path, name))
        return fpi_fail_system(error, errno, "cannot find its folder");
    strrchr(name, '/')[1] = '\0';
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return errno == EACCES ? FPI_OK : fpi_fail_system(error, errno, "cannot open its folder");
    fpi_status status = fpi_file_sync(folder, error);
    fpi_file_close(&folder);
    return status;
}

fpi_status fpi_path_anchor(const char *path, char absolute[PATH_MAX], fpi_error *error) {
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return fpi_fail_system(error, errno, "cannot find the working directory");
    if (snprintf(absolute, PATH_MAX, "%s/%s", folder, path + (path[0] == '/')) >= PATH_MAX)
        return fpi_fail_system(error, ENAMETOOLONG, "cannot open");
    return FPI_OK;
}
