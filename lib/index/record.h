/* An enrolled print, as the file keeps it. */
#ifndef FPI_INDEX_RECORD_H
#define FPI_INDEX_RECORD_H

#include "index/sections.h"
#include "print/prints.h"

/* The minutiae, the cores, the ridge counts and the label follow, padded to a multiple of 8 bytes.
 */
typedef struct fpi_record {
    uint64_t checksum; /* of all that follows, seeded with the id, the subject and the tags */
    uint16_t minutia_count, ridge_count_count;
    uint8_t core_count, impression, finger, unsearchable;
    uint16_t possible_fingers, tilt;
    uint8_t tilt_uncertainty, mirroring;
    uint16_t label_length; /* without its terminator */
    uint64_t transaction;  /* which tells a print from an equal one enrolled later */
} fpi_record;

/* A record, with what the roster keeps for it. */
typedef struct fpi_entry {
    uint64_t id, subject, tags;
    const fpi_record *record;
} fpi_entry;

#define FPI_NO_SUBJECT ((uint64_t)FPI_SUBJECT_NONE)

size_t fpi_record_size(const fpi_record *record);

/* Makes the record of an `entry` that has all else, in `room`. */
fpi_status fpi_entry_compose(const fpi_host *host, fpi_buffer *room, const fpi_print_view *print,
                             const fpi_particulars *particulars, uint64_t transaction,
                             fpi_entry *entry, fpi_error *error);

/* Gives `entry` the record at `offset`. False if that is out of bounds or fails its checksum. */
bool fpi_entry_locate(fpi_entry *entry, fpi_section records, uint64_t offset);

fpi_particulars fpi_entry_particulars(const fpi_entry *entry);

/* Whether an intact record holds only what fpi_prints would have let in. */
bool fpi_record_is_sound(const fpi_record *record);

/* A set of fpi_trait. */
uint16_t fpi_record_traits(const fpi_record *record);

/* As it was enrolled. */
fpi_print_view fpi_record_print(const fpi_record *record);

/* As backends see it. */
fpi_print_view fpi_record_view(const fpi_record *record);

/* As backends see a print that is not in a record: with nothing in it if it is unsearchable. */
fpi_print_view fpi_print_for_backends(fpi_print_view print);

void fpi_tally_count(fpi_tally *tally, const fpi_record *record);
void fpi_tally_add(fpi_tally *tally, const fpi_tally *more);

/* Adds an entry to all but `build_bytes`. Entries come by rising id. */
void fpi_summary_count(fpi_summary *summary, const fpi_entry *entry);

typedef struct fpi_entry_source {
    fpi_print_source source;
    const fpi_entry *entries;
} fpi_entry_source;

fpi_entry_source fpi_entry_source_of(const fpi_entry *entries, uint32_t count);

#endif
