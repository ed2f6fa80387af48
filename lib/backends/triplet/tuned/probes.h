/* What a query looks up: for each of its triangles, the cells where a mate's would likely lie. */
#ifndef FPI_TRIPLET_TUNED_PROBES_H
#define FPI_TRIPLET_TUNED_PROBES_H

#include "backends/triplet/tuned/triangles.h"
#include "core/buffer.h"

enum { FPI_BIN_CHOICES = 3 }; /* for each measure: its own bin and the two beside it */

typedef struct fpi_cell_probe {
    uint32_t cell;                 /* the form, then the cell in it */
    uint8_t lengths[3], angles[3]; /* places among the voter's losses */
} fpi_cell_probe;

/* A triangle of the query, with its corners in one order. */
typedef struct fpi_voter {
    uint32_t first_probe, end_probe;
    /* For each measure and bin, the weight lost in each quarter of the bin, a byte each. */
    uint32_t length_losses[3 * FPI_BIN_CHOICES], angle_losses[3 * FPI_BIN_CHOICES];
    int16_t x, y;
    uint8_t weight, least_weight; /* of a perfect match, and of a vote that is still cast */
    uint8_t direction;
} fpi_voter;

typedef struct fpi_probe_plan {
    fpi_buffer voters, probes;
    int rotation; /* how far a base may turn, 256 to the turn */
    fpi_triangles triangles;
} fpi_probe_plan;

fpi_status fpi_plan_probes(const fpi_host *host, const fpi_probe *probe, fpi_probe_plan *plan,
                           fpi_error *error);

#endif
