/*
 * Times the calls that are too short, or too lean, to be measured from Python.
 *
 *   calls add INDEX PRINTS    one commit for each print
 *   calls grow INDEX PRINTS   the same, but syncs are left out, for when only the file matters
 *   calls remove INDEX N      one commit for each of N ids, spread over the gallery
 *   calls open INDEX N        opens the index N times
 *   calls read PRINTS N       reads the whole file N times
 *
 * Each prints a line for each call: its milliseconds, and those of them that were spent in syncs.
 */
#include <fpindex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 256 };

static fpi_context *context;
static fpi_error error;
static double started, in_syncs;
static bool skips_syncs;

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int timed_sync(long call, int file) {
    double before = milliseconds();
    long result = skips_syncs ? 0 : syscall(call, file);
    in_syncs += milliseconds() - before;
    return (int)result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library finds these first
 */
int fsync(int file) {
    return timed_sync(SYS_fsync, file);
}

int fdatasync(int file) {
    return timed_sync(SYS_fdatasync, file);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void start(void) {
    in_syncs = 0;
    started = milliseconds();
}

static void stop(void) {
    printf("%.4f %.4f\n", milliseconds() - started, in_syncs);
}

static void must(fpi_status status) {
    if (status != FPI_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static bool read_next(fpi_reader *reader, fpi_prints *prints, size_t most) {
    fpi_prints_clear(prints);
    must(fpi_reader_read(reader, prints, most, &error));
    return fpi_prints_count(prints) > 0;
}

static void commit(const char *path, const fpi_prints *added, const uint64_t *removed) {
    fpi_writer *writer;
    start();
    must(fpi_writer_open(context, path, NULL, &writer, &error));
    must(added ? fpi_writer_add(writer, added, NULL, &error)
               : fpi_writer_remove(writer, removed, 1, &error));
    must(fpi_writer_commit(writer, &error));
    fpi_writer_release(writer);
    stop();
}

static void add_each(const char *path, const char *source, fpi_prints *prints) {
    fpi_reader *reader;
    must(fpi_reader_open(context, source, NULL, &reader, &error));
    while (read_next(reader, prints, 1))
        commit(path, prints, NULL);
    fpi_reader_release(reader);
}

static void remove_some(const char *path, uint64_t count) {
    fpi_index *index;
    uint64_t ids;
    must(fpi_index_open(context, path, &index, &error));
    must(fpi_index_get(index, FPI_INDEX_NEXT_ID, &ids, &error));
    fpi_index_release(index);
    for (uint64_t i = 0; i < count; i++)
        commit(path, NULL, &(uint64_t){i * ids / count});
}

static void open_often(const char *path, uint64_t count) {
    for (fpi_index *index; count-- > 0; fpi_index_release(index)) {
        start();
        must(fpi_index_open(context, path, &index, &error));
        stop();
    }
}

static void read_often(const char *source, uint64_t count, fpi_prints *prints) {
    for (fpi_reader *reader; count-- > 0; fpi_reader_release(reader)) {
        start();
        must(fpi_reader_open(context, source, NULL, &reader, &error));
        while (read_next(reader, prints, BATCH))
            continue;
        stop();
    }
}

int main(int count, char **arguments) {
    if (count != 4)
        return EXIT_FAILURE;
    const char *verb = arguments[1], *path = arguments[2];
    uint64_t times = strtoull(arguments[3], NULL, 10);
    fpi_prints *prints;
    must(fpi_context_create(NULL, 1, &context, &error));
    must(fpi_prints_create(context, &prints, &error));
    skips_syncs = strcmp(verb, "grow") == 0;
    if (skips_syncs || strcmp(verb, "add") == 0)
        add_each(path, arguments[3], prints);
    else if (strcmp(verb, "remove") == 0)
        remove_some(path, times);
    else if (strcmp(verb, "open") == 0)
        open_often(path, times);
    else if (strcmp(verb, "read") == 0)
        read_often(path, times, prints);
    else
        must(FPI_ERROR_ARGUMENT);
    fpi_prints_release(prints);
    fpi_context_release(context);
    return EXIT_SUCCESS;
}
