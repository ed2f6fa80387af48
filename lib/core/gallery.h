#ifndef FPI_CORE_GALLERY_H
#define FPI_CORE_GALLERY_H

#include "fpindex_backend.h"

#include <stdbool.h>

static inline bool fpi_is_eligible(const fpi_gallery *gallery, uint32_t slot) {
    return !gallery->eligible || gallery->eligible[slot / 64] >> slot % 64 & 1;
}

#endif
