#ifndef FPI_BACKENDS_ELIGIBLE_H
#define FPI_BACKENDS_ELIGIBLE_H

#include "core/gallery.h"

/* Whether a search has anything to find in the slots from `first` to before `end`. */
static inline bool fpi_any_eligible(const fpi_gallery *gallery, uint32_t first, uint32_t end) {
    while (first < end && !fpi_is_eligible(gallery, first))
        first++;
    return first < end;
}

#endif
