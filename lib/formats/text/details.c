#include "formats/text/details.h"

#include "formats/text/label.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* One of a list such as [1 2][3 4 5]. It has two numbers, or all that its column allows. */
typedef struct group {
    double numbers[5];
    bool is_full;
} group;

static fpi_status refuse_list(fpi_column column, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_FORMAT,
                    "the column %s is not a list such as [1 2][3 4], or is longer than the limit",
                    fpi_column_name(column));
}

static bool scan_group(const char **list, size_t full, group *next) {
    const char *at = *list;
    size_t count = 0;
    *next = (group){0};
    if (*at++ != '[')
        return false;
    while (at && *(at += strspn(at, " ")) != ']' && count < full)
        at = fpi_scan_real(at, &next->numbers[count++]);
    if (!at || *at != ']' || (count != 2 && count != full))
        return false;
    next->is_full = count == full;
    *list = at + 1 + strspn(at + 1, " ");
    return true;
}

static bool is_count(double number) {
    return number >= 0 && number <= UINT16_MAX && number == floor(number);
}

fpi_status fpi_details_ridge_counts(const fpi_host *host, const char *cell, size_t from,
                                    fpi_buffer *ridge_counts, fpi_error *error) {
    for (group next; !fpi_cell_is_void(cell);) {
        if (!scan_group(&cell, 2, &next) || !is_count(next.numbers[0]) ||
            !is_count(next.numbers[1]) ||
            ridge_counts->size == FPI_MAX_RIDGE_COUNTS * sizeof(fpi_ridge_count))
            return refuse_list(FPI_COLUMN_RIDGE_COUNTS, error);
        fpi_ridge_count added = {(uint16_t)from, (uint16_t)next.numbers[0],
                                 (uint16_t)next.numbers[1]};
        FPI_TRY(fpi_buffer_append(host, ridge_counts, &added, sizeof added, error));
    }
    return FPI_OK;
}

static fpi_status set_list(fpi_column column, const char *cell, const fpi_convention *convention,
                           fpi_prints *prints, fpi_error *error) {
    fpi_vertex corners[FPI_MAX_REGION];
    fpi_core cores[FPI_MAX_CORES];
    fpi_delta deltas[FPI_MAX_CORES];
    size_t angles = column == FPI_COLUMN_REGION ? 0 : column == FPI_COLUMN_CORES ? 1 : 3, count = 0;
    for (group next; *cell; count++) {
        if (count == (angles ? FPI_MAX_CORES : FPI_MAX_REGION) ||
            !scan_group(&cell, 2 + angles, &next))
            return refuse_list(column, error);
        fpi_delta place = {.x = fpi_convention_x(convention, next.numbers[0]),
                           .y = fpi_convention_y(convention, next.numbers[1]),
                           .has_angles = next.is_full};
        for (size_t i = 0; i < angles && next.is_full; i++)
            place.angles[i] = fpi_convention_angle(convention, next.numbers[2 + i]);
        corners[count] = (fpi_vertex){place.x, place.y};
        if (angles) {
            cores[count] = (fpi_core){place.x, place.y, place.angles[0], place.has_angles};
            deltas[count] = place;
        }
    }
    return angles == 0   ? fpi_prints_set_region(prints, corners, count, error)
           : angles == 1 ? fpi_prints_set_cores(prints, cores, count, error)
                         : fpi_prints_set_deltas(prints, deltas, count, error);
}

/*
 * Research data calls a print "finger 101, impression 4". Taken as codes, that would make it a
 * latent, so these two columns only name the print unless others do, or they hold a code's name.
 */
static bool is_name(const fpi_first_row *first, fpi_column column) {
    uint32_t others = FPI_COLUMN(PRINT) | FPI_COLUMN(ID);
    if (column == FPI_COLUMN_FINGER)
        others |= FPI_COLUMN(SUBJECT) | FPI_COLUMN(FILE);
    else if (column != FPI_COLUMN_IMPRESSION)
        return false;
    const char *cell = fpi_first_cell(first, column);
    uint64_t code;
    return *cell && !(first->layout.columns & others) &&
           (!fpi_parse_whole(cell, &code) || fpi_column_whole(column, cell, &code, NULL) != FPI_OK);
}

/* Without a label of its own, a print is called by the cells that name it. */
static fpi_status set_label(const fpi_first_row *first, fpi_prints *prints, fpi_error *error) {
    const char *cell = fpi_first_cell(first, FPI_COLUMN_LABEL);
    const char *print = fpi_first_cell(first, FPI_COLUMN_PRINT);
    uint64_t number;
    if (!*cell)
        cell = fpi_first_cell(first, FPI_COLUMN_FILE);
    if (!*cell && fpi_parse_whole(print, &number))
        cell = print;
    char joined[FPI_MAX_LABEL + 2];
    if (!*cell && is_name(first, FPI_COLUMN_FINGER)) {
        bool both = is_name(first, FPI_COLUMN_IMPRESSION);
        (void)snprintf(joined, sizeof joined, "%s%s%s", fpi_first_cell(first, FPI_COLUMN_FINGER),
                       both ? "_" : "", both ? fpi_first_cell(first, FPI_COLUMN_IMPRESSION) : "");
        cell = joined;
    }
    fpi_cell_label label;
    FPI_TRY(fpi_cell_label_read(cell, &label, error));
    return fpi_prints_set_label(prints, fpi_prints_count(prints) - 1, label.text, error);
}

static fpi_status set_attribute(fpi_column column, const char *cell, double scale,
                                fpi_prints *prints, fpi_error *error) {
    uint64_t value;
    FPI_TRY(fpi_column_whole(column, cell, &value, error));
    if (column == FPI_COLUMN_WIDTH || column == FPI_COLUMN_HEIGHT)
        value = (uint64_t)lround((double)value * scale);
    return fpi_prints_set(prints, fpi_prints_count(prints) - 1, fpi_column_attribute(column), value,
                          error);
}

fpi_status fpi_details_apply(const fpi_first_row *first, const fpi_convention *convention,
                             fpi_prints *prints, fpi_error *error) {
    for (uint32_t columns = fpi_details_of(&first->layout); columns; columns &= columns - 1) {
        fpi_column column = (fpi_column)__builtin_ctz(columns);
        const char *cell = fpi_first_cell(first, column);
        if (fpi_cell_is_void(cell) || is_name(first, column))
            continue;
        if (fpi_column_attribute(column))
            FPI_TRY(set_attribute(column, cell, fabs(convention->x_step), prints, error));
        else if (FPI_COLUMN_RANGE(REGION, DELTAS) >> column & 1)
            FPI_TRY(set_list(column, cell, convention, prints, error));
    }
    return set_label(first, prints, error);
}
