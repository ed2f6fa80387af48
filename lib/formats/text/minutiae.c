#include "formats/text/minutiae.h"

#include "formats/text/details.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SHORTEST_RUN = 1 << 12, MINDTCT_DIRECTIONS = 32 };

/* The columns that tell one print from the next. */
static uint32_t keys_of(const fpi_layout *layout) {
    bool numbered = layout->columns & (FPI_COLUMN(PRINT) | FPI_COLUMN(ID));
    return layout->columns & FPI_COLUMN_RANGE(PRINT, LABEL) & ~(numbered ? FPI_COLUMN(LABEL) : 0);
}

/* The first of `columns` in which a cell that is not empty contradicts the print's first row. */
static fpi_column first_change(const fpi_minutiae_table *state, uint32_t columns) {
    const fpi_table *table = &state->table;
    for (columns &= table->layout.columns; columns; columns &= columns - 1) {
        fpi_column column = (fpi_column)__builtin_ctz(columns);
        const char *cell = fpi_cell(&table->row, table->layout.places[column]);
        if (*cell && strcmp(cell, state->first_cells[column]) != 0)
            return column;
    }
    return FPI_COLUMNS;
}

static fpi_status remember_print(const fpi_host *host, fpi_minutiae_table *state,
                                 fpi_error *error) {
    fpi_seen_prints *seen = &state->seen;
    fpi_map_key key = {0};
    for (uint32_t keys = keys_of(&state->first.layout); keys; keys &= keys - 1)
        key.low = fpi_hash_text(key.low, fpi_first_cell(&state->first, __builtin_ctz(keys)));
    uint64_t number;
    bool numbered = !fpi_parse_whole(fpi_first_cell(&state->first, FPI_COLUMN_PRINT), &number);
    bool long_run = numbered && seen->run_end - seen->run_start >= SHORTEST_RUN;
    if (fpi_map_get(&seen->lines, key) ||
        (long_run && number >= seen->run_start + SHORTEST_RUN && number < seen->run_end))
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "this print began further up; sort the table so that the rows of each "
                        "print are together");
    seen->in_sequence = seen->count++ && numbered && number == seen->last_number + 1;
    seen->last_number = number;
    if (numbered && number == seen->run_end) {
        seen->run_end++;
        if (long_run)
            return FPI_OK;
    } else if (numbered && !long_run) {
        seen->run_start = number;
        seen->run_end = number + 1;
    }
    return fpi_map_add(host, &seen->lines, key, 1, error);
}

/* Failures here leave it open where the prints end, so none can be passed over. */
static fpi_status begin_print(const fpi_host *host, fpi_minutiae_table *state, fpi_error *error) {
    const fpi_table *table = &state->table;
    if (table->restarted) {
        fpi_map_release(host, &state->seen.lines);
        state->seen = (fpi_seen_prints){0};
    }
    state->rows.size = state->ridge_counts.size = 0;
    state->doubtful_lines[0] = state->doubtful_lines[1] = 0;
    state->first.layout = table->layout;
    state->first.line = table->line;
    FPI_TRY(fpi_cells_copy(host, &state->first.cells, &table->row, error));
    for (fpi_column column = 0; column < FPI_COLUMNS; column++)
        state->first_cells[column] = fpi_first_cell(&state->first, column);
    if (keys_of(&table->layout))
        FPI_TRY(fpi_table_check_row(table, error));
    if (fpi_is_named(fpi_cell(&table->row, 0), " total grandtotal sum mean average "))
        return fpi_fail(error, FPI_ERROR_FORMAT, "this row sums up the table; remove it");
    return remember_print(host, state, error);
}

/* Moves to the next row, and says whether it belongs to the same print. */
static fpi_status advance(fpi_minutiae_table *state, bool *continues, fpi_error *error) {
    fpi_table *table = &state->table;
    bool was_first = table->line == state->first.line;
    FPI_TRY(fpi_table_next(table, error));
    fpi_column change = first_change(state, keys_of(&table->layout));
    *continues = table->row.count && change == FPI_COLUMNS;
    fpi_status status = FPI_OK;
    if (*continues && table->restarted)
        status = fpi_fail(error, FPI_ERROR_FORMAT,
                          "a header stands above this row, but no column says that it starts "
                          "another print; drop the header, or number the prints in a column "
                          "called print");
    else if (change != FPI_COLUMNS && was_first && state->seen.count == 1 &&
             change != FPI_COLUMN_PRINT)
        status = fpi_fail(error, FPI_ERROR_FORMAT,
                          "the %s starts another print after one minutia; rename that column if "
                          "it describes minutiae",
                          fpi_column_name(change));
    return fpi_at_line(table->line, status, error);
}

/* 1.234 and 1,234 may be coordinates above a thousand, unless another number shows otherwise. */
static void weigh_mark(fpi_minutiae_table *state, fpi_column column, const char *cell) {
    cell += *cell == '-';
    size_t digits = 0;
    while (cell[digits] && cell[digits] != '.' && cell[digits] != ',')
        digits++;
    if (!cell[digits])
        return;
    bool comma = cell[digits] == ',';
    if (column == FPI_COLUMN_ANGLE || *cell == '0' || digits == 0 || digits > 2 ||
        strlen(cell + digits + 1) != 3)
        state->is_decimal[comma] = true;
    else if (!state->doubtful_lines[comma])
        state->doubtful_lines[comma] = state->table.line;
}

/* A table spells each type one way, so its words are looked up once. */
static fpi_status read_type(fpi_minutiae_table *state, const char *cell, uint64_t *code,
                            fpi_error *error) {
    *code = FPI_MINUTIA_UNKNOWN;
    if (fpi_cell_is_void(cell))
        return FPI_OK;
    for (*code = 0; *code < FPI_LENGTH(state->type_words); ++*code)
        if (*cell == *state->type_words[*code] && strcmp(cell, state->type_words[*code]) == 0)
            return FPI_OK;
    FPI_TRY(fpi_column_whole(FPI_COLUMN_TYPE, cell, code, error));
    if (strlen(cell) < sizeof *state->type_words)
        memcpy(state->type_words[*code], cell, strlen(cell) + 1);
    return FPI_OK;
}

static fpi_status read_minutia(fpi_minutiae_table *state, double row[FPI_ROW_COLUMNS],
                               fpi_error *error) {
    const fpi_table *table = &state->table;
    for (fpi_column column = FPI_COLUMN_X; column <= FPI_COLUMN_ANGLE; column++) {
        const char *cell = fpi_table_cell(table, column);
        FPI_TRY(fpi_column_real(column, cell, &row[FPI_ROW_X + column], error));
        weigh_mark(state, column, cell);
    }
    const char *quality = fpi_table_cell(table, FPI_COLUMN_QUALITY);
    if (!fpi_cell_is_void(quality))
        FPI_TRY(fpi_column_real(FPI_COLUMN_QUALITY, quality, &row[FPI_ROW_QUALITY], error));
    uint64_t code;
    FPI_TRY(read_type(state, fpi_table_cell(table, FPI_COLUMN_TYPE), &code, error));
    row[FPI_ROW_TYPE] = (double)code;
    return fpi_convention_check(&state->convention, row, FPI_ROW_COLUMNS, error);
}

static size_t minutia_count(const fpi_minutiae_table *state) {
    return state->rows.size / sizeof(double[FPI_ROW_COLUMNS]);
}

/* How a print with no minutiae keeps its place. A remark below the table is none. */
static bool is_placeholder(const fpi_table *table) {
    for (fpi_column column = FPI_COLUMN_X; column <= FPI_COLUMN_ANGLE; column++)
        if (!fpi_cell_is_void(fpi_table_cell(table, column)))
            return false;
    uint64_t number;
    return *fpi_table_cell(table, FPI_COLUMN_CONVENTION) ||
           !fpi_parse_whole(fpi_table_cell(table, FPI_COLUMN_PRINT), &number) ||
           !fpi_parse_whole(fpi_table_cell(table, FPI_COLUMN_ID), &number);
}

static fpi_status take_row(const fpi_host *host, fpi_minutiae_table *state, fpi_error *error) {
    const fpi_table *table = &state->table;
    FPI_TRY(fpi_table_check_row(table, error));
    fpi_column change =
        first_change(state, fpi_details_of(&table->layout) & ~keys_of(&table->layout) &
                                ~FPI_COLUMN(RIDGE_COUNTS));
    if (change != FPI_COLUMNS)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "the column %s differs from the print's first row, on line %" PRIu64,
                        fpi_column_name(change), state->first.line);
    if (is_placeholder(table))
        return FPI_OK;
    size_t count = minutia_count(state);
    if (count == FPI_MAX_MINUTIAE)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "more minutiae in one print than the limit of %d; several prints need a "
                        "column called print",
                        FPI_MAX_MINUTIAE);
    double row[FPI_ROW_COLUMNS] = {0};
    FPI_TRY(read_minutia(state, row, error));
    if (fpi_details_of(&table->layout) & FPI_COLUMN(RIDGE_COUNTS))
        FPI_TRY(fpi_details_ridge_counts(host, fpi_table_cell(table, FPI_COLUMN_RIDGE_COUNTS),
                                         count, &state->ridge_counts, error));
    return fpi_buffer_append(host, &state->rows, row, sizeof row, error);
}

/*
 * MINDTCT has 32 directions, which pass 179 only without -m1. It sorts from the left and then from
 * the top, so two minutiae with one x show that no later program has moved the origin.
 */
static bool is_native_mindtct(const fpi_minutiae_table *state) {
    const double step = 360.0 / MINDTCT_DIRECTIONS, *row = state->rows.data;
    bool beyond_m1 = false, shows_origin = false;
    for (size_t i = 0; i < minutia_count(state); i++, row += FPI_ROW_COLUMNS) {
        const double *before = i ? row - FPI_ROW_COLUMNS : row, angle = row[FPI_ROW_ANGLE];
        if (angle < 0 || angle >= 360 || fabs(angle - step * round(angle / step)) >= 1 ||
            row[FPI_ROW_X] < before[FPI_ROW_X] ||
            (row[FPI_ROW_X] == before[FPI_ROW_X] && row[FPI_ROW_Y] > before[FPI_ROW_Y]))
            return false;
        beyond_m1 |= angle >= 180;
        shows_origin |= row[FPI_ROW_X] == before[FPI_ROW_X] && row[FPI_ROW_Y] < before[FPI_ROW_Y];
    }
    return beyond_m1 && shows_origin;
}

static fpi_status ask_for_convention(const fpi_layout *layout, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_ARGUMENT,
                    "the file does not say where its origin is or how its angles count, and a "
                    "wrong guess would mirror the print; name the convention (--convention): %s, "
                    "or another from the manual",
                    layout->bare
                        ? "nbis for MINDTCT's own form, nbis-m1 for its -m1 form"
                        : "iso for y downwards and degrees counter-clockwise, nbis, nbis-m1");
}

static fpi_status read_convention(const fpi_source *source, fpi_minutiae_table *state,
                                  fpi_error *error) {
    const char *own = fpi_first_cell(&state->first, FPI_COLUMN_CONVENTION);
    const char *resolution = fpi_first_cell(&state->first, FPI_COLUMN_RESOLUTION);
    const char *named = *own ? own : source->options->convention;
    if (!*named && !state->first.layout.bare)
        return ask_for_convention(&state->first.layout, error);
    double dpi = 0;
    fpi_status status = FPI_OK;
    if (!fpi_cell_is_void(resolution) && !source->options->numbers[FPI_OPTION_RESOLUTION] &&
        (!fpi_parse_real(resolution, &dpi) || (dpi != 0 && (dpi < 250 || dpi > 10000))))
        status = fpi_fail(error, FPI_ERROR_FORMAT,
                          "the resolution \"%s\" is not 250 to 10000 dots per inch; give "
                          "--resolution",
                          fpi_excerpt_of(resolution).text);
    FPI_TRY(fpi_at_line(state->first.line, status, error));
    status = fpi_convention_parse(*named ? named : "nbis", fpi_scale_at(source->options, dpi),
                                  &state->convention, error);
    return *own ? fpi_at_line(state->first.line, status, error) : status;
}

static fpi_status append_print(fpi_minutiae_table *state, fpi_prints *views, fpi_error *error) {
    FPI_TRY(fpi_convention_append(&state->convention, state->rows.data, FPI_ROW_COLUMNS,
                                  minutia_count(state), views, error));
    FPI_TRY(fpi_prints_set_ridge_counts(views, state->ridge_counts.data,
                                        state->ridge_counts.size / sizeof(fpi_ridge_count), error));
    FPI_TRY(fpi_details_apply(&state->first, &state->convention, views, error));
    /* Where rows were deleted or moved, the print above may be somebody else's. */
    size_t last = fpi_prints_count(views) - 1;
    if (!state->seen.in_sequence &&
        fpi_prints_get(views, last, FPI_ATTRIBUTE_SUBJECT) == (uint64_t)FPI_SUBJECT_SAME)
        return fpi_prints_set(views, last, FPI_ATTRIBUTE_SUBJECT, (uint64_t)FPI_SUBJECT_NEW, error);
    return FPI_OK;
}

static fpi_status end_print(const fpi_source *source, fpi_minutiae_table *state, fpi_prints *views,
                            fpi_error *error) {
    if (state->first.layout.bare && !*source->options->convention && !is_native_mindtct(state))
        return ask_for_convention(&state->first.layout, error);
    for (size_t comma = 0; comma < 2; comma++)
        if (state->doubtful_lines[comma] && !state->is_decimal[comma])
            return fpi_at_line(state->doubtful_lines[comma],
                               fpi_fail(error, FPI_ERROR_FORMAT,
                                        "the %s in x or y may mark decimals or thousands; save "
                                        "the numbers without a thousands separator",
                                        comma ? "comma" : "point"),
                               error);
    return fpi_at_line(state->first.line, append_print(state, views, error), error);
}

fpi_status fpi_minutiae_table_read(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_minutiae_table *state = source->state;
    const fpi_table *table = &state->table;
    FPI_TRY(fpi_at_line(table->line, begin_print(source->host, state, error), error));
    bool is_alone = !keys_of(&table->layout);
    /* After a bad row, the rest of its print is passed. */
    fpi_status status = read_convention(source, state, error);
    for (bool continues = true; continues;) {
        if (status == FPI_OK)
            status = fpi_at_line(table->line, take_row(source->host, state, error), error);
        if (status != FPI_OK && (is_alone || !fpi_is_bad_input(status) ||
                                 !source->options->numbers[FPI_OPTION_SKIP_BAD]))
            break;
        FPI_TRY(advance(state, &continues, error));
    }
    if (status == FPI_OK)
        status = end_print(source, state, views, error);
    source->gaps = fpi_is_bad_input(status);
    source->ended = is_alone || table->row.count == 0;
    return status;
}

void fpi_minutiae_table_release(const fpi_host *host, fpi_minutiae_table *state) {
    fpi_table_release(&state->table);
    fpi_map_release(host, &state->seen.lines);
    fpi_cells_release(host, &state->first.cells);
    fpi_buffer_release(host, &state->rows);
    fpi_buffer_release(host, &state->ridge_counts);
}
