/*
 * Cell codes are stored a column to a bit, so a scan reads only the dozen bits that the query asks
 * about. It counts them in binary, with one vector for each digit and one bit for each posting.
 */
#include "backends/mcc/tuned/tuned.h"

#include "simd/bits.h"

enum { DIGITS = 5, LINE_BYTES = 64, PREFETCH_BYTES = 4 * LINE_BYTES };

/* Counters start `least_hits` short of overflowing: the carry marks a pass, the rest its surplus.
 */
VECTOR_INLINE void count_vector(const uint8_t *const *columns, uint32_t count, size_t byte,
                                const vu32 *start, size_t word, fpi_mcc_scan *scan) {
    vu32 digits[DIGITS], passed = {0};
    for (size_t digit = 0; digit < DIGITS; digit++)
        digits[digit] = start[digit];
    for (uint32_t i = 0; i < count; i += 2) {
        vu32 carries, second = i + 1 < count ? vu32_load(columns[i + 1] + byte) : (vu32){0};
        digits[0] = vu32_add_bits(digits[0], vu32_load(columns[i] + byte), second, &carries);
        for (size_t digit = 1; digit < DIGITS; digit++) {
            digits[digit] ^= carries;
            carries &= ~digits[digit];
        }
        passed |= carries;
    }
    vu32_store(scan->passed + word, passed);
    for (size_t digit = 0; digit < DIGITS - 1; digit++)
        vu32_store(scan->surplus[digit] + word, digits[digit] | digits[DIGITS - 1]);
}

static void count_hits(const fpi_segment *segment, size_t base, size_t end,
                       const fpi_mcc_question *question, uint32_t least_hits, fpi_mcc_scan *scan) {
    size_t stride = fpi_column_bytes(fpi_postings_count(segment));
    const uint8_t *columns[MCC_MOST_ASKED];
    uint32_t count = question->cell_count;
    for (uint32_t i = 0; i < count; i++)
        columns[i] = segment->sections[2].bytes + question->cells[i] * stride + base / 8;
    vu32 start[DIGITS];
    for (size_t digit = 0; digit < DIGITS; digit++)
        start[digit] = vu32_splat(-(-least_hits >> digit & 1));
    for (size_t line = 0; line * 8 < end - base; line += LINE_BYTES) {
        for (uint32_t i = 0; i < count; i++)
            __builtin_prefetch(columns[i] + line + PREFETCH_BYTES);
        for (size_t byte = line; byte < line + LINE_BYTES; byte += VECTOR_BYTES)
            count_vector(columns, count, byte, start, byte / 8, scan);
    }
}

/* Lists the passes from `first` to before `end`, four at a time to spare the branch predictor. */
static size_t list_passes(size_t first, size_t end, fpi_mcc_scan *scan) {
    scan->passed[first / 64] &= UINT64_MAX << first % 64;
    scan->passed[(end - 1) / 64] &= UINT64_MAX >> (63 - (end - 1) % 64);
    size_t count = 0;
    for (size_t word = first / 64; word * 64 < end; word++) {
        uint64_t bits = scan->passed[word];
        uint16_t *next = scan->chosen + count;
        count += (size_t)__builtin_popcountll(bits);
        do {
            for (int i = 0; i < 4; i++, bits &= bits - 1)
                *next++ = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(bits | 1ULL << 63));
        } while (bits);
    }
    return count;
}

static size_t scan_run(const fpi_segment *segment, fpi_posting_run run, const fpi_mcc_asker *asker,
                       fpi_mcc_visit visit, const fpi_mcc_worth *worth, fpi_mcc_scan *scan) {
    enum { PREFETCH_POSTINGS = 24 };
    size_t base = run.first - run.first % MCC_LINE_POSTINGS, votes = 0;
    count_hits(segment, base, run.end, &asker->question, visit.least_hits, scan);
    size_t count = list_passes(run.first - base, run.end - base, scan);
    const fpi_mcc_posting *postings = (const fpi_mcc_posting *)segment->sections[1].bytes + base;
    for (size_t i = 0; i < FPI_MIN(count, (size_t)PREFETCH_POSTINGS); i++)
        __builtin_prefetch(postings + scan->chosen[i]);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(postings + scan->chosen[FPI_MIN(i + PREFETCH_POSTINGS, count - 1)]);
        size_t at = scan->chosen[i];
        int hits = visit.least_hits;
        for (size_t digit = 0; digit < DIGITS - 1; digit++)
            hits += (int)(scan->surplus[digit][at / 64] >> at % 64 & 1) << digit;
        fpi_mcc_posting posting = postings[at];
        scan->places[votes] = posting.place;
        votes += fpi_mcc_judge(worth, asker, visit, posting, hits, scan->marks + votes);
    }
    return votes;
}

const fpi_mcc_scan_kernels FPI_KERNELS(fpi_mcc_scan) = {scan_run};
