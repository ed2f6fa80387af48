/* Minutia cylinder codes (Cappelli, Ferrara and Maltoni, 2010), of any shape. */
#ifndef FPI_MCC_CYLINDER_H
#define FPI_MCC_CYLINDER_H

#include "backends/mcc/scene.h"
#include "simd/level.h"

#include <stdbool.h>

enum {
    FPI_MOST_SIDE = 16,
    FPI_MOST_SECTIONS = 5,
    FPI_MOST_SECTION_WORDS = 7,
    FPI_MOST_CELLS = 32 * FPI_MOST_SECTION_WORDS,
    FPI_MOST_CODE_WORDS = FPI_MOST_SECTIONS * FPI_MOST_SECTION_WORDS,
    FPI_DIRECTION_SHIFT = 5, /* directions are tabulated to 2^5 angle units */
    FPI_DIRECTION_STEPS = 65536 >> FPI_DIRECTION_SHIFT
};

typedef struct fpi_cylinder_shape {
    uint32_t side, sections;   /* NS and ND */
    float cell_size;           /* 2R / NS */
    float radius;              /* R: cells whose centre lies farther out have no bit */
    float space_deviation;     /* sigma S, in pixels */
    float direction_deviation; /* sigma D, in degrees */
    float threshold;           /* mu Psi */
    float margin;              /* Omega */
    float least_valid;         /* minVC */
    uint32_t least_neighbours; /* minM */
} fpi_cylinder_shape;

/* A shape's tables. Cells run along the minutia's direction, in rows from its left to its right. */
typedef struct fpi_encoder {
    fpi_cylinder_shape shape;
    uint32_t cell_count, section_words;
    uint32_t row_start[FPI_MOST_SIDE + 1];
    float along[FPI_MOST_CELLS], across[FPI_MOST_CELLS];
    uint16_t section_centre[FPI_MOST_SECTIONS];
    /* By angle from a section's centre: the directional term times the spatial term's peak. */
    float strength[FPI_DIRECTION_STEPS];
} fpi_encoder;

/* Cell c of section s is bit c % 32 of code word s * section_words + c / 32. Invalid cells are 0.
 */
typedef struct fpi_cylinder {
    uint32_t code[FPI_MOST_CODE_WORDS];
    uint32_t mask[FPI_MOST_SECTION_WORDS];
    float values[FPI_MOST_SECTIONS][FPI_MOST_CELLS]; /* before the threshold and the mask */
} fpi_cylinder;

void fpi_encoder_init(fpi_encoder *encoder, const fpi_cylinder_shape *shape);

typedef struct fpi_cylinder_kernels {
    /* The cylinder of the scene's minutia `centre`. False if it is not valid. */
    bool (*encode)(const fpi_encoder *encoder, const fpi_scene *scene, uint32_t centre,
                   fpi_cylinder *cylinder);
} fpi_cylinder_kernels;

FPI_DECLARE_KERNELS(fpi_cylinder);

#endif
