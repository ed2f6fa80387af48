#include "backends/mcc/packing.h"

#include "core/buffer.h"
#include "core/error.h"

#include <string.h>

enum {
    POSTINGS_PER_TASK = MCC_LINE_POSTINGS, /* whole blocks, and a cache line of each column */
    BYTES_PER_WRITE = 1 << 21,
    PREFETCH_POSTINGS = 24
};

typedef struct packing {
    fpi_sorted_records sorted;
    size_t first_posting, offset;
    uint8_t *packed;
} packing;

static const uint8_t *fetch_fields(const packing *work, size_t posting, size_t bytes) {
    const fpi_sorted_records *sorted = &work->sorted;
    size_t ahead = FPI_MIN(posting + PREFETCH_POSTINGS, sorted->count - 1);
    size_t record_bytes = sorted->profile->record_bytes;
    const uint8_t *fields = sorted->records + work->offset;
    __builtin_prefetch(fields + sorted->order[ahead] * record_bytes);
    __builtin_prefetch(fields + sorted->order[ahead] * record_bytes + bytes - 1);
    return fields + sorted->order[posting] * record_bytes;
}

static inline void spread(uint8_t *to, const uint8_t *from, fpi_blocked_part part, size_t element) {
    for (size_t byte = 0; byte < part.bytes; byte += element)
        memcpy(to + byte * part.block, from + byte, element);
}

static void fill_blocks(void *argument, size_t item, uint32_t worker) {
    (void)worker;
    const packing *work = argument;
    fpi_blocked_part part = work->sorted.profile->blocked;
    size_t first = work->first_posting + item * POSTINGS_PER_TASK;
    size_t count = FPI_MIN(work->sorted.count - first, (size_t)POSTINGS_PER_TASK);
    uint8_t *packed = work->packed + item * POSTINGS_PER_TASK * part.bytes;
    if (count < POSTINGS_PER_TASK)
        memset(packed, 0, (size_t)POSTINGS_PER_TASK * part.bytes);
    for (size_t i = 0; i < count; i++) {
        size_t lane = (uint32_t)i % part.block;
        uint8_t *to = packed + (i - lane) * part.bytes + lane * part.element;
        const uint8_t *from = fetch_fields(work, first + i, part.bytes);
        /* With constant sizes the copies become plain moves. */
        if (part.element == sizeof(uint16_t))
            spread(to, from, part, sizeof(uint16_t));
        else
            spread(to, from, part, sizeof(uint32_t));
    }
}

size_t fpi_blocked_bytes(const fpi_mcc_profile *profile, size_t postings) {
    size_t block = profile->blocked.block;
    return (postings + block - 1) / block * block * profile->blocked.bytes;
}

static size_t tasks_for(size_t postings) {
    return (postings + POSTINGS_PER_TASK - 1) / POSTINGS_PER_TASK;
}

static fpi_status write_blocks(const fpi_host *host, packing *work, fpi_sink *sink,
                               fpi_error *error) {
    const fpi_mcc_profile *profile = work->sorted.profile;
    size_t step =
        (size_t)BYTES_PER_WRITE / POSTINGS_PER_TASK / profile->blocked.bytes * POSTINGS_PER_TASK;
    work->offset = profile->blocked.offset;
    FPI_TRY(sink->next_section(sink, error));
    for (; work->first_posting < work->sorted.count; work->first_posting += step) {
        size_t count = FPI_MIN(work->sorted.count - work->first_posting, step);
        host->parallel_for(host, tasks_for(count), fill_blocks, work);
        FPI_TRY(sink->write(sink, work->packed, fpi_blocked_bytes(profile, count), error));
    }
    return FPI_OK;
}

/* Swaps the corners of ever smaller squares. */
static void transpose_bits(uint64_t rows[64]) {
    uint64_t low = UINT32_MAX;
    for (size_t side = 32; side > 0; side /= 2, low ^= low << side)
        for (size_t square = 0; square < 64; square += 2 * side)
            for (size_t row = square; row < square + side; row++) {
                uint64_t swapped = (rows[row] >> side ^ rows[row + side]) & low;
                rows[row] ^= swapped << side;
                rows[row + side] ^= swapped;
            }
}

static void fill_columns(void *argument, size_t item, uint32_t worker) {
    (void)worker;
    const packing *work = argument;
    size_t first = item * POSTINGS_PER_TASK, stride = fpi_column_bytes(work->sorted.count);
    uint64_t words[POSTINGS_PER_TASK] = {0};
    for (size_t i = 0; i < FPI_MIN(work->sorted.count - first, (size_t)POSTINGS_PER_TASK); i++)
        memcpy(words + i, fetch_fields(work, first + i, sizeof *words), sizeof *words);
    for (size_t i = 0; i < POSTINGS_PER_TASK; i += 64)
        transpose_bits(words + i);
    for (size_t column = 0; column < 64; column++)
        for (size_t i = 0; i < POSTINGS_PER_TASK; i += 64)
            memcpy(work->packed + column * stride + (first + i) / 8, words + i + column,
                   sizeof *words);
}

static fpi_status write_columns(const fpi_host *host, packing *work, fpi_sink *sink,
                                fpi_error *error) {
    fpi_sliced_part part = work->sorted.profile->sliced;
    FPI_TRY(sink->next_section(sink, error));
    for (size_t word = 0; word < part.words; word++) {
        work->offset = part.offset + word * sizeof(uint64_t);
        host->parallel_for(host, tasks_for(work->sorted.count), fill_columns, work);
        FPI_TRY(sink->write(sink, work->packed, 64 * fpi_column_bytes(work->sorted.count), error));
    }
    return FPI_OK;
}

fpi_status fpi_pack(const fpi_host *host, const fpi_sorted_records *sorted, fpi_sink *sink,
                    fpi_error *error) {
    bool sliced = sorted->profile->sliced.words > 0;
    size_t bytes = sliced ? 64 * fpi_column_bytes(sorted->count) : 0;
    packing work = {.sorted = *sorted};
    work.packed = host->allocate(host, FPI_MAX(bytes, (size_t)BYTES_PER_WRITE), error);
    if (!work.packed)
        return FPI_ERROR_MEMORY;
    fpi_status status = write_blocks(host, &work, sink, error);
    if (status == FPI_OK && sliced)
        status = write_columns(host, &work, sink, error);
    host->release(host, work.packed);
    return status;
}
