#ifndef FPI_CORE_GALLERY_H
#define FPI_CORE_GALLERY_H

#include "fpindex_backend.h"

#include <stdbool.h>

/* `slots` has a bit for each, or is NULL for all. */
static inline bool fpi_admits(const uint64_t *slots, uint32_t slot) {
    return !slots || slots[slot / 64] >> slot % 64 & 1;
}

static inline bool fpi_is_eligible(const fpi_gallery *gallery, uint32_t slot) {
    return fpi_admits(gallery->eligible, slot);
}

#endif
