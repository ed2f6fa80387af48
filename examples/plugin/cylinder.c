/*
 * Cylinders with the parameters for indexing. They need no convex hull: its margin of 50 pixels
 * leaves half of any cylinder's cells valid, and no minutia reaches a cell beyond it.
 */
#include "lsh.h"

#include <math.h>

#define PI 3.14159265358979323846
#define RADIUS 70.0F
#define CELL (2 * RADIUS / SIDE)
#define MIDDLE ((SIDE - 1) / 2.0F)
#define SPACE_DEVIATION (REACH / 3.0)
#define DIRECTION_DEVIATION (2 * PI / 9)
#define THRESHOLD 0.005F

void lsh_shape_cylinders(lsh_model *model) {
    for (int cell = 0, bit = 0; cell < SIDE * SIDE; cell++) {
        int row = cell / SIDE, column = cell % SIDE;
        bool within = hypotf((float)row - MIDDLE, (float)column - MIDDLE) * CELL <= RADIUS;
        model->first_bit[row][column] = within ? bit : -1;
        bit += within ? LAYERS : 0;
    }
    for (int square = 0; square <= REACH * REACH; square++)
        model->nearness[square] = (float)(exp(-square / (2 * SPACE_DEVIATION * SPACE_DEVIATION)) /
                                          (SPACE_DEVIATION * sqrt(2 * PI)));
    int steps = 65536 >> TURN_SHIFT;
    double half = PI / LAYERS, scale = DIRECTION_DEVIATION * sqrt(2);
    for (int step = 0; step < steps; step++)
        for (int layer = 0; layer < LAYERS; layer++) {
            double gap =
                remainder((2 * layer + 1) * half - PI - 2 * PI * (step + 0.5) / steps, 2 * PI);
            model->accord[step][layer] =
                (float)((erf((gap + half) / scale) - erf((gap - half) / scale)) / 2);
        }
}

/* `along` and `across` place the neighbour, in cells from the first one's centre. */
static void add_neighbour(const lsh_model *model, float along, float across, uint16_t turn,
                          float values[CODE_BITS]) {
    const float *accord = model->accord[turn >> TURN_SHIFT];
    int first_row = (int)(across - REACH / CELL + SIDE + 1) - SIDE;
    int first_column = (int)(along - REACH / CELL + SIDE + 1) - SIDE;
    for (int row = MAX(first_row, 0); row < MIN(first_row + 4, SIDE); row++)
        for (int column = MAX(first_column, 0); column < MIN(first_column + 4, SIDE); column++) {
            float dx = (along - (float)column) * CELL, dy = (across - (float)row) * CELL;
            int square = (int)(dx * dx + dy * dy + 0.5F), bit = model->first_bit[row][column];
            if (square > REACH * REACH || bit < 0)
                continue;
            for (int layer = 0; layer < LAYERS; layer++)
                values[bit + layer] += model->nearness[square] * accord[layer];
        }
}

/* False if the minutia has no neighbour. */
static bool fill_cylinder(const lsh_model *model, const fpi_print_view *print, uint32_t centre,
                          float values[CODE_BITS]) {
    fpi_point own = print->minutiae[centre];
    float radians = (float)(own.angle * PI / 32768);
    float cosine = cosf(radians) / CELL, sine = sinf(radians) / CELL;
    bool valid = false;
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point other = print->minutiae[i];
        float dx = (float)(other.x - own.x), dy = (float)(other.y - own.y);
        if (dx * dx + dy * dy > (RADIUS + REACH) * (RADIUS + REACH) || i == centre)
            continue;
        add_neighbour(model, MIDDLE + dx * cosine - dy * sine, MIDDLE + dx * sine + dy * cosine,
                      (uint16_t)(own.angle - other.angle), values);
        valid = true;
    }
    return valid;
}

bool lsh_hash_cylinder(const lsh_model *model, const fpi_print_view *print, uint32_t centre,
                       uint32_t keys[MOST_TABLES]) {
    float values[CODE_BITS] = {0};
    uint32_t sums[MOST_TABLES] = {0};
    bool valid = fill_cylinder(model, print, centre, values);
    for (int bit = 0; bit < CODE_BITS; bit++)
        if (values[bit] >= THRESHOLD)
            for (int table = 0; table < MOST_TABLES; table++)
                sums[table] += model->key_parts[bit][table];
    /* Above each key, its parts have counted its bits. Sparse keys would pile into few buckets. */
    for (int table = 0; table < MOST_TABLES; table++)
        keys[table] = sums[table] >> MOST_KEY_BITS >= model->settings[LEAST_BITS]
                          ? sums[table] & ((1U << MOST_KEY_BITS) - 1)
                          : 0;
    return valid;
}
