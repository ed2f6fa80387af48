/* An enrolled print, as the file keeps it. */
#ifndef FPI_INDEX_RECORD_H
#define FPI_INDEX_RECORD_H

#include "fpindex_backend.h"

#include <stdbool.h>

/* The minutiae, the cores and the ridge counts follow, padded to a multiple of 8 bytes. */
typedef struct fpi_record {
    uint64_t checksum; /* of all that follows, seeded with the id */
    uint16_t minutia_count, ridge_count_count;
    uint8_t core_count, impression, finger, unsearchable;
} fpi_record;

/* The head of the record of `print`, with no checksum yet. */
fpi_record fpi_record_head(const fpi_print_view *print);

static inline size_t fpi_record_size(const fpi_record *record) {
    size_t points = (size_t)record->minutia_count + record->core_count;
    size_t counts = record->ridge_count_count * sizeof(fpi_ridge_count);
    return sizeof *record + points * sizeof(fpi_point) + (counts + 7) / 8 * 8;
}

/* Completes a record whose head is in place. */
void fpi_record_fill(fpi_record *record, uint64_t id, const fpi_print_view *print);

/* The record at `offset`, or NULL if it is out of bounds or fails its checksum. */
const fpi_record *fpi_record_find(fpi_section records, uint64_t offset, uint64_t id);

/* Whether an intact record holds only what fpi_prints would have let in. */
bool fpi_record_is_sound(const fpi_record *record);

/* As backends see it. */
fpi_print_view fpi_record_view(const fpi_record *record);

/* As backends see a print that is not in a record: with nothing in it if it is unsearchable. */
fpi_print_view fpi_print_for_backends(fpi_print_view print);

/* A record that is not in the index yet. */
typedef struct fpi_held_print {
    uint64_t id;
    const fpi_record *record;
} fpi_held_print;

typedef struct fpi_held_source {
    fpi_print_source source;
    const fpi_held_print *prints;
} fpi_held_source;

fpi_held_source fpi_held_source_of(const fpi_held_print *prints, uint32_t count);

#endif
