/* Results on standard output, as a table, TSV or JSON. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(place) __attribute__((format(printf, place, (place) + 1)))

typedef enum output_format { FORMAT_TABLE, FORMAT_TSV, FORMAT_JSON } output_format;

/* A number is any value that JSON takes as it is. An id is quoted there if it is large. */
typedef enum cell_kind { CELL_NUMBER, CELL_TEXT, CELL_ID } cell_kind;

enum {
    NOT_IN_TABLE = 1 << FORMAT_TABLE,
    NOT_IN_TSV = 1 << FORMAT_TSV,
    NOT_IN_JSON = 1 << FORMAT_JSON,
    FIRST_PART = 1 << 3, /* from here on, a command's own parts of a listing */
    MOST_COLUMNS = 32,
    MOST_LEVELS = 3,
};

struct column {
    const char *name; /* NULL after the last. JSON leaves out what its level's name says. */
    int width;        /* in a table; 0 sets the text against the left */
    cell_kind kind;
    int level;       /* how deep JSON nests it, from 0 */
    unsigned traits; /* the formats that lack it, and the part that it belongs to */
};

/*
 * Rows, which may come in nested groups such as each query's candidates. A cell keeps its value
 * until it is set again, so that a flat format repeats a group's cells on each of its lines.
 */
struct listing {
    output_format format;
    const struct column *columns;
    unsigned omitted;                   /* parts */
    const char *lists[MOST_LEVELS - 1]; /* JSON's key for what each level holds, or NULL */

    const char *cells[MOST_COLUMNS]; /* NULL is a missing value */
    char digits[MOST_COLUMNS][32];
    int depth; /* JSON's open lists */
    bool begun, list_has_items;
};

/* `text` is lent until the cell has been written. */
void set_text(struct listing *listing, int column, const char *text);
void set_integer(struct listing *listing, int column, uint64_t value);
void set_hundredths(struct listing *listing, int column, float coordinate);
void set_flag(struct listing *listing, int column, bool value);
PRINTF_LIKE(3) void set_number(struct listing *listing, int column, const char *format, ...);

/* Leave the cell missing for no subject, and for a score or a rate that is not finite. */
void set_subject(struct listing *listing, int column, uint64_t subject);
void set_score(struct listing *listing, int column, double score);
void set_rate(struct listing *listing, int column, double rate);

/* Clears the cells from `level` down. */
void listing_clear(struct listing *listing, int level);

/* In JSON, writes the cells of `level` as the next object there. */
void listing_object(struct listing *listing, int level);

/* In a table or TSV, writes all cells as a line. */
void listing_line(struct listing *listing);

/* Both. */
void listing_row(struct listing *listing, int level);

/* In a table, a line of `text` beside the first column's cell, and `more` unless it is NULL. */
void listing_remark(struct listing *listing, const char *text, const char *more);

void listing_end(struct listing *listing);

/* Named values. */
struct facts {
    output_format format;
    size_t count;
};

/* An empty number is JSON's null. */
PRINTF_LIKE(4)
void fact(struct facts *facts, const char *name, cell_kind kind, const char *value, ...);

/* For a value of any length, which the caller writes before it calls fact_end(). */
void fact_begin(struct facts *facts, const char *name);
void fact_end(const struct facts *facts);

void facts_end(const struct facts *facts);

#endif
