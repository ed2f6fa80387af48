/* The parts of a finger minutiae record, in any of its editions. */
#ifndef FPI_FORMATS_BINARY_FINGER_RECORD_H
#define FPI_FORMATS_BINARY_FINGER_RECORD_H

#include "formats/format.h"

enum { FPI_MOST_RECORD_VIEWS = 400, FPI_EXTENDED_LENGTH = 2 };

typedef enum fpi_edition {
    FPI_ISO_2005,
    FPI_ANSI_2004,
    FPI_ANSI_2004_LONG, /* with a length field of six bytes */
    FPI_ISO_2011,
    FPI_ANSI_2009,
    FPI_ANSI_2007, /* a draft whose header is a byte shorter */
    FPI_EDITIONS
} fpi_edition;

/* Places count from the start of the record. */
typedef struct fpi_record_view {
    size_t size_at, resolution_at; /* each of x, then y */
    size_t minutiae_at, minutiae_end, end;
    uint8_t finger, impression, minutia_count, minutia_size;
} fpi_record_view;

/* A record at the start of a stream's window. */
typedef struct fpi_finger_record {
    fpi_edition edition;
    size_t declared, counted; /* its size by the length field, and by its views */
    size_t size;
    uint32_t view_count, views_found;
    fpi_record_view views[FPI_MOST_RECORD_VIEWS];
} fpi_finger_record;

/* Finds the edition and the views, and brings the whole record into the window. */
fpi_status fpi_finger_record_load(fpi_source *source, fpi_finger_record *record, fpi_error *error);

/* How many views the bad record that takes the window's first `size` bytes has, or 0 in doubt. */
uint32_t fpi_finger_record_count_lost(const fpi_source *source, size_t size,
                                      fpi_finger_record *scratch);

fpi_status fpi_finger_view_append(fpi_source *source, fpi_edition edition,
                                  const fpi_record_view *place, fpi_prints *prints,
                                  fpi_error *error);

#endif
