/* Angles are 65536 to the turn, so they wrap by themselves. y grows downwards. */
#ifndef FPI_PRINT_GEOMETRY_H
#define FPI_PRINT_GEOMETRY_H

#include "core/maths.h"
#include "fpindex_backend.h"

#include <math.h>
#include <stdlib.h>

enum { FPI_TURN = 65536, FPI_HALF_TURN = FPI_TURN / 2, FPI_QUARTER_TURN = FPI_TURN / 4 };

#define FPI_DEGREES(degrees) ((degrees)*FPI_TURN / 360)

/* The size of the smaller turn from one angle to the other, up to FPI_HALF_TURN. */
static inline int fpi_angle_gap(uint16_t a, uint16_t b) {
    return abs((int16_t)(a - b));
}

/* atan(t) for t in [0, 1], in angle units, to within one. A macro so that vectors can use it. */
#define FPI_OCTANT_ANGLE(t, t2)                                                                    \
    ((t) *                                                                                         \
     (10428.98F + (t2) * (-3445.149F + (t2) * (1878.939F + (t2) * (-887.969F + (t2)*217.318F)))))

/* The direction of the step (dx, dy); 0 for no step. Exactly equivariant under quarter turns. */
static inline uint16_t fpi_direction(float dx, float dy) {
    float across = fabsf(dx), up = fabsf(dy);
    float larger = across > up ? across : up, smaller = across > up ? up : across;
    float t = larger > 0 ? smaller / larger : 0;
    int angle = (int)(FPI_OCTANT_ANGLE(t, t * t) + 0.5F);
    angle = up > across ? FPI_QUARTER_TURN - angle : angle;
    angle = dx < 0 ? FPI_HALF_TURN - angle : angle;
    return (uint16_t)(dy > 0 ? -angle : angle);
}

/* Good to about 1e-4, which is one angle unit. */
static inline float fpi_sine(uint16_t angle) {
    int folded = (int16_t)angle;
    folded = folded > FPI_QUARTER_TURN    ? FPI_HALF_TURN - folded
             : folded < -FPI_QUARTER_TURN ? -FPI_HALF_TURN - folded
                                          : folded;
    float t = (float)folded * (1.0F / FPI_QUARTER_TURN), t2 = t * t;
    return t * (1.5703199F + t2 * (-0.6421132F + t2 * 0.0718609F));
}

static inline float fpi_cosine(uint16_t angle) {
    return fpi_sine((uint16_t)(angle + FPI_QUARTER_TURN));
}

/* Twice the signed area of a triangle; exact. */
static inline int64_t fpi_twice_area(fpi_point a, fpi_point b, fpi_point c) {
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

static inline int64_t fpi_squared_distance(fpi_point a, fpi_point b) {
    return (int64_t)(a.x - b.x) * (a.x - b.x) + (int64_t)(a.y - b.y) * (a.y - b.y);
}

/* The origin of hints: the mean of the minutiae, rounded down. */
fpi_point fpi_print_middle(const fpi_print_view *print);

/* Why no three of its minutiae make a triangle, or NULL. Backends never see such a print. */
const char *fpi_print_degeneracy(const fpi_print_view *print);

/* Why the print is unsearchable, for that or for its units, or NULL. */
const char *fpi_print_defect(const fpi_print_view *print);

static inline int fpi_impression_is_latent(uint8_t impression) {
    return impression >= FPI_IMPRESSION_LATENT && impression <= FPI_IMPRESSION_LATENT + 3;
}

#endif
