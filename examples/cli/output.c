#include "output.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 2048, FACT_NAME_WIDTH = 18 };

static void put_json_text(const char *text) {
    putchar('"');
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    putchar('"');
}

static void put_json_member(const char *name, cell_kind kind, const char *value) {
    /* JavaScript and jq would round a larger number, and so name another person. */
    const uint64_t largest_exact = (UINT64_C(1) << 53) - 1;
    printf("\"%s\": ", name);
    if (kind == CELL_TEXT || (kind == CELL_ID && strtoull(value, NULL, 10) > largest_exact))
        put_json_text(value);
    else
        fputs(*value ? value : "null", stdout);
}

static void put_cell(const struct listing *listing, const struct column *column, const char *text) {
    if (listing->format == FORMAT_TABLE)
        printf("%s%*s", column == listing->columns ? "" : "  ", column->width, text);
    else if (listing->format == FORMAT_TSV)
        printf("%s%s", column == listing->columns ? "" : "\t", text);
    else if (column != listing->columns) {
        fputs(column != listing->columns + 1 ? ", " : listing->rows ? ",\n  {" : "\n  {", stdout);
        put_json_member(column->name, column->kind, text);
    }
}

static void put_header(const struct listing *listing) {
    if (listing->format == FORMAT_JSON) {
        putchar('[');
        return;
    }
    for (const struct column *column = listing->columns; column->name; column++)
        put_cell(listing, column, column->name);
    putchar('\n');
}

void listing_group(struct listing *listing, const char *members, ...) {
    if (listing->groups == 0)
        put_header(listing);
    if (listing->format == FORMAT_JSON) {
        printf("%s{\"%s\": %" PRIu64 ", ", listing->groups ? "]},\n " : "", listing->columns->name,
               listing->groups);
        va_list arguments;
        va_start(arguments, members);
        vprintf(members, arguments);
        va_end(arguments);
        printf(", \"%s\": [", listing->rows_name);
    }
    listing->groups++;
    listing->rows = 0;
}

void listing_row(struct listing *listing, const char *cells, ...) {
    char line[LONGEST_LINE], *rest = line;
    int used = snprintf(line, sizeof line, "%" PRIu64 "\t", listing->groups - 1);
    va_list arguments;
    va_start(arguments, cells);
    vsnprintf(line + used, sizeof line - (size_t)used, cells, arguments);
    va_end(arguments);
    for (const struct column *column = listing->columns; column->name; column++)
        put_cell(listing, column, strsep(&rest, "\t"));
    putchar(listing->format == FORMAT_JSON ? '}' : '\n');
    listing->rows++;
}

void listing_remark(const struct listing *listing, const char *remark) {
    if (listing->format == FORMAT_TABLE)
        printf("%*" PRIu64 "  %s\n", listing->columns->width, listing->groups - 1, remark);
}

void listing_end(const struct listing *listing) {
    if (listing->format == FORMAT_JSON)
        puts("]}]");
}

void fact(struct facts *facts, const char *name, cell_kind kind, const char *value, ...) {
    char text[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, value);
    vsnprintf(text, sizeof text, value, arguments);
    va_end(arguments);
    if (facts->format == FORMAT_JSON) {
        fputs(facts->count ? ",\n  " : "{\n  ", stdout);
        put_json_member(name, kind, text);
    } else if (facts->format == FORMAT_TSV) {
        printf("%s%s\t%s\n", facts->count ? "" : "name\tvalue\n", name, text);
    } else {
        for (const char *letter = name; *letter; letter++)
            putchar(*letter == '_' ? ' ' : *letter);
        printf("%*s%s\n", FACT_NAME_WIDTH - (int)strlen(name), "", *text ? text : "none");
    }
    facts->count++;
}

void facts_end(const struct facts *facts) {
    if (facts->format == FORMAT_JSON)
        puts("\n}");
}
