#include "match/sketch.h"

#include "core/buffer.h"

#include <stdlib.h>

static uint32_t coordinate_bits(int16_t coordinate) {
    return (uint32_t)(coordinate >> 5) << 7 & 0xff80;
}

void fpi_sketch_draw(const fpi_marks *marks, fpi_sketch *sketch) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < marks->count && count < FPI_SKETCH_MARKS; i++) {
        if (FPI_MAX(abs(marks->x[i]), abs(marks->y[i])) > FPI_SKETCH_REACH * FPI_MARK_UNIT)
            continue;
        uint32_t crowding =
            FPI_MIN((marks->crowding[i] + FPI_SKETCH_CROWDING / 2) / FPI_SKETCH_CROWDING, 15);
        uint32_t trust = FPI_CLAMP((marks->trust[i] + 16) / 32, 1, 7);
        sketch->marks[count++] = (coordinate_bits(marks->y[i]) | crowding << 3 | trust) << 16 |
                                 coordinate_bits(marks->x[i]) |
                                 (uint16_t)(marks->angle[i] + 256) >> 9;
    }
    while (count < FPI_SKETCH_MARKS)
        sketch->marks[count++] = 0;
}
