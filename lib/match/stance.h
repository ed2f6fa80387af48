/* A print as its markup says to look at it: cut to its region, stood upright, perhaps mirrored. */
#ifndef FPI_MATCH_STANCE_H
#define FPI_MATCH_STANCE_H

#include "print/prints.h"

#include <stdbool.h>

/* It borrows the print and the region. */
typedef struct fpi_marked_print {
    fpi_print_view view;
    const fpi_vertex *region;
    size_t corner_count;
    uint16_t possible_fingers, tilt;
    uint8_t tilt_uncertainty, mirroring;
} fpi_marked_print;

fpi_marked_print fpi_marked_print_of(const fpi_print_view *view,
                                     const fpi_particulars *particulars);

/* Print `number`, which must exist. */
fpi_marked_print fpi_prints_marked(const fpi_prints *prints, size_t number);

/* The same as a probe, which is a latent if the caller says so, or if it is small and of no type.
 */
fpi_marked_print fpi_prints_probe(const fpi_prints *prints, size_t number, bool latent);

static inline bool fpi_may_stand(const fpi_marked_print *print, bool mirrored) {
    return print->mirroring != (mirrored ? FPI_MIRRORED_NO : FPI_MIRRORED_YES);
}

/* The degrees by which the print, once it stands, may be turned from a full print of its finger. */
uint32_t fpi_marked_rotation(const fpi_marked_print *print, uint32_t callers_limit);

/* `view` points into the stance, which therefore must not move. */
typedef struct fpi_stance {
    fpi_print_view view;
    fpi_point minutiae[FPI_MAX_MINUTIAE], cores[FPI_MAX_CORES];
    uint16_t origins[FPI_MAX_MINUTIAE]; /* each minutia's place in the print as given */
} fpi_stance;

void fpi_stance_take(fpi_stance *stance, const fpi_marked_print *print, bool mirrored);

#endif
