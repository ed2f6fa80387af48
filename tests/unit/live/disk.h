/*
 * Stands in for the system calls that change files. Syncs never reach the real disk. While
 * watching, which is for one thread, it records the calls and can play a full disk.
 */
#ifndef TESTS_LIVE_DISK_H
#define TESTS_LIVE_DISK_H

#include "fixture.h"

enum { NO_FILE = -1 };

typedef enum event_kind { WRITE, RESIZE, SYNC, NAME, SYNC_FOLDER } event_kind;

typedef struct disk_event {
    event_kind kind;
    int file;      /* numbered from 0; for NAME, the one that now has the watched name, if any */
    size_t offset; /* for RESIZE, the new size */
    image data;
} disk_event;

typedef struct disk_log {
    image first; /* file 0, which had the watched name at the start; no bytes if none had */
    size_t count;
    disk_event events[256];
} disk_log;

/* From call number `full_at` on, counted from 1, there is no more room. 0 is never. */
void watch_disk(const char *name, size_t full_at);

/* Sets how many calls could have found the disk full. */
disk_log *stop_watching(size_t *calls);
void release_log(disk_log *log);

#endif
