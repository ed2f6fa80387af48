#include "print/geometry.h"

#include "core/buffer.h"

fpi_point fpi_print_middle(const fpi_print_view *print) {
    int32_t count = (int32_t)print->minutia_count;
    if (count == 0)
        return (fpi_point){0};
    /* Positive sums make the division round down, so that a shifted print shifts its middle. */
    int32_t x = 0, y = 0;
    for (int32_t i = 0; i < count; i++) {
        x += print->minutiae[i].x - INT16_MIN;
        y += print->minutiae[i].y - INT16_MIN;
    }
    return (fpi_point){.x = (int16_t)(x / count + INT16_MIN),
                       .y = (int16_t)(y / count + INT16_MIN)};
}

enum {
    MANY_MINUTIAE = 10,
    FINGER_MILLIMETRES = 60,
    /* Square pixels for a minutia: a dense patch has 200, and millimetres give 5. */
    LEAST_AREA = 30,
    RADIANS_SPAN = FPI_DEGREES(64) / 10
};

static bool is_cramped(const fpi_point *points, uint32_t count) {
    int left = points->x, right = left, top = points->y, bottom = top;
    for (uint32_t i = 1; i < count; i++) {
        left = FPI_MIN(left, points[i].x);
        right = FPI_MAX(right, points[i].x);
        top = FPI_MIN(top, points[i].y);
        bottom = FPI_MAX(bottom, points[i].y);
        if (FPI_MAX(right - left, bottom - top) > FINGER_MILLIMETRES)
            return false;
    }
    return (right - left) * (bottom - top) < LEAST_AREA * (int)count;
}

static bool has_radians(const fpi_point *points, uint32_t count) {
    int widest = 0;
    for (uint32_t i = 1; i < count && widest <= RADIANS_SPAN; i++)
        widest = FPI_MAX(widest, fpi_angle_gap(points[i].angle, points->angle));
    return widest > 0 && widest <= RADIANS_SPAN;
}

/* Other units would pass every other check, and the print would never find its mate. */
static const char *wrong_units(const fpi_point *points, uint32_t count) {
    if (count < MANY_MINUTIAE)
        return NULL;
    if (is_cramped(points, count))
        return "its minutiae lie closer than ridges allow, so x and y seem to be in other units";
    return has_radians(points, count)
               ? "its angles differ by under 7 degrees, so they seem to be radians"
               : NULL;
}

const char *fpi_print_degeneracy(const fpi_print_view *print) {
    const fpi_point *points = print->minutiae;
    uint32_t count = print->minutia_count, second = 1;
    if (count < 3)
        return "it has fewer than 3 minutiae";
    while (second < count && fpi_squared_distance(points[0], points[second]) == 0)
        second++;
    if (second == count)
        return "its minutiae are coincident";
    for (uint32_t third = second + 1; third < count; third++)
        if (fpi_twice_area(points[0], points[second], points[third]) != 0)
            return NULL;
    return "its minutiae are collinear";
}

const char *fpi_print_defect(const fpi_print_view *print) {
    const char *degeneracy = fpi_print_degeneracy(print);
    return degeneracy ? degeneracy : wrong_units(print->minutiae, print->minutia_count);
}
