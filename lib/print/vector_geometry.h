/* geometry.h for kernels. */
#ifndef FPI_PRINT_VECTOR_GEOMETRY_H
#define FPI_PRINT_VECTOR_GEOMETRY_H

#include "print/geometry.h"
#include "simd/lanes.h"

/* The sine times 2^14, to within 5. */
VECTOR_INLINE vi16 vi16_sine(vu16 angle) {
    vi16 falling = (vi16)(angle + FPI_QUARTER_TURN) < 0;
    vi16 folded = vi16_choose(falling, (vi16)(FPI_HALF_TURN - angle), (vi16)angle);
    vi16 t = vi16_max(vi16_min(folded, vi16_splat(16383)), vi16_splat(-16383)) * 2;
    vi16 t2 = vi16_mul_q15(t, t);
    return vi16_mul_q15(t, 25728 + vi16_mul_q15(t2, -10520 + vi16_mul_q15(t2, vi16_splat(1177))));
}

VECTOR_INLINE vi16 vi16_cosine(vu16 angle) {
    return vi16_sine(angle + FPI_QUARTER_TURN);
}

/* Equals fpi_direction in the low 16 bits of each lane. */
VECTOR_INLINE vi32 vf32_direction(vf32 dx, vf32 dy) {
    vf32 across = (vf32)((vi32)dx & INT32_MAX), up = (vf32)((vi32)dy & INT32_MAX);
    /* Floats that are not negative order as their bits do. */
    vf32 larger = (vf32)vi32_max((vi32)across, (vi32)up);
    vf32 smaller = (vf32)vi32_min((vi32)across, (vi32)up);
    vf32 t = smaller / vf32_choose(larger > 0, larger, vf32_splat(1));
    vi32 angle = __builtin_convertvector(FPI_OCTANT_ANGLE(t, t * t) + 0.5F, vi32);
    angle = vi32_choose(up > across, FPI_QUARTER_TURN - angle, angle);
    angle = vi32_choose(dx < 0, FPI_HALF_TURN - angle, angle);
    return vi32_choose(dy > 0, -angle, angle);
}

#endif
