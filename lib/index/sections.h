/* What the index keeps in the store's sections, and in what order: see doc/format.md. */
#ifndef FPI_INDEX_SECTIONS_H
#define FPI_INDEX_SECTIONS_H

#include "core/options.h"
#include "store/output.h"

enum fpi_section_type {
    FPI_SECTION_PART = 1,
    FPI_SECTION_MODEL,
    FPI_SECTION_SUMMARY,
    FPI_SECTION_DIRECTORY,
    FPI_SECTION_RECORDS,
    FPI_SECTION_DATA,
    FPI_SECTION_TYPES
};

/* A part writes sections of its own into every segment. */
enum { FPI_BACKEND_PART, FPI_VERIFIER_PART, FPI_MAX_PARTS };

typedef struct fpi_part_label {
    char name[FPI_NAME_SIZE], profile[FPI_NAME_SIZE];
    uint32_t version;
    uint8_t reserved[60];
} fpi_part_label;

typedef struct fpi_summary {
    uint32_t prints, unsearchable;
    uint64_t minutiae, highest_id;
    uint8_t reserved[40];
} fpi_summary;

typedef struct fpi_directory_entry {
    uint64_t id, offset;
} fpi_directory_entry;

/* Reads a store's sections in order. */
typedef struct fpi_cursor {
    const fpi_store *store;
    size_t next;
} fpi_cursor;

bool fpi_cursor_ended(const fpi_cursor *cursor);

/* The next section if it is of this type and part, or else NULL. */
const fpi_extent *fpi_cursor_accept(fpi_cursor *cursor, uint32_t type, uint32_t part);
fpi_status fpi_cursor_expect(fpi_cursor *cursor, uint32_t type, uint32_t part,
                             const fpi_extent **extent, fpi_error *error);

/* Checks the next section, which must have `size` bytes, against its checksum and copies it. */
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
