#include "print/geometry.h"

#include <stdbool.h>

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

/* No finger has so many minutiae so close together, or all of them pointing one way. */
enum { MANY_MINUTIAE = 10, CRAMPED_PIXELS = 40, RADIANS_SPAN = FPI_DEGREES(64) / 10 };

/* Other units would pass every other check, and the print would never find its mate. */
static const char *wrong_units(const fpi_point *points, uint32_t count) {
    bool cramped = count >= MANY_MINUTIAE, aligned = cramped, parallel = true;
    for (uint32_t i = 1; i < count && (cramped || aligned); i++) {
        cramped &= abs(points[i].x - points->x) <= CRAMPED_PIXELS &&
                   abs(points[i].y - points->y) <= CRAMPED_PIXELS;
        aligned &= fpi_angle_gap(points[i].angle, points->angle) <= RADIANS_SPAN;
        parallel &= points[i].angle == points->angle;
    }
    if (cramped)
        return "its minutiae lie within 40 pixels of the first, so x and y seem to be in other "
               "units";
    return aligned && !parallel ? "its angles differ by under 7 degrees, so they seem to be radians"
                                : NULL;
}

const char *fpi_print_defect(const fpi_print_view *print) {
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
            return wrong_units(points, count);
    return "its minutiae are collinear";
}
