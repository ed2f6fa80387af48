/* The container, as doc/format.md specifies it: two header slots, then sections and tables. */
#ifndef FPI_STORE_LAYOUT_H
#define FPI_STORE_LAYOUT_H

#include "fpindex_backend.h"

enum {
    FPI_FORMAT_VERSION = 1,
    FPI_SLOT_SIZE = 4096,
    FPI_SLOTS = 2,
    FPI_HEADERS_SIZE = FPI_SLOTS * FPI_SLOT_SIZE,
    FPI_SECTION_ALIGNMENT = 64,
    /* The unit of writing and of checksums: a huge page, so that the kernel can map it whole. */
    FPI_PIECE_SIZE = 2 << 20,
    /* A table follows its sections, so its head is also the slack that may be read past them. */
    FPI_TABLE_HEAD_SIZE = FPI_SECTION_SLACK
};

typedef enum fpi_file_kind {
    FPI_INDEX_FILE,
    FPI_CENTROIDS_FILE,
    FPI_CALIBRATION_FILE
} fpi_file_kind;

/* Where a section or a table lies. `type` and `part` mean nothing to the store. */
typedef struct fpi_extent {
    uint32_t type, part;
    uint64_t offset, size;
    uint64_t checksum; /* covers the padding too */
} fpi_extent;

/* The start of a slot. The rest is zero. */
typedef struct fpi_header {
    uint64_t magic, checksum;
    uint32_t version, reserved;
    uint64_t commit;
    fpi_extent table; /* ends the committed bytes */
} fpi_header;

static inline uint64_t fpi_extent_end(const fpi_extent *extent) {
    return (extent->offset + extent->size + FPI_SECTION_ALIGNMENT - 1) &
           ~(uint64_t)(FPI_SECTION_ALIGNMENT - 1);
}

#endif
