#ifndef FPI_MATCH_MATCH_H
#define FPI_MATCH_MATCH_H

#include "core/options.h"

/* Compares the two `prints`, probe first. The match takes them over, even if it fails. */
fpi_status fpi_match_create(fpi_prints *prints, const fpi_options *options, fpi_match **match,
                            fpi_error *error);

#endif
