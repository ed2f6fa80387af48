/*
 * A segment's index table, cut into blocks of prints. Each block is a whole table by itself, so
 * that threads share a search by blocks and a block's matches fit the cache.
 */
#ifndef FPI_TRIPLET_PAPER_BLOCKS_H
#define FPI_TRIPLET_PAPER_BLOCKS_H

#include "backends/triplet/paper/triplets.h"

enum { FPI_BLOCK_PRINTS = 1024, FPI_KEY_GROUPS = FPI_PRIMARY_KEYS / 32 };
enum { FPI_BLOCKS_SECTION, FPI_BLOCK_TABLE_SECTION, FPI_TRIPLET_SECTIONS };

/* A posting holds, from bit 0: its print within the block, three corners, and a direction. */
enum { FPI_PRINT_BITS = 10, FPI_CORNER_BITS = 11, FPI_TAG_SHIFT = 43 };

static inline uint32_t fpi_posting_print(uint64_t posting) {
    return posting & (FPI_BLOCK_PRINTS - 1);
}

static inline uint32_t fpi_posting_corner(uint64_t posting, int corner) {
    return posting >> (FPI_PRINT_BITS + FPI_CORNER_BITS * corner) & ((1 << FPI_CORNER_BITS) - 1);
}

typedef struct fpi_block_entry {
    uint64_t offset;
    uint32_t point_count, key_count, posting_count;
    uint32_t has_secondary_keys;
} fpi_block_entry;

/* Which of 32 keys have postings, and how many earlier keys do. */
typedef struct fpi_key_group {
    uint32_t used, used_before;
} fpi_key_group;

typedef struct fpi_block_print {
    uint32_t first_point, triangle_count;
} fpi_block_print;

/* The arrays are in the file's order. Their lengths are checked, and their contents are not. */
typedef struct fpi_block {
    fpi_block_entry entry;
    uint32_t print_count;
    fpi_key_group *groups;
    fpi_block_print *prints;
    fpi_point *points;
    uint64_t *postings;
    uint32_t *starts; /* of each used key's postings, and then their end */
    uint32_t *secondary_keys;
} fpi_block;

static inline uint32_t fpi_block_count(uint32_t print_count) {
    return print_count / FPI_BLOCK_PRINTS + (print_count % FPI_BLOCK_PRINTS != 0);
}

/* Both need only the block's `entry` and `print_count`. */
uint64_t fpi_block_size(const fpi_block *block);
void fpi_block_place(fpi_block *block, void *bytes);

/* For a segment that has been validated. The block must not be written to. */
fpi_status fpi_block_open(const fpi_segment *segment, uint32_t number, fpi_block *block,
                          fpi_error *error);
fpi_status fpi_block_damaged(uint32_t number, const char *part, fpi_error *error);

size_t fpi_blocks_build_cost(const void *model, const fpi_print_view *print);
fpi_status fpi_blocks_build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                            fpi_sink *sink, fpi_error *error);
fpi_status fpi_blocks_validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                               uint32_t deep, fpi_error *error);

#endif
