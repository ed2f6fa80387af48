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
