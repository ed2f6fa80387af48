/* Prints written together, by rising id: a segment or, without data, a piece of the tail. */
#ifndef FPI_INDEX_RUN_H
#define FPI_INDEX_RUN_H

#include "index/bitmap.h"
#include "index/record.h"
#include "index/snapshot.h"

typedef struct fpi_run {
    const fpi_snapshot *file; /* the one whose store holds it */
    uint32_t number;          /* among the runs there */
    uint32_t first_section, section_count;
    uint32_t removals_section; /* or 0 */

    fpi_summary summary;
    fpi_roster roster;
    const uint64_t *offsets;
    const uint32_t *by_subject; /* the prints that have one */
    uint32_t with_subject;
    fpi_section records;
    fpi_segment shares[FPI_MAX_PARTS];

    fpi_tally removed;
    fpi_bitmap removed_bits;
} fpi_run;

static inline bool fpi_run_is_segment(const fpi_run *run) {
    return run->shares[FPI_BACKEND_PART].section_count > 0;
}

static inline uint32_t fpi_run_live_prints(const fpi_run *run) {
    return run->roster.count - run->removed.prints;
}

/* The sections that come before the parts' data. `entries` have rising ids. */
fpi_status fpi_run_write(const fpi_host *host, fpi_output *output, const fpi_summary *summary,
                         const fpi_entry *entries, fpi_error *error);
fpi_status fpi_run_read(fpi_cursor *cursor, fpi_run *run, fpi_error *error);

/* Checks the bounds, the checksum and the values of the record of print `number`. */
fpi_status fpi_run_entry(const fpi_run *run, uint32_t number, fpi_entry *entry, fpi_error *error);

/* Starts reading that record from the disk. */
void fpi_run_fetch(const fpi_run *run, uint32_t number);

/* The first print from `first` on whose id is at least `id`, or the number of prints. */
uint32_t fpi_run_seek(const fpi_run *run, uint32_t first, uint64_t id);

/* Both pass over removed prints. The second appends `shift` plus their numbers, as uint32_t. */
bool fpi_run_find(const fpi_run *run, uint64_t id, uint32_t *number);
fpi_status fpi_run_find_subject(const fpi_run *run, uint64_t subject, uint32_t shift,
                                const fpi_host *host, fpi_buffer *numbers, fpi_error *error);

#endif
