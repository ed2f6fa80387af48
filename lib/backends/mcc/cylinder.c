#include "backends/mcc/cylinder.h"

#include "print/geometry.h"

#include <string.h>

static void place_cells(fpi_encoder *encoder) {
    const fpi_cylinder_shape *shape = &encoder->shape;
    float middle = (float)(shape->side - 1) / 2;
    uint32_t count = 0;
    for (uint32_t row = 0; row < shape->side; row++) {
        for (uint32_t column = 0; column < shape->side; column++) {
            float along = ((float)column - middle) * shape->cell_size;
            float across = ((float)row - middle) * shape->cell_size;
            if (along * along + across * across > shape->radius * shape->radius)
                continue;
            encoder->along[count] = along;
            encoder->across[count++] = across;
        }
        encoder->row_start[row + 1] = count;
    }
    encoder->cell_count = count;
    encoder->section_words = (count + 31) / 32;
}

/* The mass of the standard normal distribution between 0 and x, by its series. */
static double normal_mass(double x) {
    if (fabs(x) > 6)
        return copysign(0.5, x);
    double term = x, sum = x;
    for (int odd = 3; fabs(term) > 1e-9; odd += 2) {
        term *= x * x / odd;
        sum += term;
    }
    return sum * fpi_exp(-x * x / 2) / sqrt(2 * FPI_PI);
}

static void tabulate_directions(fpi_encoder *encoder) {
    const fpi_cylinder_shape *shape = &encoder->shape;
    for (uint32_t section = 0; section < shape->sections; section++)
        encoder->section_centre[section] =
            (uint16_t)(FPI_HALF_TURN + (2 * section + 1) * FPI_HALF_TURN / shape->sections);
    double half_height = 180.0 / shape->sections, deviation = shape->direction_deviation;
    double peak = 1 / (shape->space_deviation * sqrt(2 * FPI_PI));
    for (int step = 0; step < FPI_DIRECTION_STEPS / 2; step++) {
        double degrees = (step + 0.5) * 360 / FPI_DIRECTION_STEPS;
        double mass = normal_mass((degrees + half_height) / deviation) -
                      normal_mass((degrees - half_height) / deviation);
        /* Flushing the far tail keeps denormal numbers out of the kernel. */
        encoder->strength[step] = mass > 1e-6 ? (float)(peak * mass) : 0;
        encoder->strength[FPI_DIRECTION_STEPS - 1 - step] = encoder->strength[step];
    }
}

void fpi_encoder_init(fpi_encoder *encoder, const fpi_cylinder_shape *shape) {
    memset(encoder, 0, sizeof *encoder);
    encoder->shape = *shape;
    place_cells(encoder);
    tabulate_directions(encoder);
}

void fpi_quality_ranks(const fpi_print_view *print, uint32_t better[256]) {
    memset(better, 0, 256 * sizeof *better);
    for (uint32_t i = 0; i < print->minutia_count; i++)
        better[print->minutiae[i].quality]++;
    uint32_t above = 0;
    for (int quality = 255; quality > 0; quality--) {
        uint32_t here = better[quality];
        better[quality] = above;
        above += here;
    }
    better[0] = 0;
}

/* The corner after `from`: no point has a negative area with the two, and none lies beyond. */
static uint32_t next_corner(const fpi_scene *scene, uint32_t from) {
    const fpi_point *points = scene->points;
    uint32_t next = from;
    for (uint32_t i = 0; i < scene->count; i++) {
        int64_t area = fpi_twice_area(points[from], points[next], points[i]);
        if (area < 0 || (area == 0 && fpi_squared_distance(points[from], points[i]) >
                                          fpi_squared_distance(points[from], points[next])))
            next = i;
    }
    return next;
}

/* Gift wrapping: a print's hull has about a dozen corners. */
static void wrap_hull(fpi_scene *scene) {
    const fpi_point *points = scene->points;
    uint32_t first = 0;
    for (uint32_t i = 1; i < scene->count; i++)
        if (points[i].x < points[first].x ||
            (points[i].x == points[first].x && points[i].y < points[first].y))
            first = i;
    uint32_t corner = first;
    do {
        scene->hull[scene->hull_count++] = (uint16_t)corner;
        corner = next_corner(scene, corner);
    } while (fpi_squared_distance(points[corner], points[first]) != 0);
}

void fpi_scene_init(fpi_scene *scene, const fpi_print_view *print, uint32_t most,
                    uint32_t least_quality) {
    uint32_t better[256];
    fpi_quality_ranks(print, better);
    scene->count = scene->hull_count = 0;
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point point = print->minutiae[i];
        if (better[point.quality] >= most || (point.quality && point.quality < least_quality))
            continue;
        scene->x[scene->count] = point.x;
        scene->y[scene->count] = point.y;
        scene->points[scene->count++] = point;
    }
    if (scene->count)
        wrap_hull(scene);
}
