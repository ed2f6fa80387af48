#include "output.h"

#include "text.h"

#include <fpindex.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FACT = 2048, FACT_NAME_WIDTH = 20 };

static void put(const char *text) {
    while (*text)
        putchar_unlocked(*text++);
}

static void put_against_right(const char *text, int width) {
    for (int gap = width - (int)strlen(text); gap > 0; gap--)
        putchar_unlocked(' ');
    put(text);
}

static void put_value(output_format format, cell_kind kind, const char *value) {
    /* JavaScript and jq would round a larger number, and so name another person. */
    const uint64_t largest_exact = (UINT64_C(1) << 53) - 1;
    if (!value)
        put(format == FORMAT_JSON ? "null" : "");
    else if (kind == CELL_TEXT)
        put_text(stdout, format, value);
    else if (kind == CELL_ID && format == FORMAT_JSON && strtoull(value, NULL, 10) > largest_exact)
        printf("\"%s\"", value);
    else
        put(value);
}

void set_text(struct listing *listing, int column, const char *text) {
    listing->cells[column] = text;
}

void set_number(struct listing *listing, int column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(listing->digits[column], sizeof *listing->digits, format, arguments);
    va_end(arguments);
    set_text(listing, column, listing->digits[column]);
}

/* By hand, since printf() would take most of the time of a long listing. */
static void set_digits(struct listing *listing, int column, bool negative, uint64_t value,
                       int decimals) {
    char *at = listing->digits[column] + sizeof *listing->digits;
    *--at = '\0';
    for (int place = 0; value || place <= decimals; place++, value /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + value % 10);
    }
    if (negative)
        *--at = '-';
    set_text(listing, column, at);
}

void set_integer(struct listing *listing, int column, uint64_t value) {
    set_digits(listing, column, false, value, 0);
}

void set_hundredths(struct listing *listing, int column, float coordinate) {
    set_digits(listing, column, coordinate < 0, (uint64_t)(fabs(coordinate * 100.0) + 0.5), 2);
}

void set_flag(struct listing *listing, int column, bool value) {
    static const char *const words[][2] = {[FORMAT_TABLE] = {"no", "yes"},
                                           [FORMAT_TSV] = {"0", "1"},
                                           [FORMAT_JSON] = {"false", "true"}};
    set_text(listing, column, words[listing->format][value]);
}

void set_subject(struct listing *listing, int column, uint64_t subject) {
    set_integer(listing, column, subject);
    if (subject >= (uint64_t)FPI_SUBJECT_SAME)
        set_text(listing, column, NULL);
}

static void set_real(struct listing *listing, int column, int digits, double value) {
    set_number(listing, column, "%.*g", digits, value);
    if (!isfinite(value))
        set_text(listing, column, NULL);
}

void set_score(struct listing *listing, int column, double score) {
    set_real(listing, column, 9, score);
}

void set_rate(struct listing *listing, int column, double rate) {
    set_real(listing, column, listing->format == FORMAT_TABLE ? 2 : 9, rate);
}

void listing_clear(struct listing *listing, int level) {
    for (int i = 0; listing->columns[i].name; i++)
        if (listing->columns[i].level >= level)
            set_text(listing, i, NULL);
}

static bool is_shown(const struct listing *listing, const struct column *column) {
    return !(column->traits & (listing->omitted | 1U << listing->format));
}

static void put_line(const struct listing *listing, bool header) {
    bool table = listing->format == FORMAT_TABLE;
    for (int i = 0; listing->columns[i].name; i++) {
        const struct column *column = &listing->columns[i];
        const char *text = header ? column->name : listing->cells[i];
        if (!is_shown(listing, column))
            continue;
        if (i)
            put(table ? "  " : "\t");
        if (table && (column->width || !text))
            put_against_right(text ? text : "-", column->width);
        else
            put_value(listing->format, column->kind, text);
    }
    putchar('\n');
}

/* Nothing is written before the first result, so that an early failure leaves no output. */
static void begin(struct listing *listing) {
    if (listing->begun)
        return;
    listing->begun = true;
    if (listing->format == FORMAT_JSON)
        putchar('[');
    else
        put_line(listing, true);
}

static void close_lists(struct listing *listing, int level) {
    for (; listing->depth > level; listing->depth--) {
        fputs("]}", stdout);
        listing->list_has_items = true;
    }
}

/* Among the members of a query, `query_label` is plain `label`. */
static const char *json_name(const struct listing *listing, const struct column *column) {
    const struct column *first = listing->columns;
    while (first->level != column->level)
        first++;
    size_t length = strlen(first->name);
    bool prefixed = strncmp(column->name, first->name, length) == 0 && column->name[length] == '_';
    return prefixed && listing->lists[0] ? column->name + length + 1 : column->name;
}

void listing_object(struct listing *listing, int level) {
    if (listing->format != FORMAT_JSON)
        return;
    begin(listing);
    close_lists(listing, level);
    if (listing->list_has_items || level > 0) {
        put(listing->list_has_items ? ",\n" : "\n");
        put_against_right("", 1 + level);
    }
    const char *separator = "{\"";
    for (int i = 0; listing->columns[i].name; i++) {
        const struct column *column = &listing->columns[i];
        if (column->level != level || !is_shown(listing, column))
            continue;
        put(separator);
        put(json_name(listing, column));
        put("\": ");
        put_value(FORMAT_JSON, column->kind, listing->cells[i]);
        separator = ", \"";
    }
    const char *list = level < MOST_LEVELS - 1 ? listing->lists[level] : NULL;
    if (list)
        printf(", \"%s\": [", list);
    else
        putchar('}');
    listing->depth += list != NULL;
    listing->list_has_items = list == NULL;
}

void listing_line(struct listing *listing) {
    if (listing->format == FORMAT_JSON)
        return;
    begin(listing);
    put_line(listing, false);
}

void listing_row(struct listing *listing, int level) {
    listing_object(listing, level);
    listing_line(listing);
}

void listing_remark(struct listing *listing, const char *text, const char *more) {
    if (listing->format != FORMAT_TABLE)
        return;
    begin(listing);
    printf("%*s  ", listing->columns->width, listing->cells[0]);
    put_text(stdout, FORMAT_TABLE, text);
    if (more) {
        fputs(": ", stdout);
        put_text(stdout, FORMAT_TABLE, more);
    }
    putchar('\n');
}

void listing_end(struct listing *listing) {
    begin(listing);
    close_lists(listing, 0);
    if (listing->format == FORMAT_JSON)
        puts("]");
}

void fact_begin(struct facts *facts, const char *name) {
    if (facts->format == FORMAT_JSON) {
        printf("%s\n  \"%s\": ", facts->count ? "," : "{", name);
    } else if (facts->format == FORMAT_TSV) {
        printf("%s%s\t", facts->count ? "" : "name\tvalue\n", name);
    } else {
        for (const char *letter = name; *letter; letter++)
            putchar(*letter == '_' ? ' ' : *letter);
        printf("%*s", FACT_NAME_WIDTH - (int)strlen(name), "");
    }
    facts->count++;
}

void fact_end(const struct facts *facts) {
    if (facts->format != FORMAT_JSON)
        putchar('\n');
}

void fact(struct facts *facts, const char *name, cell_kind kind, const char *value, ...) {
    char text[LONGEST_FACT];
    va_list arguments;
    va_start(arguments, value);
    vsnprintf(text, sizeof text, value, arguments);
    va_end(arguments);
    fact_begin(facts, name);
    if (facts->format == FORMAT_TABLE && !*text)
        fputs("none", stdout);
    else
        put_value(facts->format, kind, *text || kind == CELL_TEXT ? text : NULL);
    fact_end(facts);
}

void facts_end(const struct facts *facts) {
    if (facts->format == FORMAT_JSON)
        puts("\n}");
}
