#include "backends/triplet/paper/blocks.h"

#include "core/error.h"

uint64_t fpi_block_size(const fpi_block *block) {
    const fpi_block_entry *entry = &block->entry;
    uint64_t words =
        entry->key_count + 1ULL + (entry->has_secondary_keys ? entry->posting_count : 0);
    return FPI_KEY_GROUPS * sizeof *block->groups + block->print_count * sizeof *block->prints +
           entry->point_count * sizeof *block->points +
           entry->posting_count * sizeof *block->postings + (words + words % 2) * sizeof(uint32_t);
}

void fpi_block_place(fpi_block *block, void *bytes) {
    block->groups = bytes;
    block->prints = (fpi_block_print *)(block->groups + FPI_KEY_GROUPS);
    block->points = (fpi_point *)(block->prints + block->print_count);
    block->postings = (uint64_t *)(block->points + block->entry.point_count);
    block->starts = (uint32_t *)(block->postings + block->entry.posting_count);
    block->secondary_keys =
        block->entry.has_secondary_keys ? block->starts + block->entry.key_count + 1 : NULL;
}

fpi_status fpi_block_damaged(uint32_t number, const char *part, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_DAMAGED, "block %u of the triplet table has a damaged %s",
                    number, part);
}

fpi_status fpi_block_open(const fpi_segment *segment, uint32_t number, fpi_block *block,
                          fpi_error *error) {
    fpi_section blocks = segment->sections[FPI_BLOCKS_SECTION];
    const uint8_t *table = segment->sections[FPI_BLOCK_TABLE_SECTION].bytes;
    block->entry = ((const fpi_block_entry *)table)[number];
    block->print_count =
        FPI_MIN(segment->print_count - number * FPI_BLOCK_PRINTS, FPI_BLOCK_PRINTS);
    uint64_t offset = block->entry.offset;
    if (offset % 8 || offset > blocks.size || fpi_block_size(block) > blocks.size - offset)
        return fpi_block_damaged(number, "place or size", error);
    fpi_block_place(block, (void *)(blocks.bytes + offset));
    return FPI_OK;
}

static bool directory_is_sound(const fpi_block *block) {
    uint32_t used = 0;
    for (size_t i = 0; i < FPI_KEY_GROUPS; i++) {
        if (block->groups[i].used_before != used)
            return false;
        used += (uint32_t)__builtin_popcount(block->groups[i].used);
    }
    for (uint32_t i = 0; i < block->entry.key_count; i++)
        if (block->starts[i] >= block->starts[i + 1])
            return false;
    return used == block->entry.key_count && block->starts[0] == 0 &&
           block->starts[used] == block->entry.posting_count;
}

static bool posting_is_sound(const fpi_block *block, uint64_t posting) {
    uint32_t print = fpi_posting_print(posting);
    if (print >= block->print_count || block->prints[print].triangle_count == 0)
        return false;
    uint32_t end = print + 1 < block->print_count ? block->prints[print + 1].first_point
                                                  : block->entry.point_count;
    for (int c = 0; c < 3; c++)
        if ((uint64_t)block->prints[print].first_point + fpi_posting_corner(posting, c) >= end)
            return false;
    return end <= block->entry.point_count;
}

fpi_status fpi_blocks_validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                               uint32_t deep, fpi_error *error) {
    (void)host, (void)model;
    uint32_t count = fpi_block_count(segment->print_count);
    if (segment->section_count != FPI_TRIPLET_SECTIONS ||
        segment->sections[FPI_BLOCK_TABLE_SECTION].size != count * sizeof(fpi_block_entry))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the triplet table's sections do not fit %u prints", segment->print_count);
    for (uint32_t number = 0; deep && number < count; number++) {
        fpi_block block;
        FPI_TRY(fpi_block_open(segment, number, &block, error));
        if (!directory_is_sound(&block))
            return fpi_block_damaged(number, "directory", error);
        for (uint32_t i = 0; i < block.entry.posting_count; i++)
            if (!posting_is_sound(&block, block.postings[i]))
                return fpi_block_damaged(number, "posting", error);
    }
    return FPI_OK;
}
