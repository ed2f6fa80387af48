/* What the index keeps in the store's sections, and in what order: see doc/format.md. */
#ifndef FPI_INDEX_SECTIONS_H
#define FPI_INDEX_SECTIONS_H

#include "core/options.h"
#include "store/output.h"

enum fpi_section_type {
    FPI_SECTION_PART = 1,
    FPI_SECTION_MODEL,
    FPI_SECTION_SUMMARY,
    FPI_SECTION_ROSTER,
    FPI_SECTION_RECORDS,
    FPI_SECTION_DATA,
    FPI_SECTION_SUBJECTS,
    FPI_SECTION_REMOVALS,
    FPI_SECTION_SETTINGS,
    FPI_SECTION_STATE,
    FPI_SECTION_TYPES
};

/* A part writes sections of its own into every segment. */
enum { FPI_BACKEND_PART, FPI_VERIFIER_PART, FPI_MAX_PARTS };

typedef struct fpi_part_label {
    char name[FPI_NAME_SIZE], profile[FPI_NAME_SIZE];
    uint32_t version;
    uint8_t reserved[60];
} fpi_part_label;

typedef struct fpi_tally {
    uint32_t prints, unsearchable, latents, reserved;
    uint64_t minutiae;
} fpi_tally;

/* Of a run: a segment, or a piece of the tail. */
typedef struct fpi_summary {
    fpi_tally tally;
    uint64_t lowest_id, highest_id;
    uint64_t digest; /* of its records, by which a copy is known */
    uint16_t any_traits;
    uint8_t reserved[6];
    uint64_t build_bytes; /* the memory that building it takes */
} fpi_summary;

/* A bitmap of the run's prints follows. */
typedef struct fpi_removals {
    uint64_t run; /* the offset of its summary */
    fpi_tally tally;
} fpi_removals;

/* What belongs to the whole index, and survives compaction. */
typedef struct fpi_state {
    uint64_t sequence, next_id;
    uint64_t transactions;
    uint64_t erasures;            /* a digest that changes whenever a print goes */
    uint32_t sample;              /* how many prints the centroids learnt from */
    uint32_t provisional;         /* 1 if compaction may train them again */
    uint64_t dead_at_failure;     /* the dead bytes when an unasked compaction last failed, */
    fpi_status compaction_status; /* and why; both 0 in a new file */
    uint8_t reserved[12];
} fpi_state;

/* Reads a store's sections in order. */
typedef struct fpi_cursor {
    const fpi_store *store;
    size_t next;
} fpi_cursor;

/* The next section, or NULL after the last. */
const fpi_extent *fpi_cursor_peek(const fpi_cursor *cursor);

/* The next section if it is of this type and part, or else NULL. */
const fpi_extent *fpi_cursor_accept(fpi_cursor *cursor, uint32_t type, uint32_t part);
fpi_status fpi_cursor_expect(fpi_cursor *cursor, uint32_t type, uint32_t part,
                             const fpi_extent **extent, fpi_error *error);

/* Checks and copies the next section, which must have `size` bytes: FPI_SMALL_SECTION at most. */
enum { FPI_SMALL_SECTION = 1024 };
fpi_status fpi_cursor_read(fpi_cursor *cursor, uint32_t type, uint32_t part, void *copy,
                           size_t size, fpi_error *error);

fpi_status fpi_label_write(fpi_output *output, uint32_t part, const fpi_backend *table,
                           fpi_error *error);
fpi_status fpi_label_read(fpi_cursor *cursor, uint32_t part, fpi_part_label *label,
                          fpi_error *error);
fpi_status fpi_label_check(const fpi_part_label *label, const fpi_backend *table, fpi_error *error);

/* For the end of a public call: names the file in the error, if there is one. */
fpi_status fpi_in_file(const char *path, fpi_status status, fpi_error *error);

#endif
