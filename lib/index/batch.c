#include "index/batch.h"

#include "core/error.h"
#include "core/sort.h"
#include "store/checksum.h"

#include <string.h>

struct fpi_record_block {
    fpi_record_block *older;
    size_t used;
    uint8_t bytes[FPI_BATCH_BLOCK];
};

fpi_status fpi_batch_add(fpi_batch *batch, fpi_entry entry, fpi_error *error) {
    size_t size = fpi_record_size(entry.record);
    fpi_record_block *block = batch->blocks;
    if (!block || block->used + size > sizeof block->bytes) {
        block = batch->host->allocate(batch->host, sizeof *block, error);
        if (!block)
            return FPI_ERROR_MEMORY;
        block->older = batch->blocks;
        block->used = 0;
        batch->blocks = block;
    }
    entry.record = memcpy(block->bytes + block->used, entry.record, size);
    block->used += size;
    batch->count++;
    return fpi_buffer_append(batch->host, &batch->entries, &entry, sizeof entry, error);
}

static uint64_t key_of(const fpi_entry *entry, fpi_key_kind kind) {
    return kind == FPI_BY_ID ? entry->id : entry->subject;
}

static uint32_t *head_for(const fpi_chains *chains, uint64_t key) {
    return &chains->links[(fpi_stir(0, key) >> 32) % chains->capacity];
}

static fpi_status update_chains(fpi_batch *batch, fpi_key_kind kind, fpi_error *error) {
    fpi_chains *chains = &batch->chains[kind];
    const fpi_entry *entries = batch->entries.data;
    size_t count = batch->entries.size / sizeof *entries;
    if (count > chains->capacity) {
        batch->host->release(batch->host, chains->links);
        *chains = (fpi_chains){fpi_host_zeroed(batch->host, 4 * count * sizeof(uint32_t), error),
                               2 * count, 0};
        if (!chains->links)
            return FPI_ERROR_MEMORY;
    }
    for (; chains->count < count; chains->count++) {
        uint64_t key = key_of(&entries[chains->count], kind);
        if (kind == FPI_BY_SUBJECT && key == FPI_NO_SUBJECT)
            continue;
        uint32_t *head = head_for(chains, key);
        chains->links[chains->capacity + chains->count] = *head;
        *head = (uint32_t)chains->count + 1;
    }
    return FPI_OK;
}

fpi_status fpi_batch_drop(fpi_batch *batch, fpi_key_kind kind, uint64_t key, fpi_error *error) {
    if (batch->count == 0)
        return FPI_OK;
    FPI_TRY(update_chains(batch, kind, error));
    const fpi_chains *chains = &batch->chains[kind];
    for (uint32_t *link = head_for(chains, key); *link != 0;) {
        fpi_entry *entry = (fpi_entry *)batch->entries.data + *link - 1;
        uint32_t *next = &chains->links[chains->capacity + *link - 1];
        if (key_of(entry, kind) != key) {
            link = next;
            continue;
        }
        batch->count -= entry->record != NULL;
        entry->record = NULL;
        *link = *next;
    }
    return FPI_OK;
}

void fpi_batch_close(fpi_batch *batch) {
    fpi_entry *entries = batch->entries.data;
    for (size_t from = 0, to = 0; to < batch->count; from++)
        if (entries[from].record)
            entries[to++] = entries[from];
    batch->entries.size = batch->count * sizeof *entries;
    for (int kind = 0; kind < FPI_KEY_KINDS; kind++) {
        if (batch->chains[kind].links)
            batch->host->release(batch->host, batch->chains[kind].links);
        batch->chains[kind] = (fpi_chains){0};
    }
}

fpi_status fpi_batch_sort(fpi_batch *batch, fpi_error *error) {
    fpi_entry *entries = batch->entries.data;
    size_t count = batch->count;
    fpi_keyed *order = batch->host->allocate(batch->host, 2 * count * sizeof *order, error);
    if (!order)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        order[i] = (fpi_keyed){entries[i].id, i};
    fpi_sort(order, order + count, count);
    /* In place, one cycle of the permutation at a time. */
    for (size_t start = 0; start < count; start++) {
        fpi_entry displaced = entries[start];
        for (size_t to = start, from; (from = order[to].value) != to; to = from) {
            entries[to] = from == start ? displaced : entries[from];
            order[to].value = to;
        }
    }
    batch->host->release(batch->host, order);
    return FPI_OK;
}

void fpi_batch_clear(fpi_batch *batch) {
    if (!batch->host)
        return;
    while (batch->blocks) {
        fpi_record_block *block = batch->blocks;
        batch->blocks = block->older;
        batch->host->release(batch->host, block);
    }
    batch->count = 0;
    fpi_batch_close(batch);
    fpi_buffer_release(batch->host, &batch->entries);
}
