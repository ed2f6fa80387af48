/* Cappelli's similarity of one query cylinder to a run of postings, one posting to a lane. */
#include "backends/mcc/paper/paper.h"

#include "core/buffer.h"
#include "simd/bits.h"
#include "simd/lanes.h"

enum { CACHE_LINE = 64, PREFETCH_BLOCKS = 2 };

/* For each cell, how many of its five bits are set, as binary digits. */
typedef struct digits {
    vu32 ones, twos, fours;
} digits;

VECTOR_INLINE digits count_sections(const vu32 words[MCC_SECTIONS]) {
    vu32 first_carries, second_carries;
    vu32 ones = vu32_add_bits(words[0], words[1], words[2], &first_carries);
    ones = vu32_add_bits(ones, words[3], words[4], &second_carries);
    return (digits){ones, first_carries ^ second_carries, first_carries & second_carries};
}

/* The set bits of all sections, in the cells of the mask. */
VECTOR_INLINE vu32 tally_within(digits counts, vu32 mask) {
    vu32 fours = vu32_tally(counts.fours & mask), twos = vu32_tally(counts.twos & mask);
    return vu32_tally(counts.ones & mask) + ((twos + fours + fours) << 1);
}

VECTOR_INLINE vf32 root_of(vi32 counts) {
    return vf32_sqrt(__builtin_convertvector(counts, vf32));
}

VECTOR_INLINE vi32 grade_lanes(const fpi_mcc_record *query, const digits *query_counts,
                               fpi_mcc_rules rules, const fpi_mcc_block *block, size_t lane) {
    vi32 shared = {0}, ours = {0}, theirs = {0};
    vu32 cells = {0};
    for (size_t word = 0; word < MCC_SECTION_WORDS; word++) {
        vu32 stored[MCC_SECTIONS], both[MCC_SECTIONS];
        for (size_t s = 0; s < MCC_SECTIONS; s++) {
            stored[s] = vu32_load(block->code[s * MCC_SECTION_WORDS + word] + lane);
            both[s] = stored[s] & query->code[s * MCC_SECTION_WORDS + word];
        }
        vu32 mask = vu32_load(block->mask[word] + lane) & query->mask[word];
        cells += vu32_tally(mask);
        shared += vu32_tally_total(tally_within(count_sections(both), mask));
        theirs += vu32_tally_total(tally_within(count_sections(stored), mask));
        ours += vu32_tally_total(tally_within(query_counts[word], mask));
    }
    vi32 turn = (vi32)((vu32_load(block->angle + lane) - query->angle) << 16) >> 16;
    vi32 matchable = (vu32_tally_total(cells) >= rules.least_cells) & (ours + theirs > 0) &
                     (turn <= rules.most_turn) & (turn >= -rules.most_turn);
    vf32 norms = vf32_choose(matchable, root_of(ours) + root_of(theirs), vf32_splat(1));
    vf32 similarity = 1 - root_of(ours + theirs - 2 * shared) / norms;
    vi32 grades = __builtin_convertvector(similarity * (float)MCC_GRADE_STEPS + 1.5F, vi32);
    return vi32_choose(matchable, grades, vi32_splat(rules.unmatchable_grade));
}

VECTOR_INLINE bool may_rise(const uint32_t *prints, uint32_t first, uint32_t end,
                            const uint16_t *best) {
    for (size_t lane = 0; lane < LANES32; lane++)
        if (prints[lane] >= first && prints[lane] < end && best[prints[lane]] < MCC_TOP_GRADE)
            return true;
    return false;
}

static void grade(const fpi_mcc_record *query, fpi_mcc_rules rules, const fpi_mcc_block *blocks,
                  fpi_posting_run run, uint32_t first, uint32_t end, uint16_t *best) {
    digits query_counts[MCC_SECTION_WORDS];
    for (size_t word = 0; word < MCC_SECTION_WORDS; word++) {
        vu32 words[MCC_SECTIONS];
        for (size_t s = 0; s < MCC_SECTIONS; s++)
            words[s] = vu32_splat(query->code[s * MCC_SECTION_WORDS + word]);
        query_counts[word] = count_sections(words);
    }
    for (size_t start = run.first - run.first % LANES32; start < run.end; start += LANES32) {
        const fpi_mcc_block *block = blocks + start / MCC_BLOCK;
        size_t lane = start % MCC_BLOCK, share = sizeof *block / MCC_BLOCK;
        /* A block's rows are read out of order, which defeats the hardware's prefetcher. */
        const char *ahead = (const char *)(blocks + FPI_MIN(start / MCC_BLOCK + PREFETCH_BLOCKS,
                                                            (run.end - 1) / MCC_BLOCK));
        for (size_t byte = 0; byte < share * LANES32; byte += CACHE_LINE)
            __builtin_prefetch(ahead + lane * share + byte);
        if (!may_rise(block->print + lane, first, end, best))
            continue;
        int32_t grades[LANES32];
        vi32_store(grades, grade_lanes(query, query_counts, rules, block, lane));
        for (size_t i = FPI_MAX(start, run.first); i < FPI_MIN(start + LANES32, run.end); i++) {
            uint32_t print = block->print[i % MCC_BLOCK];
            if (print >= first && print < end)
                best[print] = (uint16_t)FPI_MAX(best[print], grades[i - start]);
        }
    }
}

const fpi_mcc_paper_kernels FPI_KERNELS(fpi_mcc_paper) = {grade};
