/* For kernels that gather marks: x and y in whole pixels, 12 bits each, above an angle's byte. */
#ifndef FPI_MATCH_PACKED_MARKS_H
#define FPI_MATCH_PACKED_MARKS_H

#include "match/marks.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

static inline uint8_t angle_byte(uint16_t angle) {
    return (uint8_t)((angle + 128) >> 8);
}

static inline uint32_t pack_mark(const fpi_marks *marks, uint32_t i) {
    return (uint32_t)(uint16_t)marks->x[i] / FPI_MARK_UNIT << 20 |
           (uint32_t)(uint16_t)marks->y[i] / FPI_MARK_UNIT << 8 | angle_byte(marks->angle[i]);
}

VECTOR_INLINE vi32 packed_x(vu32 marks) {
    return (vi32)marks >> 20;
}

VECTOR_INLINE vi32 packed_y(vu32 marks) {
    return (vi32)(marks << 12) >> 20;
}

VECTOR_INLINE vi32 packed_angle(vu32 marks) {
    return (vi32)marks & UINT8_MAX;
}

typedef struct step {
    vf32 x, y;
} step;

VECTOR_INLINE step step_between(vu32 from, vu32 to) {
    return (step){__builtin_convertvector(packed_x(to) - packed_x(from), vf32),
                  __builtin_convertvector(packed_y(to) - packed_y(from), vf32)};
}

VECTOR_INLINE vf32 dot(step a, step b) {
    return a.x * b.x + a.y * b.y;
}

/* Positive if `b` points to the left of `a`, as seen on screen. */
VECTOR_INLINE vf32 leftwards(step a, step b) {
    return b.x * a.y - b.y * a.x;
}

static inline void keep_low_bytes(uint8_t *restrict to, const int32_t *restrict from,
                                  uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        to[i] = (uint8_t)from[i];
}

#endif
