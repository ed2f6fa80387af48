/* Takes positions and angles from another frame to that of fpindex.h. */
#ifndef FPI_FORMATS_TEXT_CONVENTION_H
#define FPI_FORMATS_TEXT_CONVENTION_H

#include "fpindex.h"

#include <stdbool.h>

typedef struct fpi_convention {
    double x_step, y_step;     /* canonical pixels for one of the source's; negative if flipped */
    double x_origin, y_origin; /* where the source's origin lies */
    double angle_step, angle_origin;
    double angle_bound; /* no angle in this unit is as large */
    const char *unit;
} fpi_convention;

/* The columns of a row of numbers. The last two are optional. */
enum { FPI_ROW_X, FPI_ROW_Y, FPI_ROW_ANGLE, FPI_ROW_QUALITY, FPI_ROW_TYPE, FPI_ROW_COLUMNS };

/* `scale` is pixels at 500 dpi for one of the source's. */
fpi_status fpi_convention_parse(const char *name, double scale, fpi_convention *convention,
                                fpi_error *error);

fpi_status fpi_convention_check(const fpi_convention *convention, const double *row, size_t columns,
                                fpi_error *error);

/* Appends one print, and moves the origin of a flipped axis to the print's far edge. */
fpi_status fpi_convention_append(fpi_convention *convention, const double *rows, size_t columns,
                                 size_t count, fpi_prints *prints, fpi_error *error);

static inline float fpi_convention_x(const fpi_convention *convention, double x) {
    return (float)(convention->x_origin + convention->x_step * x);
}

static inline float fpi_convention_y(const fpi_convention *convention, double y) {
    return (float)(convention->y_origin + convention->y_step * y);
}

static inline float fpi_convention_angle(const fpi_convention *convention, double angle) {
    return (float)(convention->angle_origin + convention->angle_step * angle);
}

#endif
