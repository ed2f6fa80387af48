#include "backends/mcc/scene.h"

#include "print/geometry.h"

#include <string.h>

static void rank_qualities(const fpi_print_view *print, uint32_t better[256]) {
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
void fpi_scene_wrap(fpi_scene *scene) {
    if (scene->count == 0)
        return;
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
    rank_qualities(print, better);
    scene->count = scene->hull_count = 0;
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point point = print->minutiae[i];
        if (better[point.quality] >= most || (point.quality && point.quality < least_quality))
            continue;
        scene->x[scene->count] = point.x;
        scene->y[scene->count] = point.y;
        scene->ranks[scene->count] = (uint16_t)better[point.quality];
        scene->points[scene->count++] = point;
    }
}
