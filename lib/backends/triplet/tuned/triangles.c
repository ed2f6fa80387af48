#include "backends/triplet/tuned/triangles.h"

#include "core/buffer.h"
#include "core/tune.h"
#include "print/geometry.h"

#include <string.h>

enum { NO_SIDE = 255 };

static void measure_sides(const fpi_marks *marks, uint32_t count, uint8_t sides[][FPI_CORNER_MARKS]) {
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            float dx = (float)(marks->x[a] - marks->x[b]), dy = (float)(marks->y[a] - marks->y[b]);
            int length = (int)(sqrtf(dx * dx + dy * dy) * (1.0F / FPI_MARK_UNIT));
            sides[a][b] = length < (int)TUNE(SMIN, 7) || length > (int)TUNE(SMAX, FPI_LONGEST_SIDE) ? NO_SIDE : (uint8_t)length;
        }
    }
}

/* Keeps the cheapest `most`, and returns the cost that later ones must stay under. */
static int thin_pool(fpi_corners *pool, uint32_t *count, uint32_t most) {
    if (*count <= most)
        return 256;
    uint32_t counts[256] = {0}, kept = 0;
    for (uint32_t i = 0; i < *count; i++)
        counts[pool[i].cost]++;
    int last = 0;
    for (; most > counts[last]; last++)
        most -= counts[last];
    for (uint32_t i = 0; i < *count; i++) {
        bool ties = pool[i].cost == last && most > 0, keeps = pool[i].cost < last || ties;
        pool[kept] = pool[i];
        most -= ties;
        kept += keeps;
    }
    *count = kept;
    return last;
}

uint32_t fpi_choose_triangles(fpi_triangle_scratch *scratch, uint32_t most, bool enrolling) {
    const fpi_marks *marks = &scratch->marks;
    uint32_t corners = FPI_MIN(marks->count, FPI_CORNER_MARKS), count = 0;
    measure_sides(marks, corners, scratch->sides);
    int limit = 256;
    float kc = enrolling ? TUNE(GKC, 0.25) : TUNE(QKC, 0.5), kl = enrolling ? TUNE(GKL, 0.35) : TUNE(QKL, 0.5), kt = enrolling ? TUNE(GKT, 0) : TUNE(QKT, 0), ks = enrolling ? TUNE(GKS, 0) : TUNE(QKS, 0), km = enrolling ? TUNE(GKM, 0) : TUNE(QKM, 0);
    float own[FPI_CORNER_MARKS];
    for (uint32_t a = 0; a < corners; a++) own[a] = marks->crowding[a] * kc + (255 - marks->trust[a]) * kt;
    for (uint32_t a = 2; a < corners; a++) {
        uint8_t near[FPI_CORNER_MARKS];
        uint32_t near_count = 0;
        for (uint32_t b = 0; b < a; b++) {
            near[near_count] = (uint8_t)b;
            near_count += scratch->sides[a][b] != NO_SIDE;
        }
        for (uint32_t i = 1; i < near_count; i++) {
            if (count + FPI_CORNER_MARKS > FPI_TRIANGLE_POOL)
                limit = thin_pool(scratch->pool, &count, most);
            uint8_t b = near[i];
            for (uint32_t j = 0; j < i; j++) {
                uint8_t c = near[j];
                int s0 = scratch->sides[a][b], s1 = scratch->sides[a][c], s2 = scratch->sides[b][c];
                int longest = FPI_MAX(s0, FPI_MAX(s1, s2)), shortest = FPI_MIN(s0, FPI_MIN(s1, s2));
                int cost = (int)(own[a] + own[b] + own[c] + longest * kl + (s0 + s1 + s2) * ks + km * FPI_MAX(30 - shortest, 0));
                scratch->pool[count] = (fpi_corners){{(uint8_t)a, b, c}, (uint8_t)FPI_MIN(cost, 255)};
                count += longest != NO_SIDE && FPI_MIN(cost, 255) < limit;
            }
        }
    }
    thin_pool(scratch->pool, &count, most);
    return count;
}

fpi_shape fpi_measure_triangle(const fpi_marks *marks, int first, int second, int apex) {
    const float halves = 2.0F / FPI_MARK_UNIT;
    const int16_t *x = marks->x, *y = marks->y;
    float base_x = (float)(x[second] - x[first]), base_y = (float)(y[second] - y[first]);
    float apex_x = (float)(x[apex] - x[first]) - base_x / 2, apex_y = (float)(y[apex] - y[first]) - base_y / 2;
    float length = sqrtf(base_x * base_x + base_y * base_y), scale = halves / length;
    uint16_t direction = fpi_direction(base_x, base_y);
    return (fpi_shape){
        .measures = {(int)(length * halves),
                     (int)((apex_x * base_x + apex_y * base_y) * scale + 256) - 256,
                     (int)((apex_x * base_y - apex_y * base_x) * scale + 256) - 256,
                     (uint16_t)(marks->angle[first] - direction) >> 8,
                     (uint16_t)(marks->angle[second] - direction) >> 8,
                     (uint16_t)(marks->angle[apex] - direction) >> 8},
        .direction = (uint8_t)(direction >> 8),
        .x = (x[first] + x[second] + x[apex]) / (3 * FPI_MARK_UNIT),
        .y = (y[first] + y[second] + y[apex]) / (3 * FPI_MARK_UNIT),
    };
}
