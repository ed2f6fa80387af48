#include "crash.h"

#include "store/checksum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR = 512 };

/* What becomes of a write that was not synced. */
typedef enum fate { KEPT, DROPPED, CUT, SCATTERED, GARBLED, FATES } fate;

static const char *const FATE_NAMES[] = {"kept", "dropped", "cut short", "scattered", "garbled"};

typedef struct crash {
    size_t point;  /* calls made */
    int file;      /* the one that the name leads to */
    size_t chosen; /* the call that has a fate of its own */
    fate of_chosen, of_others;
    uint64_t random;
} crash;

typedef struct tour {
    const disk_log *log;
    crash_visitor *visit;
    void *user;
    size_t seen_count;
    uint64_t seen[4096];
} tour;

static void resize(image *file, size_t size) {
    uint8_t *bytes = realloc(file->bytes, size + 1);
    if (!bytes)
        abort();
    if (size > file->size)
        memset(bytes + file->size, 0, size - file->size);
    *file = (image){bytes, size};
}

/* Somewhere among the bytes that the write changes, which in a header are few. */
static size_t place_to_cut(const uint8_t *old, image data, uint64_t *random) {
    size_t changed = data.size;
    while (changed > 0 && old[changed - 1] == data.bytes[changed - 1])
        changed--;
    return random_below(random, changed);
}

static void apply(image *file, const disk_event *call, fate its_fate, uint64_t *random) {
    if (its_fate == DROPPED)
        return;
    image data = call->data;
    size_t old_size = file->size, end = call->offset + data.size;
    if (call->kind == RESIZE || end > old_size)
        resize(file, end);
    if (call->kind == RESIZE)
        return;
    uint8_t *target = file->bytes + call->offset;
    size_t reach = its_fate == CUT ? place_to_cut(target, data, random) : data.size;
    for (size_t at = 0; at < reach; at += SECTOR) {
        size_t count = reach - at < SECTOR ? reach - at : SECTOR;
        if (its_fate == GARBLED)
            memset(target + at, (int)random_below(random, 256), count);
        else if (its_fate != SCATTERED || random_below(random, 2))
            memcpy(target + at, data.bytes + at, count);
    }
    if (its_fate == CUT && end > old_size)
        file->size = call->offset + reach > old_size ? call->offset + reach : old_size;
}

static bool changes_file(const disk_event *call, int file) {
    return (call->kind == WRITE || call->kind == RESIZE) && call->file == file;
}

/* How many of the calls before `point` its last sync of that kind and file has made durable. */
static size_t synced_calls(const disk_log *log, size_t point, event_kind kind, int file) {
    while (point > 0 &&
           (log->events[point - 1].kind != kind || log->events[point - 1].file != file))
        point--;
    return point;
}

static int named_file(const disk_log *log, size_t point) {
    while (point > 0 && log->events[point - 1].kind != NAME)
        point--;
    if (point > 0)
        return log->events[point - 1].file;
    return log->first.bytes ? 0 : NO_FILE;
}

static image outcome_of(const disk_log *log, crash how) {
    image file = {0};
    if (how.file == NO_FILE)
        return file;
    resize(&file, how.file == 0 ? log->first.size : 0);
    if (file.size > 0)
        memcpy(file.bytes, log->first.bytes, file.size);
    size_t synced = synced_calls(log, how.point, SYNC, how.file);
    for (size_t i = 0; i < how.point; i++) {
        fate unsynced = i == how.chosen ? how.of_chosen : how.of_others;
        if (changes_file(&log->events[i], how.file))
            apply(&file, &log->events[i], i < synced ? KEPT : unsynced, &how.random);
    }
    return file;
}

image replay_log(const disk_log *log) {
    return outcome_of(log, (crash){.point = log->count, .file = named_file(log, log->count)});
}

static bool is_new(tour *walk, image found, bool acknowledged) {
    uint64_t seed = found.size * 4 + (found.bytes ? 2 : 0) + acknowledged;
    uint64_t digest = fpi_checksum(seed, found.bytes, found.size / 8 * 8);
    for (size_t i = 0; i < walk->seen_count; i++)
        if (walk->seen[i] == digest)
            return false;
    ck_assert_uint_lt(walk->seen_count, COUNT_OF(walk->seen));
    walk->seen[walk->seen_count++] = digest;
    return true;
}

static void visit_crash(tour *walk, crash how) {
    image found = outcome_of(walk->log, how);
    bool acknowledged = how.point == walk->log->count;
    if (is_new(walk, found, acknowledged)) {
        char story[160];
        snprintf(story, sizeof story,
                 "a crash after %zu of %zu calls, with file %d named, unsynced call %zu %s and "
                 "the others %s",
                 how.point, walk->log->count, how.file, how.chosen + 1, FATE_NAMES[how.of_chosen],
                 FATE_NAMES[how.of_others]);
        walk->visit(found, acknowledged, story, walk->user);
    }
    free(found.bytes);
}

static void visit_fates(tour *walk, size_t point, int file) {
    visit_crash(walk, (crash){.point = point, .file = file, .chosen = point});
    for (size_t chosen = synced_calls(walk->log, point, SYNC, file); chosen < point; chosen++) {
        if (!changes_file(&walk->log->events[chosen], file))
            continue;
        for (fate own = KEPT; own < FATES; own++) {
            const fate others[] = {KEPT, DROPPED, own};
            for (size_t i = 0; i < COUNT_OF(others); i++)
                visit_crash(walk, (crash){point, file, chosen, own, others[i], chosen + 1});
        }
    }
}

void visit_crashes(const disk_log *log, size_t first, crash_visitor *visit, void *user) {
    tour walk = {.log = log, .visit = visit, .user = user};
    for (size_t point = first; point <= log->count; point++) {
        /* Until the folder is synced, the name may lead to any file that it has led to since. */
        size_t synced = synced_calls(log, point, SYNC_FOLDER, NO_FILE);
        for (size_t named = synced; named <= point; named++)
            if (named == synced || log->events[named - 1].kind == NAME)
                visit_fates(&walk, point, named_file(log, named));
    }
}
