/* What a query looks up: for each of its triangles, the cells where a mate's would likely lie. */
#ifndef FPI_TRIPLET_TUNED_PROBES_H
#define FPI_TRIPLET_TUNED_PROBES_H

#include "backends/triplet/tuned/triangles.h"
#include "core/buffer.h"

typedef struct fpi_cell_probe {
    uint32_t cell;            /* the form, then the cell in it */
    uint32_t lengths, angles; /* the query's measures from the cell's corner, a signed byte each */
} fpi_cell_probe;

/* A triangle of the query, with its corners in one order. */
typedef struct fpi_voter {
    uint32_t first_probe, end_probe;
    int16_t x, y;
    int16_t length_weight, angle_weight; /* turn squared errors into lost weight, in 1/256 */
    int32_t weight;                      /* of a perfect match, in 1/256 */
    uint8_t direction;
    uint8_t slack; /* how far the base's direction may be off the prints' rotation */
} fpi_voter;

typedef struct fpi_probe_plan {
    fpi_buffer voters, probes;
    int rotation; /* the limit, 256 to the turn */
    fpi_triangle_scratch scratch;
} fpi_probe_plan;

fpi_status fpi_plan_probes(const fpi_host *host, const fpi_probe *probe, fpi_probe_plan *plan,
                           fpi_error *error);

#endif
