/* The inside of a snapshot, for this folder alone. */
#ifndef FPI_INDEX_CONTENTS_H
#define FPI_INDEX_CONTENTS_H

#include "core/host.h"
#include "index/centroids.h"
#include "index/id_set.h"
#include "index/record.h"
#include "index/snapshot.h"

/* The index's own share of a segment. */
typedef struct fpi_segment_prints {
    uint32_t first_slot;
    fpi_summary summary;
    const fpi_extent *directory_extent;
    const fpi_directory_entry *directory;
    fpi_section records;
} fpi_segment_prints;

struct fpi_snapshot {
    atomic_uint references;
    fpi_context *context;
    fpi_hosting hosting;
    fpi_store store;
    fpi_centroids *centroids;
    fpi_parts parts;
    fpi_summary total;
    uint32_t segment_count;
    fpi_segment_prints *segments;
    fpi_segment *part_segments[FPI_MAX_PARTS];
    fpi_section *sections; /* one for each of the store's */
    fpi_gallery galleries[FPI_MAX_PARTS];
    char name[];
};

/* An empty snapshot. The caller opens its store, then has it read. */
fpi_status fpi_snapshot_create(fpi_context *context, const char *name, fpi_snapshot **snapshot,
                               fpi_error *error);

/* Makes sense of the store's sections. `known` is NULL, or centroids that it is likely to hold. */
fpi_status fpi_snapshot_read(fpi_snapshot *snapshot, fpi_centroids *known, fpi_error *error);

/* Has one part check its share of one segment. */
fpi_status fpi_snapshot_validate(const fpi_snapshot *snapshot, const fpi_host *host,
                                 uint32_t segment, uint32_t part, bool deep, fpi_error *error);

/* Checks the bounds and the checksum of the record of print `number` of a segment. */
fpi_status fpi_snapshot_record(const fpi_snapshot *snapshot, const fpi_segment_prints *segment,
                               uint32_t number, const fpi_record **record, fpi_error *error);

/* Adds every id to `ids`, after checking the directories. */
fpi_status fpi_snapshot_collect_ids(const fpi_snapshot *snapshot, const fpi_host *host,
                                    fpi_id_set *ids, fpi_error *error);

void fpi_summary_add(fpi_summary *total, const fpi_summary *more);
void fpi_summary_count(fpi_summary *total, uint64_t id, const fpi_record *record);

#endif
