#include "backends/triplet/tuned/earlier.h"

#include "backends/votes.h"
#include "core/error.h"

#include <string.h>

/* One form of a segment whose directory has been checked. */
typedef struct form_reader {
    const uint8_t *words; /* aligned to 2 only */
    const uint16_t *details;
    const uint32_t *numbers;
    uint32_t print_count;
    fpi_keyed_posting *next;
} form_reader;

uint32_t *fpi_renumber_earlier(const fpi_host *host, const fpi_print_source *prints,
                               fpi_error *error) {
    size_t size = prints->earlier->slot_count * sizeof(uint32_t);
    uint32_t *numbers = host->allocate(host, size, error);
    if (!numbers)
        return NULL;
    memset(numbers, 0xFF, size);
    for (uint32_t number = 0; number < prints->count; number++)
        if (prints->earlier_slots[number] != UINT32_MAX)
            numbers[prints->earlier_slots[number]] = number;
    return numbers;
}

static void read_cell(form_reader *reader, uint32_t cell, uint32_t first, uint32_t end) {
    form_reader from = *reader;
    for (uint32_t i = first; i < end; i++) {
        uint32_t word;
        memcpy(&word, from.words + i * sizeof word, sizeof word);
        uint32_t old = word % FPI_VOTE_SEGMENT_PRINTS;
        uint32_t number = old < from.print_count ? from.numbers[old] : UINT32_MAX;
        *from.next = fpi_key_posting(word - old + number, from.details[i], cell);
        from.next += number != UINT32_MAX;
    }
    reader->next = from.next;
}

fpi_status fpi_read_earlier(const fpi_host *host, const fpi_segment *segment,
                            const uint32_t *numbers, size_t form, fpi_buffer *postings,
                            fpi_error *error) {
    const fpi_section *sections = segment->sections;
    const fpi_form *listed = (const fpi_form *)sections[FPI_FORM_STARTS].bytes + form;
    uint32_t first = listed[0].first_posting, last = listed[1].first_posting;
    if (first == last)
        return FPI_OK;
    FPI_TRY(fpi_buffer_reserve(host, postings,
                               postings->size + (size_t)(last - first) * sizeof(fpi_keyed_posting),
                               error));
    const uint8_t *words = sections[FPI_POSTINGS].bytes + (size_t)first * FPI_POSTING_BYTES;
    form_reader reader = {words, (const uint16_t *)(words + (last - first) * sizeof(uint32_t)),
                          numbers + segment->first_slot, segment->print_count,
                          (fpi_keyed_posting *)((uint8_t *)postings->data + postings->size)};
    size_t size = fpi_cell_size(segment->print_count);
    const fpi_row *row = (const fpi_row *)sections[FPI_ROWS].bytes + listed->first_row;
    for (uint64_t rows = listed->rows; rows; rows &= rows - 1, row++) {
        const uint8_t *entry = sections[FPI_CELL_STARTS].bytes + row->first_cell * size;
        for (uint64_t cells = row->cells; cells; cells &= cells - 1, entry += size) {
            uint32_t start = *(const uint32_t *)entry, end = *(const uint32_t *)(entry + size);
            read_cell(&reader, __builtin_ctzll(rows) * FPI_ROW_CELLS + __builtin_ctzll(cells),
                      FPI_CLAMP(start, first, last) - first, FPI_CLAMP(end, first, last) - first);
        }
    }
    postings->size = (size_t)((uint8_t *)reader.next - (uint8_t *)postings->data);
    return FPI_OK;
}
