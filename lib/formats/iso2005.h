/* ISO/IEC 19794-2:2005 finger minutiae records. */
#ifndef FPI_FORMATS_ISO2005_H
#define FPI_FORMATS_ISO2005_H

#include "formats/stream.h"

enum {
    FPI_ISO_VIEW_HEADER = 4, /* finger, impression, quality, minutia count */
    FPI_ISO_MINUTIA = 6,
    FPI_ISO_RIDGE_COUNT = 3
};

/* Pixels at 500 dpi for one of the record's. */
typedef struct fpi_iso_scale {
    float x, y;
} fpi_iso_scale;

/* A record that lies whole at the start of a stream's window. */
typedef struct fpi_iso_record {
    size_t size, next_view;
    uint32_t views_left;
    fpi_iso_scale scale;
} fpi_iso_record;

/* A view whose minutiae are all there. Its extended data may hold anything. */
typedef struct fpi_iso_view {
    const uint8_t *header, *extended;
    size_t extended_size;
    fpi_iso_scale scale;
} fpi_iso_view;

/* Too large for the stack. */
typedef struct fpi_iso_scratch {
    fpi_ridge_count ridge_counts[UINT16_MAX / FPI_ISO_RIDGE_COUNT];
} fpi_iso_scratch;

/* Brings the stream's next record into its window, and checks the record's structure. */
fpi_status fpi_iso_load_record(fpi_stream *stream, fpi_iso_record *record, fpi_error *error);

fpi_iso_view fpi_iso_next_view(const fpi_stream *stream, fpi_iso_record *record);

fpi_status fpi_iso_append_view(const fpi_iso_view *view, fpi_iso_scratch *scratch,
                               fpi_prints *prints, fpi_error *error);

#endif
