#include "store/draft.h"

#include "core/error.h"
#include "store/checksum.h"
#include "store/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PRIVATE_MODE = 0600, SHORT_NAME = sizeof((fpi_draft *)0)->temporary_name };

static fpi_status refuse_existing(fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_EXISTS, "already exists, and replacing it was not asked for");
}

/* The folder is held open, so that a later change of working directory does not matter. */
static fpi_status open_folder(fpi_draft *draft, const char *path, fpi_error *error) {
    char folder[PATH_MAX];
    /* Replacing goes through symbolic links, to the file that readers have open. */
    if (!(draft->may_replace && realpath(path, folder)) &&
        snprintf(folder, sizeof folder, "%s", path) >= (int)sizeof folder)
        return fpi_fail_system(error, ENAMETOOLONG, "cannot create");
    char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    size_t length = strlen(name);
    if (length >= sizeof draft->name)
        return fpi_fail_system(error, ENAMETOOLONG, "cannot create");
    if (length == 0)
        return fpi_fail_system(error, slash ? EISDIR : ENOENT, "cannot create");
    memcpy(draft->name, name, length + 1);
    memcpy(name, ".", sizeof ".");
    draft->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return draft->folder >= 0 ? FPI_OK : fpi_fail_system(error, errno, "cannot open its folder");
}

bool fpi_draft_holds_name(const fpi_draft *draft) {
    return fpi_file_is_at(draft->replaced, draft->folder, draft->name);
}

/* Holds the lock of whatever has the name, so that no writer commits to a file about to go. */
static fpi_status claim_name(fpi_draft *draft, fpi_error *error) {
    if (fpi_draft_holds_name(draft))
        return FPI_OK;
    if (draft->is_revision)
        return fpi_fail(error, FPI_ERROR_BUSY,
                        "another program moved, deleted or replaced it meanwhile");
    fpi_file_unlock(draft->replaced);
    fpi_file_close(&draft->replaced);
    struct stat facts;
    if (fstatat(draft->folder, draft->name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? FPI_OK : fpi_fail_system(error, errno, "cannot create");
    if (S_ISDIR(facts.st_mode))
        return fpi_fail_system(error, EISDIR, "cannot create");
    if (!draft->may_replace)
        return refuse_existing(error);
    /* NFS grants the lock only to a descriptor that can write. */
    bool writable = faccessat(draft->folder, draft->name, W_OK, AT_EACCESS) == 0;
    return fpi_file_lock(draft->folder, draft->name, writable ? O_RDWR : O_RDONLY, &draft->replaced,
                         error);
}

/* How the temporary names of one file begin. Returns the length. */
static size_t start_name(const fpi_draft *draft, char name[SHORT_NAME]) {
    char padded[sizeof draft->name] = "";
    memcpy(padded, draft->name, strlen(draft->name));
    return (size_t)snprintf(name, SHORT_NAME, ".fpindex-%016" PRIx64 "-",
                            fpi_checksum(0, padded, sizeof padded));
}

static void invent_name(const fpi_draft *draft, char name[SHORT_NAME]) {
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    size_t length = start_name(draft, name);
    (void)snprintf(name + length, SHORT_NAME - length, "%x-%x-%x.tmp", (unsigned)getpid(),
                   (unsigned)now.tv_sec, (unsigned)now.tv_nsec);
}

static void name_in_proc(int file, char name[SHORT_NAME]) {
    (void)snprintf(name, SHORT_NAME, "/proc/self/fd/%d", file);
}

/* Unnamed, so that even a kill leaves nothing, except on NFS or without /proc. */
static fpi_status create_file(fpi_draft *draft, fpi_error *error) {
    char name[SHORT_NAME];
    draft->file = openat(draft->folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, PRIVATE_MODE);
    name_in_proc(draft->file, name);
    if (draft->file >= 0 && access(name, F_OK) == 0)
        return FPI_OK;
    fpi_file_close(&draft->file);
    invent_name(draft, name);
    draft->file = openat(draft->folder, name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, PRIVATE_MODE);
    if (draft->file < 0)
        return fpi_fail_system(error, errno, "cannot create");
    memcpy(draft->temporary_name, name, sizeof name);
    (void)flock(draft->file, LOCK_EX | LOCK_NB); /* tells fpi_draft_sweep() that it is in use */
    return FPI_OK;
}

fpi_status fpi_draft_create(fpi_draft *draft, const char *path, bool may_replace,
                            fpi_error *error) {
    *draft = (fpi_draft){.file = FPI_NO_FILE,
                         .folder = FPI_NO_FILE,
                         .replaced = FPI_NO_FILE,
                         .may_replace = may_replace};
    FPI_TRY(open_folder(draft, path, error));
    FPI_TRY(claim_name(draft, error));
    return create_file(draft, error);
}

static fpi_status delete_if_abandoned(const fpi_draft *draft, const char *name, fpi_error *error) {
    int file = FPI_NO_FILE;
    /* A second name of the file being replaced is locked, but by this draft. */
    bool in_use = !fpi_file_is_at(draft->replaced, draft->folder, name) &&
                  fpi_file_lock(draft->folder, name, O_RDWR, &file, NULL) == FPI_ERROR_BUSY;
    fpi_file_close(&file);
    if (in_use || strcmp(name, draft->temporary_name) == 0 ||
        unlinkat(draft->folder, name, 0) == 0 || errno == ENOENT)
        return FPI_OK;
    return fpi_fail_system(error, errno, "cannot delete %s, which a killed writer left", name);
}

/* Not readdir(), which allocates. */
fpi_status fpi_draft_sweep(const fpi_draft *draft, fpi_error *error) {
    char start[SHORT_NAME];
    size_t length = start_name(draft, start);
    _Alignas(struct dirent64) char entries[8192];
    long size;
    while ((size = syscall(SYS_getdents64, draft->folder, entries, sizeof entries)) > 0) {
        for (const char *at = entries; at < entries + size;
             at += ((const struct dirent64 *)at)->d_reclen) {
            const char *name = at + offsetof(struct dirent64, d_name);
            if (strncmp(name, start, length) == 0)
                FPI_TRY(delete_if_abandoned(draft, name, error));
        }
    }
    return size == 0 ? FPI_OK : fpi_fail_system(error, errno, "cannot list its folder");
}

static fpi_status keep_owner_and_mode(const fpi_draft *draft, fpi_error *error) {
    struct stat old;
    if (fstat(draft->replaced, &old) != 0)
        return fpi_fail_system(error, errno, "cannot read the mode");
    mode_t mode = old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    /* Only root can give a file away. If the group is lost too, no other group gets its rights. */
    if (fchown(draft->file, old.st_uid, old.st_gid) != 0 &&
        fchown(draft->file, (uid_t)-1, old.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    return fchmod(draft->file, mode) == 0 ? FPI_OK
                                          : fpi_fail_system(error, errno, "cannot keep the mode");
}

/* Fails if the name is taken, which is what makes creation free of races. */
static int add_name(const fpi_draft *draft, const char *name) {
    if (draft->temporary_name[0]) {
        int result = linkat(draft->folder, draft->temporary_name, draft->folder, name, 0);
        if (result == 0 || errno != EPERM) /* EPERM: a file system with no hard links */
            return result;
        return renameat2(draft->folder, draft->temporary_name, draft->folder, name,
                         RENAME_NOREPLACE);
    }
    char source[SHORT_NAME];
    name_in_proc(draft->file, source);
    return linkat(AT_FDCWD, source, draft->folder, name, AT_SYMLINK_FOLLOW);
}

static int take_over_name(fpi_draft *draft) {
    if (!draft->temporary_name[0]) {
        char name[SHORT_NAME];
        invent_name(draft, name);
        if (add_name(draft, name) != 0)
            return -1;
        memcpy(draft->temporary_name, name, sizeof name);
    }
    return renameat(draft->folder, draft->temporary_name, draft->folder, draft->name);
}

fpi_status fpi_draft_publish(fpi_draft *draft, fpi_error *error) {
    FPI_TRY(claim_name(draft, error));
    bool replacing = draft->replaced != FPI_NO_FILE;
    if (replacing && !draft->stays_private)
        FPI_TRY(keep_owner_and_mode(draft, error));
    FPI_TRY(fpi_file_sync(draft->file, error));
    if ((replacing ? take_over_name(draft) : add_name(draft, draft->name)) != 0)
        return errno == EEXIST ? refuse_existing(error)
                               : fpi_fail_system(error, errno, "cannot name the new file");
    fpi_draft_withdraw(draft);
    /* The file again, as its link count has changed. */
    if (fsync(draft->file) != 0 || fsync(draft->folder) != 0)
        return fpi_fail_system(
            error, errno, "the new file is in place, but may not survive a crash: cannot sync");
    return FPI_OK;
}

void fpi_draft_withdraw(fpi_draft *draft) {
    if (draft->temporary_name[0])
        (void)unlinkat(draft->folder, draft->temporary_name, 0);
    draft->temporary_name[0] = '\0';
    fpi_file_unlock(draft->file);
    fpi_file_unlock(draft->replaced);
}

void fpi_draft_close(fpi_draft *draft) {
    fpi_file_close(&draft->file);
    fpi_file_close(&draft->folder);
    fpi_file_close(&draft->replaced);
}
