/* How two prints match, for `compare` and `search --explain`. */
#ifndef CLI_MATCH_H
#define CLI_MATCH_H

#include "job.h"

/* The cells that set_match() fills, in this order. */
#define MATCH_COLUMNS(level, part)                                                                 \
    {"rotation", 0, CELL_NUMBER, level, NOT_IN_TABLE | (part)},                                    \
        {"shift_x", 0, CELL_NUMBER, level, NOT_IN_TABLE | (part)},                                 \
        {"shift_y", 0, CELL_NUMBER, level, NOT_IN_TABLE | (part)}, {                               \
        "pairs", 0, CELL_NUMBER, level, NOT_IN_TABLE | (part)                                      \
    }

enum { MATCH_COLUMN_COUNT = 4 };

struct match_text {
    char pairs[FPI_MAX_MINUTIAE * sizeof "[1999, 1999], " + 2];
    char pose[128];
};

/* Fills the cells from `column` on, which `text` then holds. */
void set_match(struct listing *listing, int column, const fpi_match *match,
               struct match_text *text);

/* Sets the cell of a rate, and the next one, which says whether it is extrapolated. */
void set_marked_rate(struct listing *listing, int column, double rate, uint32_t flags);

/* Explains the mark under a table in which `flags`, of all its rates together, show one. */
void explain_marks(const struct listing *listing, uint32_t flags);

#endif
