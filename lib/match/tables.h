#ifndef FPI_MATCH_TABLES_H
#define FPI_MATCH_TABLES_H

#include "match/sketch.h"

/*
 * What the verifier keeps in each segment, written and checked as a backend's sections are. It has
 * no model, so only `build_cost`, `build` and `validate` are set, and they take NULL for one.
 */
extern const fpi_backend fpi_verifier_tables;

/* `*segment` is where to start looking, and is left at the slot's segment. */
const fpi_sketch *fpi_sketch_at(const fpi_gallery *tables, uint32_t slot, uint32_t *segment);

#endif
