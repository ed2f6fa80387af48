/* The inside of a snapshot and of an index, for this folder alone. */
#ifndef FPI_INDEX_CONTENTS_H
#define FPI_INDEX_CONTENTS_H

#include "core/host.h"
#include "index/centroids.h"
#include "index/run.h"

/* Either it has a store, or it is made of the runs of other snapshots, its sources. */
struct fpi_snapshot {
    atomic_uint references;
    fpi_context *context;
    fpi_hosting hosting;

    fpi_store store;
    fpi_section *sections; /* one for each of the store's */
    uint32_t state_section;

    fpi_snapshot **sources;
    size_t source_count;
    uint64_t *hidden; /* the bitmaps of a pinned snapshot */

    fpi_centroids *centroids;
    fpi_parts parts;
    fpi_section settings; /* those that trained the centroids */
    fpi_state state;
    uint64_t bytes, dead_bytes;
    fpi_run *runs; /* once arranged, the segments come first */
    uint32_t run_count;

    /* These are set by arranging. */
    fpi_tally stored, removed;
    uint32_t segment_count, tail_prints;
    fpi_roster *rosters;
    fpi_segment *part_segments[FPI_MAX_PARTS];
    fpi_gallery galleries[FPI_MAX_PARTS];
    char name[];
};

/* An empty snapshot. The caller opens its store and has it read, or derives it. */
fpi_status fpi_snapshot_create(fpi_context *context, const char *name, fpi_snapshot **snapshot,
                               fpi_error *error);

/* Makes sense of the store's sections. `known` is NULL, or centroids that it is likely to hold. */
fpi_status fpi_snapshot_read(fpi_snapshot *snapshot, fpi_centroids *known, fpi_error *error);

/* Likewise for the view of a transaction, which is neither arranged nor searched. */
fpi_status fpi_snapshot_read_runs(fpi_snapshot *snapshot, fpi_centroids *known, fpi_error *error);

/* Gives it the runs of all its sources, and their state and figures together. */
fpi_status fpi_snapshot_derive(fpi_snapshot *snapshot, fpi_error *error);

/* Numbers the slots of its runs. */
fpi_status fpi_snapshot_arrange(fpi_snapshot *snapshot, fpi_error *error);

/* Has one part check its share of a segment. */
fpi_status fpi_run_validate(const fpi_run *run, const fpi_host *host, uint32_t part, bool deep,
                            fpi_error *error);

static inline const fpi_extent *fpi_run_extents(const fpi_run *run) {
    return (const fpi_extent *)run->file->store.sections.data + run->first_section;
}

static inline uint64_t fpi_run_end(const fpi_run *run) {
    return fpi_extent_end(&fpi_run_extents(run)[run->section_count - 1]);
}

/* The same run, for reading all of its records. */
static inline fpi_run fpi_run_streamed(const fpi_run *run) {
    fpi_run streamed = *run;
    streamed.records = fpi_store_streamed(&run->file->store, run->records);
    return streamed;
}

/* Likewise for a part's share of it, which `sections` then lists. */
static inline fpi_segment fpi_run_streamed_share(const fpi_run *run, uint32_t part,
                                                 fpi_section sections[FPI_MAX_SECTIONS]) {
    fpi_segment share = run->shares[part];
    for (uint32_t i = 0; i < share.section_count; i++)
        sections[i] = fpi_store_streamed(&run->file->store, share.sections[i]);
    share.sections = sections;
    return share;
}

/* Lets go of the pages that streaming it has mapped. */
static inline void fpi_run_pass(const fpi_run *run) {
    uint64_t start = fpi_run_extents(run)->offset;
    fpi_mapping_pass(run->file->store.mapping, start, fpi_run_end(run) - start);
}

static inline uint32_t fpi_snapshot_live_prints(const fpi_snapshot *snapshot) {
    return snapshot->stored.prints - snapshot->removed.prints;
}

/* The run with the print of this `id` that is not removed, or NULL. */
const fpi_run *fpi_snapshot_locate(const fpi_snapshot *snapshot, uint64_t id, uint32_t *number);

/* A print that two runs both hold. */
typedef struct fpi_clash {
    const fpi_run *runs[2]; /* NULL if there is none */
    uint64_t id;
} fpi_clash;

/* It reads only where the runs' ranges of ids overlap. */
fpi_status fpi_snapshot_find_clash(const fpi_snapshot *snapshot, const fpi_host *host,
                                   fpi_clash *clash, fpi_error *error);

/*
 * These two give the latest snapshot of a handle that was made from others. `seen` is the one that
 * they gave before, which they give again if nothing has changed. They may set `snapshot` even on
 * failure.
 */
fpi_status fpi_follow_shards(fpi_index *const *shards, size_t count, fpi_snapshot *seen,
                             fpi_snapshot **snapshot, fpi_error *error);
fpi_status fpi_follow_removals(fpi_index *live, fpi_snapshot *pinned, fpi_snapshot *seen,
                               fpi_snapshot **snapshot, fpi_error *error);

/* A handle on what was committed to `output`. */
fpi_status fpi_index_open_output(fpi_context *context, const char *name, const fpi_output *output,
                                 fpi_index **index, fpi_error *error);

#endif
