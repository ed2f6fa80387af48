/*
 * Between impressions, a neighbour's distance errs by a few pixels. Its bearing errs by as much as
 * the central minutia's direction does, so that cells are best made long in that direction.
 */
#include "backends/mcc/tuned/codes.h"

#include "print/geometry.h"

#include <string.h>

static const struct {
    uint8_t radius, cells;
} RINGS[MCC_RINGS] = {{16, 9},  {26, 12}, {36, 15},  {48, 16},  {60, 17},
                      {72, 18}, {86, 18}, {100, 18}, {115, 18}, {130, 19}};

enum { HALF_RING_GAP = 8, INNER_FLOW_POINTS = 6, INNER_FLOW_RADIUS = 40, OUTER_FLOW_RADIUS = 90 };

static void mark(fpi_mcc_stamp *stamp, uint32_t cell) {
    stamp->words[cell / 64] |= 1ULL << cell % 64;
}

static void stamp_ring(fpi_mcc_grid *grid, uint32_t ring) {
    float radius = RINGS[ring].radius, cells = RINGS[ring].cells;
    float depth = 8 + 0.042F * radius;
    float slip = 7.7F / radius, twist = 0.224F;
    float width = sqrtf(slip * slip + twist * twist) / (float)(2 * FPI_PI);
    for (uint32_t sector = 0; sector < RINGS[ring].cells; sector++) {
        uint32_t cell = grid->ring_start[ring] + sector;
        for (uint32_t distance = 0; distance < MCC_REACH; distance++)
            if (fabsf((float)distance + 0.5F - radius) <= depth)
                mark(&grid->by_distance[distance], cell);
        for (uint32_t bearing = 0; bearing < MCC_BEARINGS; bearing++) {
            float gap =
                fabsf(((float)bearing + 0.5F) / MCC_BEARINGS - ((float)sector + 0.5F) / cells);
            if (gap <= width || 1 - gap <= width)
                mark(&grid->by_bearing[bearing], cell);
        }
    }
}

static void place_flow_points(fpi_mcc_grid *grid, int first, int count, float radius) {
    for (int i = 0; i < count; i++) {
        uint16_t angle = (uint16_t)(i * FPI_TURN / count);
        grid->flow_along[first + i] = radius * fpi_cosine(angle);
        grid->flow_across[first + i] = radius * fpi_sine(angle);
    }
}

void fpi_mcc_grid_init(fpi_mcc_grid *grid) {
    memset(grid, 0, sizeof *grid);
    memset(grid->ring_at, MCC_RINGS, sizeof grid->ring_at);
    for (uint32_t ring = 0; ring < MCC_RINGS; ring++) {
        grid->ring_start[ring + 1] = (uint8_t)(grid->ring_start[ring] + RINGS[ring].cells);
        stamp_ring(grid, ring);
        int radius = RINGS[ring].radius;
        int first = ring ? (RINGS[ring - 1].radius + radius) / 2 : radius - HALF_RING_GAP;
        for (int distance = first; distance < radius + HALF_RING_GAP; distance++)
            grid->ring_at[distance] = (uint8_t)ring;
    }
    place_flow_points(grid, 0, INNER_FLOW_POINTS, INNER_FLOW_RADIUS);
    place_flow_points(grid, INNER_FLOW_POINTS, MCC_FLOW_POINTS - INNER_FLOW_POINTS,
                      OUTER_FLOW_RADIUS);
}
