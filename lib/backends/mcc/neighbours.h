/* For kernels: a scene as one of its minutiae sees it. */
#ifndef FPI_MCC_NEIGHBOURS_H
#define FPI_MCC_NEIGHBOURS_H

#include "backends/mcc/scene.h"
#include "core/buffer.h"
#include "print/geometry.h"
#include "simd/lanes.h"

typedef struct place {
    float along, across;
} place;

typedef struct frame {
    float x, y, cosine, sine;
} frame;

VECTOR_INLINE place place_in(frame origin, const fpi_scene *scene, uint32_t minutia) {
    float dx = scene->x[minutia] - origin.x, dy = scene->y[minutia] - origin.y;
    return (place){dx * origin.cosine - dy * origin.sine, dx * origin.sine + dy * origin.cosine};
}

VECTOR_INLINE frame frame_of(const fpi_scene *scene, uint32_t centre) {
    uint16_t angle = scene->points[centre].angle;
    return (frame){scene->x[centre], scene->y[centre], fpi_cosine(angle), fpi_sine(angle)};
}

static inline uint32_t find_neighbours(const fpi_scene *scene, uint32_t centre, float range,
                                       uint16_t *neighbours) {
    uint32_t count = 0;
    for (uint32_t first = 0; first < scene->count; first += LANES32) {
        vf32 dx = vf32_load(scene->x + first) - scene->x[centre];
        vf32 dy = vf32_load(scene->y + first) - scene->y[centre];
        uint32_t near = vi32_bits(dx * dx + dy * dy <= range * range);
        near &= (1U << FPI_MIN(scene->count - first, (uint32_t)LANES32)) - 1;
        for (; near; near &= near - 1) {
            neighbours[count] = (uint16_t)(first + (uint32_t)__builtin_ctz(near));
            count += neighbours[count] != centre;
        }
    }
    return count;
}

#endif
