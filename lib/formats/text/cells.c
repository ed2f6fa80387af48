#include "formats/text/cells.h"

#include "core/error.h"

#include <string.h>

typedef struct splitter {
    const fpi_host *host;
    fpi_cells *cells;
    const char *at;
    char separator;
    fpi_lines *more;
} splitter;

static bool is_separator(const splitter *split, char letter) {
    return letter == split->separator || (letter == '\t' && split->separator == FPI_BLANKS);
}

/* Blanks, form feeds and the end mark of DOS. */
static bool is_margin(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\x1a';
}

static bool is_hard_space(const char *text) {
    return text[0] == '\xc2' && text[1] == '\xa0';
}

static const char *past_margin(const splitter *split, const char *text) {
    while (is_margin(*text) && (*text != split->separator || *text == FPI_BLANKS))
        text++;
    return text;
}

/* For all the cells that `line` can hold, so that nothing else here allocates. */
static fpi_status make_room(splitter *split, const char *line, fpi_error *error) {
    fpi_buffer *text = &split->cells->text, *starts = &split->cells->starts;
    size_t most = strlen(line) + 2;
    FPI_TRY(fpi_buffer_reserve(split->host, text, text->size + most, error));
    return fpi_buffer_reserve(split->host, starts, starts->size + most * sizeof(uint32_t), error);
}

static void keep(splitter *split, const char *text, size_t length) {
    fpi_buffer *kept = &split->cells->text;
    memcpy((char *)kept->data + kept->size, text, length);
    kept->size += length;
}

static void take_plain(splitter *split) {
    size_t length = 0;
    while (split->at[length] && !is_separator(split, split->at[length]))
        length++;
    keep(split, split->at, length);
    split->at += length;
}

static fpi_status refuse_open_quote(fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_FORMAT, "a quote opens here and never closes");
}

static fpi_status run_on(splitter *split, const char **at, fpi_error *error) {
    FPI_TRY(fpi_lines_next(split->more, error));
    *at = split->more->line;
    if (!*at || split->cells->text.size > FPI_LONGEST_LINE)
        return refuse_open_quote(error);
    FPI_TRY(make_room(split, *at, error));
    keep(split, "\n", 1);
    return FPI_OK;
}

/* A cell that only starts with a quotation, as "Red" Smith does, is plain text. */
static fpi_status take_quoted(splitter *split, const char *at, fpi_error *error) {
    size_t start = split->cells->text.size;
    bool ran_on = false;
    for (;;) {
        size_t length = strcspn(at, "\"");
        bool doubled = at[length] && at[length + 1] == '"';
        keep(split, at, length + doubled);
        at += length + (doubled ? 2 : 0);
        if (doubled)
            continue;
        if (*at || !split->more)
            break;
        FPI_TRY(run_on(split, &at, error));
        ran_on = true;
    }
    const char *end =
        !*at || is_separator(split, at[1]) ? at + (*at != 0) : past_margin(split, at + 1);
    if (*at && (!*end || is_separator(split, *end))) {
        split->at = end;
        return FPI_OK;
    }
    if (ran_on)
        return refuse_open_quote(error);
    split->cells->text.size = start;
    take_plain(split);
    return FPI_OK;
}

static void end_cell(splitter *split, size_t start) {
    fpi_cells *cells = split->cells;
    keep(split, "", 1);
    char *text = cells->text.data;
    size_t end = cells->text.size - 1;
    while (is_margin(text[start]) || is_hard_space(text + start))
        start += is_margin(text[start]) ? 1 : 2;
    while (end > start &&
           (is_margin(text[end - 1]) || (end - start > 1 && is_hard_space(text + end - 2))))
        end -= is_margin(text[end - 1]) ? 1 : 2;
    text[end] = 0;
    size_t place = cells->starts.size / sizeof(uint32_t);
    ((uint32_t *)cells->starts.data)[place] = (uint32_t)start;
    cells->starts.size += sizeof(uint32_t);
    if (end > start)
        cells->count = place + 1;
}

/* Printable ASCII, which is no part of any margin. */
static bool is_solid(char letter) {
    return (int8_t)letter > ' ';
}

/*
 * Takes the cells that have neither quotes nor margins, as nearly all do, with its state in
 * registers. Says whether that finished the line.
 */
static bool take_simple_cells(splitter *split) {
    fpi_cells *cells = split->cells;
    char *text = cells->text.data, *out = text + cells->text.size;
    uint32_t *starts = cells->starts.data;
    size_t place = cells->starts.size / sizeof *starts, count = cells->count;
    const char *at = split->at, separator = split->separator;
    bool finished = false;
    while (!finished && *at != '"' && *at != '=') {
        size_t length = 0;
        for (char letter; is_solid(letter = at[length]) && letter != separator;)
            out[length++] = letter;
        finished = !at[length];
        if (!finished && (at[length] != separator || (!length && separator == FPI_BLANKS)))
            break;
        starts[place++] = (uint32_t)(out - text);
        count = length ? place : count;
        out[length] = 0;
        out += length + 1;
        at += length + 1;
    }
    split->at = at;
    cells->text.size = (size_t)(out - text);
    cells->starts.size = place * sizeof *starts;
    cells->count = count;
    return finished;
}

fpi_status fpi_cells_split(const fpi_host *host, fpi_cells *cells, const char *line, char separator,
                           fpi_lines *more, fpi_error *error) {
    splitter split = {host, cells, line, separator, more};
    cells->text.size = cells->starts.size = cells->count = 0;
    FPI_TRY(make_room(&split, line, error));
    while (!take_simple_cells(&split)) {
        size_t start = cells->text.size;
        split.at = past_margin(&split, split.at);
        /* ="007" is how a cell is kept from becoming a number. */
        const char *quote = split.at + (*split.at == '=');
        if (*quote == '"')
            FPI_TRY(take_quoted(&split, quote + 1, error));
        else
            take_plain(&split);
        end_cell(&split, start);
        if (!*split.at++)
            break;
    }
    return FPI_OK;
}

fpi_status fpi_cells_copy(const fpi_host *host, fpi_cells *copy, const fpi_cells *cells,
                          fpi_error *error) {
    copy->text.size = copy->starts.size = copy->count = 0;
    FPI_TRY(fpi_buffer_append(host, &copy->text, cells->text.data, cells->text.size, error));
    FPI_TRY(fpi_buffer_append(host, &copy->starts, cells->starts.data, cells->starts.size, error));
    copy->count = cells->count;
    return FPI_OK;
}

void fpi_cells_release(const fpi_host *host, fpi_cells *cells) {
    fpi_buffer_release(host, &cells->text);
    fpi_buffer_release(host, &cells->starts);
}
