/* Results on standard output, as a table, TSV or JSON. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(place) __attribute__((format(printf, place, (place) + 1)))

typedef enum output_format { FORMAT_TABLE, FORMAT_TSV, FORMAT_JSON } output_format;

typedef enum cell_kind { CELL_NUMBER, CELL_TEXT, CELL_ID } cell_kind;

struct column {
    const char *name; /* NULL after the last */
    int width;
    cell_kind kind;
};

/* Rows in groups, such as each query's candidates. The first column numbers the groups. */
struct listing {
    output_format format;
    const struct column *columns;
    const char *rows_name; /* JSON's key for a group's rows */
    uint64_t groups, rows;
};

/* Starts the next group. `members` are its further JSON members. */
PRINTF_LIKE(2) void listing_group(struct listing *listing, const char *members, ...);

/* `cells` are those after the group's number, with tabs between. */
PRINTF_LIKE(2) void listing_row(struct listing *listing, const char *cells, ...);

/* Tells the reader of a table why the group has no rows. */
void listing_remark(const struct listing *listing, const char *remark);
void listing_end(const struct listing *listing);

/* Named values. */
struct facts {
    output_format format;
    size_t count;
};

/* An empty number is JSON's null. */
PRINTF_LIKE(4)
void fact(struct facts *facts, const char *name, cell_kind kind, const char *value, ...);
void facts_end(const struct facts *facts);

#endif
