#include "match/growth.h"

#include "print/geometry.h"

#include <string.h>

void fpi_sprout_prepare(const fpi_marks *marks, fpi_sprout *sprout) {
    memset(sprout, 0, sizeof *sprout);
    sprout->marks = marks;
    for (uint32_t i = 0; i < marks->count; i++) {
        double chance = 0.03 + 0.85 * marks->trust[i] / FPI_FULL_TRUST;
        sprout->x[i] = (float)marks->x[i] / FPI_MARK_UNIT;
        sprout->y[i] = (float)marks->y[i] / FPI_MARK_UNIT;
        sprout->reluctance[i] = (float)(1 / (chance + 0.2));
        sprout->cosine[i] = fpi_cosine(marks->angle[i]);
        sprout->sine[i] = fpi_sine(marks->angle[i]);
        sprout->found[i] = (float)fpi_log(chance);
        sprout->missed[i] = (float)fpi_log(1 - chance);
    }
}
