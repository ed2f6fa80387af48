#ifndef FPI_PRINT_PRINTS_H
#define FPI_PRINT_PRINTS_H

#include "fpindex_backend.h"

/* Print `number`, which must exist, searchable or not. Valid until the list changes. */
fpi_print_view fpi_prints_view(const fpi_prints *prints, size_t number);

/* What the markup and the caller say of a print, beyond its view. An index keeps all of it. */
typedef struct fpi_particulars {
    uint64_t subject, tags;
    uint16_t possible_fingers, tilt;
    uint8_t tilt_uncertainty, mirroring;
    const char *label; /* never NULL */
} fpi_particulars;

/* Lent, as the view is. */
fpi_particulars fpi_prints_particulars(const fpi_prints *prints, size_t number);

/* Appends a print as an index keeps it, or on failure nothing. */
fpi_status fpi_prints_append_stored(fpi_prints *prints, uint64_t id, const fpi_print_view *print,
                                    const fpi_particulars *particulars, fpi_error *error);

/* Appends an empty print that stands for a view of a bad record; see fpi_prints_fault(). */
fpi_status fpi_prints_append_gap(fpi_prints *prints, const char *fault, fpi_error *error);

/* Makes room for so many more prints and minutiae, to spare the copies of growing. */
fpi_status fpi_prints_reserve(fpi_prints *prints, size_t print_count, size_t minutia_count,
                              fpi_error *error);

/* Drops all but the first `count` prints. */
void fpi_prints_truncate(fpi_prints *prints, size_t count);

fpi_context *fpi_prints_context(const fpi_prints *prints);

#endif
