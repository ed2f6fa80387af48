/*
 * The tuned profile's two codes of a minutia. The flow code says how the ridges run around it,
 * which changes little between impressions, and picks its cluster. The cell code is a cylinder on a
 * polar grid, with one section for neighbours that point its way and one for the others.
 */
#ifndef FPI_MCC_TUNED_CODES_H
#define FPI_MCC_TUNED_CODES_H

#include "backends/mcc/scene.h"
#include "simd/level.h"

enum {
    MCC_FLOW_POINTS = 16,
    MCC_FLOW_POINT_BITS = 16,
    MCC_FLOW_BITS = MCC_FLOW_POINTS * MCC_FLOW_POINT_BITS,
    MCC_RINGS = 10,
    MCC_RING_CELLS = 160, /* in all rings */
    MCC_CELL_BITS = 2 * MCC_RING_CELLS,
    MCC_SECTION_BYTES = MCC_RING_CELLS / 8,
    MCC_REACH = 144, /* pixels; no farther neighbour counts */
    MCC_BEARINGS = 256,
    MCC_MOST_ASKED = 20
};

/* The cells of one section, padded to a vector. */
typedef struct fpi_mcc_stamp {
    uint64_t words[4];
} fpi_mcc_stamp;

/* A neighbour sets the cells that both its distance and its bearing allow. */
typedef struct fpi_mcc_grid {
    fpi_mcc_stamp by_distance[MCC_REACH], by_bearing[MCC_BEARINGS];
    uint8_t ring_at[MCC_REACH]; /* the nearest; MCC_RINGS if none is near */
    uint8_t ring_start[MCC_RINGS + 1];
    float flow_along[MCC_FLOW_POINTS], flow_across[MCC_FLOW_POINTS];
} fpi_mcc_grid;

typedef struct fpi_mcc_codes {
    uint16_t flow[MCC_FLOW_POINTS];
    uint8_t cells[2][MCC_SECTION_BYTES];
} fpi_mcc_codes;

/* What a query's minutia asks of the gallery's codes. */
typedef struct fpi_mcc_question {
    int16_t flow_weights[MCC_FLOW_BITS]; /* up to 255 either way, by how sure the flow is */
    uint16_t cells[MCC_MOST_ASKED];      /* one for each of the nearest neighbours, no two alike */
    uint32_t cell_count;
} fpi_mcc_question;

void fpi_mcc_grid_init(fpi_mcc_grid *grid);

/* The Hamming distance of two such codes is the turn between their ridges, 32 to the half turn. */
static inline uint16_t fpi_mcc_flow_bits(uint16_t doubled_angle) {
    uint32_t step = (uint16_t)(doubled_angle + 1024) >> 11;
    return (uint16_t)(0xffff0000ffff0000U << step >> 32);
}

typedef struct fpi_mcc_code_kernels {
    void (*encode)(const fpi_mcc_grid *grid, const fpi_scene *scene, uint32_t centre,
                   fpi_mcc_codes *codes);
    void (*ask)(const fpi_mcc_grid *grid, const fpi_scene *scene, uint32_t centre,
                fpi_mcc_question *question);
} fpi_mcc_code_kernels;

FPI_DECLARE_KERNELS(fpi_mcc_code);

#endif
