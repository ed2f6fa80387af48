#include "mates.h"

#include "arguments.h"
#include "inputs.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 16384, MOST_FIELDS = 256 };

struct row {
    size_t count; /* up to the last field that is not empty */
    char *fields[MOST_FIELDS];
};

struct layout {
    char separator; /* 0 until the table has begun */
    size_t query, id, width;
};

struct parser {
    struct job *job;
    struct mates *mates;
    size_t capacity, line;
    struct layout layout;
    size_t doubtful_line; /* above the table, but possibly its header or its first row */
};

static char separator_of(const char *line) {
    for (const char *separator = "\t;,|"; *separator; separator++)
        if (strchr(line, *separator))
            return *separator;
    return ' ';
}

static char *trimmed(char *field) {
    static const char margin[] = " \t\"'";
    field += strspn(field, margin);
    for (char *end = field + strlen(field); end > field && strchr(margin, end[-1]);)
        *--end = 0;
    return field;
}

/* Cuts the line at each separator outside quotes. A run of blanks is one separator. */
static void split(char *line, char separator, struct row *row) {
    row->count = 0;
    for (size_t place = 0; line && place < MOST_FIELDS; place++) {
        char *end = line += strspn(line, " ");
        for (bool quoted = false; *end && (quoted || *end != separator); end++)
            quoted ^= *end == '"';
        char *next = *end ? end + 1 : NULL;
        *end = 0;
        row->fields[place] = trimmed(line);
        row->count = *row->fields[place] ? place + 1 : row->count;
        line = next;
    }
}

/* Compares letters and digits only, in any case. `names` has a space on both sides of each. */
static bool is_named(const char *field, const char *names) {
    char key[32] = " ";
    size_t length = 1;
    for (; *field && length < sizeof key - 2; field++)
        if (isalnum((unsigned char)*field))
            key[length++] = (char)tolower((unsigned char)*field);
    key[length] = ' ';
    return strstr(names, key);
}

/* How many of the row's fields have one of the names, and where the last of them is. */
static size_t find_column(const struct row *row, const char *names, size_t *place) {
    size_t found = 0;
    for (size_t i = 0; i < row->count; i++)
        if (is_named(row->fields[i], names)) {
            *place = i;
            found++;
        }
    return found;
}

static bool is_header(const struct row *row, struct layout *layout) {
    layout->width = row->count;
    return find_column(row, " query queryid querynumber probe probeid ", &layout->query) == 1 &&
           find_column(row, " id mate mateid galleryid ", &layout->id) == 1;
}

/* Spreadsheets and data frames add zero decimals. Three could be thousands, so those fail. */
static bool parse_whole(const char *text, uint64_t *value) {
    const char *rest = parse_digits(text, value);
    return rest && (!*rest || (strchr(".,", *rest) &&
                               (strcmp(rest + 1, "0") == 0 || strcmp(rest + 1, "00") == 0)));
}

static bool read_cell(struct parser *parser, const struct row *row, size_t place, const char *name,
                      uint64_t *value) {
    struct job *job = parser->job;
    if (place >= row->count || !*row->fields[place])
        return fail(job, "%s: line %zu: the %s is missing from column %zu", job->mates_path,
                    parser->line, name, place + 1);
    return parse_whole(row->fields[place], value) ||
           fail(job, "%s: line %zu: the %s \"%.40s\" is not a plain whole number below 2^64",
                job->mates_path, parser->line, name, row->fields[place]);
}

static bool add_pair(struct parser *parser, const struct row *row) {
    struct job *job = parser->job;
    struct mates *mates = parser->mates;
    struct mate pair = {.line = parser->line};
    if (row->count > parser->layout.width)
        return fail(job, "%s: line %zu: %zu columns in a table of %zu; give each mate its own row",
                    job->mates_path, parser->line, row->count, parser->layout.width);
    if (!read_cell(parser, row, parser->layout.query, "query", &pair.query) ||
        !read_cell(parser, row, parser->layout.id, "id", &pair.id))
        return false;
    if (mates->count == parser->capacity) {
        parser->capacity = 2 * parser->capacity + 64;
        struct mate *pairs = realloc(mates->pairs, parser->capacity * sizeof *pairs);
        if (!pairs)
            return fail(job, "%s: out of memory", job->mates_path);
        mates->pairs = pairs;
    }
    mates->pairs[mates->count++] = pair;
    return true;
}

static bool refuse_headless(const struct parser *parser) {
    return fail(parser->job,
                "%s: line %zu is neither a header that names the columns query and id once each, "
                "nor two whole numbers",
                parser->job->mates_path, parser->doubtful_line);
}

/* A line above the table is a title, unless it is the first row of a table with no header. */
static bool take_early_row(struct parser *parser, const struct row *row, char separator) {
    uint64_t number;
    bool numbered = parse_whole(row->fields[0], &number);
    if (row->count == 2 && numbered && parse_whole(row->fields[1], &number)) {
        parser->layout = (struct layout){separator, .query = 0, .id = 1, .width = 2};
        return parser->doubtful_line ? refuse_headless(parser) : add_pair(parser, row);
    }
    if (!parser->doubtful_line && (numbered || row->count == 2 || separator != ' '))
        parser->doubtful_line = parser->line;
    return true;
}

static bool take_line(struct parser *parser, char *line) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    line += strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0;
    bool comment = *line == '#' && strchr(" \t#", line[1]); /* a spreadsheet's #N/A is none */
    struct layout header = {.separator = parser->layout.separator};
    if (!header.separator)
        header.separator = separator_of(line);
    struct row row;
    split(line + comment, header.separator, &row);
    if (is_header(&row, &header) && !(comment && parser->mates->count)) {
        parser->layout = header;
        return true;
    }
    if (comment || row.count == 0)
        return true;
    return parser->layout.separator ? add_pair(parser, &row)
                                    : take_early_row(parser, &row, header.separator);
}

/* Lines end with LF, CRLF or CR. */
static bool take_lines(struct parser *parser, FILE *file) {
    struct job *job = parser->job;
    char line[LONGEST_LINE] = "";
    size_t length = 0;
    for (int previous = 0, byte = 0; byte != EOF; previous = byte) {
        byte = getc(file);
        if (byte == 0)
            return fail(job, "%s: line %zu: this is binary or UTF-16; save it as UTF-8 CSV or TSV",
                        job->mates_path, parser->line);
        if (length == sizeof line)
            return fail(job, "%s: line %zu is longer than %zu bytes", job->mates_path, parser->line,
                        sizeof line - 1);
        if (byte != '\n' && byte != '\r' && byte != EOF) {
            line[length++] = (char)byte;
        } else if (byte != '\n' || previous != '\r') {
            line[length] = 0;
            if (!take_line(parser, line))
                return false;
            length = 0;
            parser->line++;
        }
    }
    return !ferror(file) || fail(job, "%s: cannot read: %s", job->mates_path, strerror(errno));
}

static int compare_pairs(const void *left, const void *right) {
    const struct mate *a = left, *b = right;
    if (a->query != b->query)
        return a->query < b->query ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

bool read_mates(struct job *job, struct mates *mates) {
    FILE *file = fopen(input_path(job->mates_path), "r");
    if (!file)
        return fail(job, "%s: cannot open: %s", job->mates_path, strerror(errno));
    struct parser parser = {.job = job, .mates = mates, .line = 1};
    bool done = take_lines(&parser, file);
    fclose(file);
    if (!done)
        return false;
    if (!parser.layout.separator && parser.doubtful_line)
        return refuse_headless(&parser);
    if (mates->count == 0)
        return fail(job, "%s lists no mates: it needs the columns query and id", job->mates_path);
    qsort(mates->pairs, mates->count, sizeof *mates->pairs, compare_pairs);
    return true;
}

bool is_mate(const struct mates *mates, uint64_t query, uint64_t id) {
    struct mate wanted = {.query = query, .id = id};
    return bsearch(&wanted, mates->pairs, mates->count, sizeof wanted, compare_pairs);
}
