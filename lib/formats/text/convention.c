#include "formats/text/convention.h"

#include "core/buffer.h"
#include "core/control.h"
#include "core/error.h"
#include "core/maths.h"
#include "formats/format.h"
#include "formats/text/words.h"
#include "print/prints.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PRINTS_PER_REPORT = 4096 };

static const struct {
    const char *names, *meaning;
} NAMED[] = {
    {" iso ", "top-left,degrees,ccw"},
    {" nbis ", "bottom-left,degrees,ccw,+180"},
    {" nbism1 ", "top-left,2deg,ccw"},
};

static const struct {
    const char *names;
    double x_step, y_step;
} ORIGINS[] = {
    {" topleft ", 1, 1},
    {" bottomleft ", 1, -1},
    {" topright ", -1, 1},
    {" bottomright ", -1, -1},
};

static const struct {
    const char *names, *text;
    double degrees, bound;
} UNITS[] = {
    {" degrees deg ", "degrees", 1, 1e6},
    {" radians rad ", "radians", 180 / FPI_PI, 6.31}, /* 2 pi, rounded up to one decimal */
    {" 256ths 256 ", "256ths of a turn", 360.0 / 256, 256},
    {" 2deg ", "units of 2 degrees", 2, 180},
};

typedef struct part {
    char text[FPI_NAME_SIZE];
} part;

static part next_part(const char **name) {
    static const char separators[] = ",;/ ";
    part next;
    size_t length = strcspn(*name, separators);
    (void)snprintf(next.text, sizeof next.text, "%.*s", (int)length, *name);
    *name += length + strspn(*name + length, separators);
    return next;
}

static bool parse_parts(const char *name, double scale, fpi_convention *convention) {
    part origin = next_part(&name), unit = next_part(&name), sense = next_part(&name);
    bool clockwise = fpi_is_named(sense.text, " cw clockwise ");
    for (size_t i = 0; i < FPI_LENGTH(ORIGINS); i++)
        if (fpi_is_named(origin.text, ORIGINS[i].names)) {
            convention->x_step = ORIGINS[i].x_step * scale;
            convention->y_step = ORIGINS[i].y_step * scale;
        }
    for (size_t i = 0; i < FPI_LENGTH(UNITS); i++)
        if (fpi_is_named(unit.text, UNITS[i].names)) {
            convention->angle_step = clockwise ? -UNITS[i].degrees : UNITS[i].degrees;
            convention->angle_bound = UNITS[i].bound;
            convention->unit = UNITS[i].text;
        }
    return convention->x_step != 0 && convention->unit &&
           (clockwise || fpi_is_named(sense.text, " ccw ")) &&
           (!*name || (fpi_parse_real(name, &convention->angle_origin) &&
                       fabs(convention->angle_origin) <= 360));
}

fpi_status fpi_convention_parse(const char *name, double scale, fpi_convention *convention,
                                fpi_error *error) {
    const char *meaning = name;
    for (size_t i = 0; i < FPI_LENGTH(NAMED); i++)
        meaning = fpi_is_named(name, NAMED[i].names) ? NAMED[i].meaning : meaning;
    *convention = (fpi_convention){0};
    if (parse_parts(meaning, scale, convention))
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_ARGUMENT,
                    "the convention \"%s\" is none of iso, nbis, nbis-m1 or ORIGIN,UNIT,SENSE, "
                    "such as bottom-left,radians,cw; the units are degrees, radians, 256ths and "
                    "2deg, and the senses are ccw and cw",
                    fpi_excerpt_of(name).text);
}

/* The image's size is unknown, and any constant will do: the print only shifts. */
static double origin_of(double step, const double *values, size_t columns, size_t count) {
    double largest = 0;
    for (size_t i = 0; step < 0 && i < count; i++)
        largest = values[i * columns] > largest ? values[i * columns] : largest;
    return fabs(step) * largest;
}

/* Qualities that all lie between 0 and 1, and are not all whole, are fractions. */
static double quality_scale(const double *qualities, size_t columns, size_t count) {
    bool fractional = false;
    for (size_t i = 0; i < count; i++) {
        double quality = qualities[i * columns];
        if (quality > 1)
            return 1;
        fractional |= quality > 0 && quality < 1;
    }
    return fractional ? 100 : 1;
}

inline fpi_status fpi_convention_check(const fpi_convention *convention, const double *row,
                                       size_t columns, fpi_error *error) {
    if (!isfinite(row[FPI_ROW_X]) || !isfinite(row[FPI_ROW_Y]) || !isfinite(row[FPI_ROW_ANGLE]))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "x, y or the angle is not a number");
    if (fabs(row[FPI_ROW_ANGLE]) >= convention->angle_bound)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "the angle %g is too large for %s, so the convention is another",
                        row[FPI_ROW_ANGLE], convention->unit);
    if (columns > FPI_ROW_QUALITY && !(row[FPI_ROW_QUALITY] >= 0 && row[FPI_ROW_QUALITY] <= 100))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the quality %g is not between 0 and 100",
                        row[FPI_ROW_QUALITY]);
    double type = columns > FPI_ROW_TYPE ? row[FPI_ROW_TYPE] : 0;
    if (type != FPI_MINUTIA_UNKNOWN && type != FPI_MINUTIA_ENDING &&
        type != FPI_MINUTIA_BIFURCATION)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "the type %g is none of 0 (unknown), 1 (ending) and 2 (bifurcation)", type);
    return FPI_OK;
}

fpi_status fpi_convention_append(fpi_convention *convention, const double *rows, size_t columns,
                                 size_t count, fpi_prints *prints, fpi_error *error) {
    if (count > FPI_MAX_MINUTIAE)
        return fpi_fail(error, FPI_ERROR_LIMIT, "%zu minutiae in one print: the limit is %d", count,
                        FPI_MAX_MINUTIAE);
    if (count == 0)
        return fpi_prints_append(prints, NULL, 0, error);
    convention->x_origin = origin_of(convention->x_step, rows + FPI_ROW_X, columns, count);
    convention->y_origin = origin_of(convention->y_step, rows + FPI_ROW_Y, columns, count);
    bool has_quality = columns > FPI_ROW_QUALITY;
    double scale = has_quality ? quality_scale(rows + FPI_ROW_QUALITY, columns, count) : 0;
    fpi_minutia minutiae[FPI_MAX_MINUTIAE];
    for (size_t i = 0; i < count; i++, rows += columns) {
        fpi_status status = fpi_convention_check(convention, rows, columns, error);
        if (status != FPI_OK) {
            fpi_error_prefix(error, "minutia %zu", i);
            return status;
        }
        minutiae[i] = (fpi_minutia){
            .x = fpi_convention_x(convention, rows[FPI_ROW_X]),
            .y = fpi_convention_y(convention, rows[FPI_ROW_Y]),
            .angle = fpi_convention_angle(convention, rows[FPI_ROW_ANGLE]),
            .quality = has_quality ? (uint8_t)lrint(rows[FPI_ROW_QUALITY] * scale) : 0,
            .type = columns > FPI_ROW_TYPE ? (uint8_t)rows[FPI_ROW_TYPE] : 0,
        };
    }
    return fpi_prints_append(prints, minutiae, count, error);
}

fpi_status fpi_prints_append_rows(fpi_prints *prints, const double *rows, uint32_t columns,
                                  const uint64_t *counts, size_t print_count,
                                  const fpi_options *options, fpi_error *error) {
    FPI_REQUIRE(prints, error);
    if (print_count)
        FPI_REQUIRE(counts, error);
    if (columns <= FPI_ROW_ANGLE || columns > FPI_ROW_COLUMNS)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "rows have 3 to 5 columns (x, y, angle, quality, type), not %u", columns);
    if (!options || !options->convention[0])
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "rows need a convention, such as iso, nbis or nbis-m1: a wrong guess "
                        "would mirror the prints");
    fpi_convention convention;
    FPI_TRY(
        fpi_convention_parse(options->convention, fpi_scale_at(options, 0), &convention, error));
    fpi_control control = fpi_control_start(options);
    /* Growing step by step would copy a large gallery twice over. */
    size_t row_count = 0;
    for (size_t i = 0; i < print_count; i++)
        row_count += counts[i] <= FPI_MAX_MINUTIAE ? counts[i] : 0;
    FPI_TRY(fpi_prints_reserve(prints, print_count, row_count, error));
    size_t before = fpi_prints_count(prints);
    fpi_status status = FPI_OK;
    for (size_t i = 0, row = 0; i < print_count && status == FPI_OK; row += counts[i++]) {
        if (i % PRINTS_PER_REPORT == PRINTS_PER_REPORT - 1)
            status =
                fpi_control_report(&control, "reading", (double)i / (double)print_count, error);
        if (status == FPI_OK && counts[i] && !rows)
            status = fpi_fail(error, FPI_ERROR_ARGUMENT, "rows is NULL");
        if (status == FPI_OK)
            status = fpi_convention_append(&convention, rows ? rows + row * columns : NULL, columns,
                                           counts[i], prints, error);
        if (status != FPI_OK) {
            fpi_error_prefix(error, "print %zu", i);
            fpi_prints_truncate(prints, before);
        }
    }
    return status;
}
