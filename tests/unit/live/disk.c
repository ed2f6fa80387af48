#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    disk_log *log;
    const char *name;
    size_t calls, full_at;
    int file_count;
    struct {
        ino_t inode;
        int held; /* so that no later file gets the same inode */
    } files[32];
} disk;

static int number_of(const char *file) {
    struct stat facts;
    if (stat(file, &facts) != 0)
        return NO_FILE;
    for (int number = 0; number < disk.file_count; number++)
        if (disk.files[number].inode == facts.st_ino)
            return number;
    if (disk.file_count == COUNT_OF(disk.files))
        abort();
    disk.files[disk.file_count].inode = facts.st_ino;
    disk.files[disk.file_count].held = open(file, O_PATH);
    return disk.file_count++;
}

static int number_of_descriptor(int descriptor) {
    char file[32];
    snprintf(file, sizeof file, "/proc/self/fd/%d", descriptor);
    return number_of(file);
}

static void record(disk_event event) {
    if (disk.log->count == COUNT_OF(disk.log->events))
        abort();
    disk.log->events[disk.log->count++] = event;
}

void watch_disk(const char *name, size_t full_at) {
    disk.name = name;
    disk.full_at = full_at;
    disk.calls = 0;
    disk_log *log = calloc(1, sizeof *log);
    ck_assert_ptr_nonnull(log);
    log->first = read_image(name);
    number_of(name);
    disk.log = log;
}

disk_log *stop_watching(size_t *calls) {
    disk_log *log = disk.log;
    disk.log = NULL;
    *calls = disk.calls;
    while (disk.file_count > 0)
        close(disk.files[--disk.file_count].held);
    return log;
}

void release_log(disk_log *log) {
    for (size_t i = 0; i < log->count; i++)
        free(log->events[i].data.bytes);
    free(log->first.bytes);
    free(log);
}

static bool finds_no_room(void) {
    if (!disk.log || ++disk.calls < disk.full_at || disk.full_at == 0)
        return false;
    errno = ENOSPC;
    return true;
}

static int after_naming(long result) {
    if (disk.log && result == 0)
        record((disk_event){.kind = NAME, .file = number_of(disk.name)});
    return (int)result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset) {
    if (finds_no_room()) {
        if (disk.calls > disk.full_at)
            return -1;
        count /= 2; /* the write that fills the disk is short */
    }
    ssize_t written = syscall(SYS_pwrite64, file, bytes, count, offset);
    if (disk.log && written > 0) {
        image data = {malloc((size_t)written), (size_t)written};
        if (!data.bytes)
            abort();
        memcpy(data.bytes, bytes, data.size);
        record((disk_event){WRITE, number_of_descriptor(file), (size_t)offset, data});
    }
    return written;
}

int ftruncate(int file, off_t size) {
    int result = (int)syscall(SYS_ftruncate, file, size);
    if (disk.log && result == 0)
        record((disk_event){RESIZE, number_of_descriptor(file), (size_t)size, {0}});
    return result;
}

int fsync(int file) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || finds_no_room())
        return -1;
    if (disk.log && S_ISDIR(facts.st_mode))
        record((disk_event){.kind = SYNC_FOLDER, .file = NO_FILE});
    else if (disk.log)
        record((disk_event){.kind = SYNC, .file = number_of_descriptor(file)});
    return 0;
}

int fdatasync(int file) {
    return fsync(file);
}

/* It promises nothing, so it does nothing. */
int sync_file_range(int file, off_t offset, off_t count, unsigned flags) {
    (void)file, (void)offset, (void)count, (void)flags;
    return 0;
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    if (finds_no_room())
        return -1;
    return after_naming(syscall(SYS_linkat, from_folder, from, to_folder, to, flags));
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
    if (finds_no_room())
        return -1;
    return after_naming(syscall(SYS_renameat2, from_folder, from, to_folder, to, 0));
}

int unlinkat(int folder, const char *name, int flags) {
    return after_naming(syscall(SYS_unlinkat, folder, name, flags));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
