/* What a table of minutiae says of a print beside its minutiae. */
#ifndef FPI_FORMATS_TEXT_DETAILS_H
#define FPI_FORMATS_TEXT_DETAILS_H

#include "formats/text/minutiae.h"

/* Other people's tables use words such as region for other things, and name no convention. */
static inline uint32_t fpi_details_of(const fpi_layout *layout) {
    return layout->columns &
           (layout->columns & FPI_COLUMN(CONVENTION) ? FPI_COLUMN_RANGE(PRINT, RIDGE_COUNTS)
                                                     : FPI_COLUMN_RANGE(PRINT, RESOLUTION));
}

/* Appends those that `cell` lists for minutia `from`. */
fpi_status fpi_details_ridge_counts(const fpi_host *host, const char *cell, size_t from,
                                    fpi_buffer *ridge_counts, fpi_error *error);

/* Gives the last of `prints` its attributes, label, region, cores and deltas. */
fpi_status fpi_details_apply(const fpi_first_row *first, const fpi_convention *convention,
                             fpi_prints *prints, fpi_error *error);

#endif
