#ifndef FPI_MATCH_TABLES_H
#define FPI_MATCH_TABLES_H

#include "fpindex_backend.h"

/*
 * What the verifier keeps in each segment, written and checked as a backend's sections are. It has
 * no model, so only `build_cost`, `build` and `validate` are set, and they take NULL for one.
 */
extern const fpi_backend fpi_verifier_tables;

#endif
