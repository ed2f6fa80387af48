#include "formats/text/table.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_TITLE_LINES = 100, MOST_HEADINGS = 1024 };

/* Blanks come last for a header, whose names may hold them, and first for "1,5 2,5". */
static const char HEADER_SEPARATORS[] = "\t;,| ", BARE_SEPARATORS[] = " ;,|";

/* The lines above a table. Bare numbers are not taken below what may be their header. */
typedef struct preamble {
    size_t count;
    uint64_t first;    /* the first line, or better the first with a separator in it */
    bool separated;    /* which of the two */
    uint64_t numbered; /* the first line that starts with a number */
    uint64_t by_width[sizeof BARE_SEPARATORS][8]; /* the last line with so many cells */
} preamble;

static fpi_status split(fpi_table *table, const char *line, char separator, fpi_lines *more,
                        fpi_error *error) {
    return fpi_cells_split(table->lines.stream->host, &table->row, line, separator, more, error);
}

static bool has_number(const fpi_cells *row) {
    for (size_t i = 0; i < row->count; i++)
        if (fpi_is_digit(*fpi_cell(row, i)))
            return true;
    return false;
}

/* Leaves `layout` as it is unless the row is a header. */
static fpi_status read_header(const fpi_table *table, char separator, fpi_layout *layout,
                              fpi_error *error) {
    const fpi_cells *row = &table->row;
    fpi_layout found = {.separator = separator, .width = row->count};
    size_t first = 0, second = 0;
    for (size_t i = 0; i < row->count && row->count <= MOST_HEADINGS; i++) {
        const char *heading = fpi_cell(row, i);
        fpi_column column = fpi_column_headed(heading, table->kind->columns);
        if (column == FPI_COLUMNS) {
            if (*heading && found.unknown_count++ == 0)
                found.unknown = fpi_excerpt_of(heading);
        } else if (found.columns >> column & 1) {
            first = found.places[column];
            second = i;
        } else {
            found.columns |= 1U << column;
            found.places[column] = (uint16_t)i;
        }
    }
    /* A row with a cell such as "Image" must not take the header's place. */
    if (!table->kind->suffice(found.columns) ||
        __builtin_popcount(found.columns) < __builtin_popcount(table->layout.columns))
        return FPI_OK;
    if (second)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "line %" PRIu64 ": the columns \"%s\" and \"%s\" mean the same; rename one",
                        table->line, fpi_excerpt_of(fpi_cell(row, first)).text,
                        fpi_excerpt_of(fpi_cell(row, second)).text);
    *layout = found;
    return FPI_OK;
}

static bool is_remark(const char *line) {
    line += strspn(line, " ");
    return line[0] == '#' && (line[1] == ' ' || line[1] == 0);
}

/* Tries each separator. A sentence that mentions the columns is no header. */
static fpi_status try_header(fpi_table *table, const char *separators, bool *found,
                             fpi_error *error) {
    const char *line = table->lines.line;
    bool remark = is_remark(line);
    fpi_layout best = {0};
    *found = false;
    if (remark && table->layout.separator)
        return FPI_OK;
    for (; *separators && !(best.separator && *separators == FPI_BLANKS); separators++) {
        fpi_layout layout = {0};
        FPI_TRY(split(table, remark ? strchr(line, '#') + 1 : line, *separators, NULL, error));
        FPI_TRY(read_header(table, *separators, &layout, error));
        bool prose =
            layout.separator == FPI_BLANKS && layout.unknown_count &&
            (remark || __builtin_popcount(layout.columns) < (layout.unknown_count > 1 ? 3 : 2));
        if (!prose && layout.width > best.width)
            best = layout;
    }
    *found = best.separator;
    if (*found)
        table->layout = best;
    return FPI_OK;
}

static bool is_bare_row(const fpi_table *table) {
    double number;
    for (size_t i = 0; i < table->row.count; i++)
        if (!fpi_parse_real(fpi_cell(&table->row, i), &number))
            return false;
    return table->row.count >= table->kind->least_bare &&
           table->row.count <= table->kind->most_bare;
}

static fpi_status refuse_headless(const fpi_table *table, uint64_t line, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_FORMAT, "line %" PRIu64 " is %s", line, table->kind->expected);
}

static fpi_status start_bare(fpi_table *table, char separator, uint64_t doubtful,
                             fpi_error *error) {
    if (doubtful)
        return refuse_headless(table, doubtful, error);
    table->layout = (fpi_layout){.separator = separator, .width = table->row.count, .bare = true};
    for (size_t i = 0; i < table->row.count; i++) {
        table->layout.columns |= 1U << (table->kind->first_bare + i);
        table->layout.places[table->kind->first_bare + i] = (uint16_t)i;
    }
    return FPI_OK;
}

/* Takes the line as the first row of bare numbers, or else as a title. */
static fpi_status try_bare(fpi_table *table, preamble *above, fpi_error *error) {
    bool numbered = false, separated = strchr(table->lines.line, '\t'), blank = false;
    for (size_t i = 0; BARE_SEPARATORS[i] && !blank; i++) {
        FPI_TRY(split(table, table->lines.line, BARE_SEPARATORS[i], NULL, error));
        size_t width = FPI_MIN(table->row.count, FPI_LENGTH(above->by_width[i]) - 1);
        uint64_t *alike = &above->by_width[i][width];
        /* Words that stand apart from the numbers are a title, however many they are. */
        bool apart =
            BARE_SEPARATORS[i] == FPI_BLANKS && !above->separated && *alike + 1 < table->line;
        /* But any words above a single column may be its name. */
        uint64_t doubtful = table->kind->most_bare == 1 ? above->first : apart ? 0 : *alike;
        if (width && is_bare_row(table))
            return start_bare(table, BARE_SEPARATORS[i],
                              above->numbered ? above->numbered : doubtful, error);
        double number;
        numbered |= fpi_parse_real(fpi_cell(&table->row, 0), &number);
        separated |= i > 0 && width > 1;
        blank = width == 0;
        *alike = table->line;
    }
    if (blank)
        return FPI_OK;
    if (numbered && !above->numbered)
        above->numbered = table->line;
    if (!above->first || (separated && !above->separated))
        above->first = table->line;
    above->separated |= separated;
    return ++above->count > MOST_TITLE_LINES ? refuse_headless(table, above->first, error) : FPI_OK;
}

/* Excel's sep=; on a line of its own. */
static char named_separator(const char *line) {
    line += *line == '"';
    bool named = (line[0] | ' ') == 's' && (line[1] | ' ') == 'e' && (line[2] | ' ') == 'p';
    return named && line[3] == '=' && line[4] != '"' ? line[4] : 0;
}

/* A row may start with # too, as a spreadsheet's #N/A does. */
static bool is_comment(const fpi_table *table, const char *first_cell) {
    if (*first_cell != '#')
        return false;
    return table->layout.separator == FPI_BLANKS ? !fpi_is_named(first_cell, " na ref value ")
                                                 : table->row.count == 1 && table->layout.width > 1;
}

/* Leaves the row empty unless the line holds data. */
static fpi_status take_row(fpi_table *table, fpi_error *error) {
    table->row.count = 0;
    if (is_remark(table->lines.line))
        return FPI_OK;
    char separator = table->layout.separator;
    /* A lone heading does not show which separator may trail the numbers below it. */
    if (table->kind->most_bare == 1 && table->layout.width == 1 && !table->layout.bare)
        separator = strchr(table->lines.line, ';') ? ';' : ',';
    FPI_TRY(fpi_at_line(table->line,
                        split(table, table->lines.line, separator, &table->lines, error), error));
    fpi_layout header = {0};
    if (!has_number(&table->row))
        FPI_TRY(read_header(table, separator, &header, error));
    if (header.separator) {
        table->layout = header;
        table->restarted = true;
    }
    if (header.separator || is_comment(table, fpi_cell(&table->row, 0)))
        table->row.count = 0;
    return FPI_OK;
}

static fpi_status next_line(fpi_table *table, fpi_error *error) {
    table->row.count = 0;
    FPI_TRY(fpi_lines_next(&table->lines, error));
    table->line = table->lines.number;
    return FPI_OK;
}

fpi_status fpi_table_start(fpi_table *table, const fpi_table_kind *kind, fpi_stream *stream,
                           fpi_error *error) {
    *table = (fpi_table){.kind = kind, .lines.stream = stream};
    preamble above = {0};
    char named[2] = "";
    for (;;) {
        FPI_TRY(next_line(table, error));
        const char *line = table->lines.line;
        if (!line)
            return table->layout.separator || !above.first
                       ? FPI_OK
                       : refuse_headless(table, above.first, error);
        if (!table->layout.separator && kind->is_foreign && kind->is_foreign(line))
            return FPI_OK;
        if (named_separator(line)) {
            *named = named_separator(line);
            continue;
        }
        /* A title may look like a header, so the last before the first row counts. */
        bool header;
        FPI_TRY(try_header(table, *named ? named : HEADER_SEPARATORS, &header, error));
        bool comment = kind->most_bare == 1 ? is_remark(line) : line[strspn(line, " ")] == '#';
        if (header || (!table->layout.separator && comment))
            continue;
        FPI_TRY(table->layout.separator ? take_row(table, error) : try_bare(table, &above, error));
        if (table->layout.separator && table->row.count)
            return FPI_OK;
    }
}

fpi_status fpi_table_next(fpi_table *table, fpi_error *error) {
    table->restarted = false;
    do {
        FPI_TRY(next_line(table, error));
        if (table->lines.line)
            FPI_TRY(take_row(table, error));
    } while (table->lines.line && table->row.count == 0);
    return FPI_OK;
}

void fpi_table_release(fpi_table *table) {
    fpi_cells_release(table->lines.stream->host, &table->row);
    fpi_lines_release(&table->lines);
}

/* Between blanks, nothing shows which cell is missing. */
fpi_status fpi_table_check_row(const fpi_table *table, fpi_error *error) {
    size_t count = table->row.count, width = table->layout.width;
    char separator = table->layout.separator;
    if (count == width || (count < width && separator != FPI_BLANKS))
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_FORMAT, "%zu columns in a table of %zu%s", count, width,
                    count > width && (separator == ',' || separator == FPI_BLANKS)
                        ? "; a cell that holds the separator needs quotes"
                        : "");
}

fpi_status fpi_table_load(const fpi_host *host, const char *path, const fpi_table_kind *kind,
                          fpi_row_fn take, void *user, fpi_error *error) {
    fpi_stream stream;
    FPI_TRY(fpi_stream_open(&stream, host, path, error));
    fpi_table table;
    fpi_status status = fpi_table_start(&table, kind, &stream, error);
    while (status == FPI_OK && table.row.count) {
        status = take(user, &table, error);
        status = status == FPI_OK ? fpi_table_next(&table, error)
                                  : fpi_at_line(table.line, status, error);
    }
    fpi_table_release(&table);
    fpi_stream_close(&stream);
    if (status != FPI_OK)
        fpi_error_prefix(error, "%s", path);
    return status;
}
