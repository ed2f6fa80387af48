/* The prints of one commit that a search may return. */
#ifndef FPI_SEARCH_SELECTION_H
#define FPI_SEARCH_SELECTION_H

#include "core/gallery.h"
#include "index/snapshot.h"

/* All zero is ready to be made. It borrows the snapshot. */
typedef struct fpi_selection {
    const fpi_snapshot *snapshot;
    const uint64_t *slots; /* a bit for each, or NULL for all */
    uint32_t count;
    fpi_buffer memory;
} fpi_selection;

/* Those that are not removed and pass the filters of `options`. */
fpi_status fpi_selection_make(const fpi_host *host, fpi_selection *selection,
                              const fpi_snapshot *snapshot, const fpi_options *options,
                              fpi_error *error);

/* Conditions on the roster's columns. All zero admits every print. */
typedef struct fpi_sieve {
    uint16_t any_traits, all_traits, no_traits;
    uint64_t impressions, all_tags, any_tags, no_tags;
    bool bounds_ids;
    uint64_t id_bound; /* which ids stay below */
} fpi_sieve;

/* `narrow` may share the memory of `wide`, and must not outlast it. */
fpi_status fpi_selection_narrow(const fpi_host *host, fpi_selection *narrow,
                                const fpi_selection *wide, fpi_sieve sieve, fpi_error *error);

/* The first selected slot from `slot` on, or the snapshot's slot count. */
uint32_t fpi_selection_next(const fpi_selection *selection, uint32_t slot);

static inline bool fpi_selection_has(const fpi_selection *selection, uint32_t slot) {
    return fpi_admits(selection->slots, slot);
}

uint16_t fpi_traits_at(const fpi_snapshot *snapshot, uint32_t slot);
uint64_t fpi_subject_at(const fpi_snapshot *snapshot, uint32_t slot);

/* The traits of all the snapshot's prints together. */
uint16_t fpi_traits_present(const fpi_snapshot *snapshot);

#endif
