/*
 * One commit of an index, or of several that are joined, as a search sees it. Immutable, and shared
 * by reference count. Its slots are those of the galleries and then those of the tail.
 */
#ifndef FPI_INDEX_SNAPSHOT_H
#define FPI_INDEX_SNAPSHOT_H

#include "core/buffer.h"
#include "print/prints.h"

#include <stdbool.h>

typedef struct fpi_snapshot fpi_snapshot;

fpi_context *fpi_index_context(const fpi_index *index);

/* The latest commit. Any thread. */
fpi_status fpi_snapshot_acquire(fpi_index *index, fpi_snapshot **snapshot, fpi_error *error);
fpi_snapshot *fpi_snapshot_retain(const fpi_snapshot *snapshot);
void fpi_snapshot_release(fpi_snapshot *snapshot);

/* The path, or a word for a buffer, to put before errors. */
const char *fpi_snapshot_name(const fpi_snapshot *snapshot);

/* Borrowed from the snapshot. */
fpi_centroids *fpi_snapshot_centroids(const fpi_snapshot *snapshot);

/* The backend's sections, with no eligible set. A backend with final scores has no tail. */
const fpi_gallery *fpi_snapshot_gallery(const fpi_snapshot *snapshot);

/* The sections of fpi_verifier_tables, over the same slots. NULL if the scores are final. */
const fpi_gallery *fpi_snapshot_verifier_gallery(const fpi_snapshot *snapshot);

/* Quick, for breaking ties. Safe for any slot, but not checked against the record. */
uint64_t fpi_snapshot_id(const fpi_snapshot *snapshot, uint32_t slot);

/* It borrows from the snapshot. An unsearchable print has no minutiae here. */
typedef struct fpi_enrolled {
    uint64_t id;
    fpi_print_view view;
    fpi_particulars particulars;
} fpi_enrolled;

/*
 * Checks the print's record: its bounds, its values, and its checksum, which covers the id too.
 * Errors name the file, as do those of fpi_snapshot_acquire().
 */
fpi_status fpi_snapshot_enrolled(const fpi_snapshot *snapshot, uint32_t slot, fpi_enrolled *print,
                                 fpi_error *error);

/* The same check. Appends the whole print, even an unsearchable one, to `prints`. */
fpi_status fpi_snapshot_copy_print(const fpi_snapshot *snapshot, uint32_t slot, fpi_prints *prints,
                                   fpi_error *error);

/* Starts reading the print's record from the disk; see core/fetch.h. Safe for any slot. */
void fpi_snapshot_fetch(const fpi_snapshot *snapshot, uint32_t slot);

/* The figure under one of fpi_index_key. */
uint64_t fpi_snapshot_figure(const fpi_snapshot *snapshot, uint32_t key);

/* Removed prints and the tail included. */
uint32_t fpi_snapshot_slot_count(const fpi_snapshot *snapshot);

/* Clears the bit of each removed print in `slots`, which has one for each slot. */
void fpi_snapshot_drop_removed(const fpi_snapshot *snapshot, uint64_t *slots);

/* Bits of fpi_roster.traits. Those from 1 to 10 are the fingers that it may be: all, if unknown. */
enum fpi_trait {
    FPI_TRAIT_FINGERS = 0x7FE,
    FPI_TRAIT_LATENT = 1 << 11,
    FPI_TRAIT_MIRRORED = 1 << 12, /* certainly or possibly */
    FPI_TRAIT_UNSEARCHABLE = 1 << 13,
    FPI_TRAIT_TILTED = 1 << 14 /* its markup says that it is not upright */
};

/* What filters read of a run of slots, in columns. Not checked against the records. */
typedef struct fpi_roster {
    uint32_t first_slot, count;
    const uint64_t *ids, *subjects, *tags;
    const uint16_t *traits;
    const uint8_t *impressions;
    uint16_t any_traits; /* of all its prints together */
} fpi_roster;

/* They cover every slot, in order. */
const fpi_roster *fpi_snapshot_rosters(const fpi_snapshot *snapshot, size_t *count);

/* The slot of a print that is not removed, in logarithmic time. */
bool fpi_snapshot_find(const fpi_snapshot *snapshot, uint64_t id, uint32_t *slot);

/* Appends to `slots`, as uint32_t, those of the subject's prints that are not removed. Likewise. */
fpi_status fpi_snapshot_find_subject(const fpi_snapshot *snapshot, uint64_t subject,
                                     const fpi_host *host, fpi_buffer *slots, fpi_error *error);

#endif
