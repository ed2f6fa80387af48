/* Type-9 records of ANSI/NIST-ITL, each of which is one view. */
#ifndef FPI_FORMATS_BINARY_TYPE9_H
#define FPI_FORMATS_BINARY_TYPE9_H

#include "formats/binary/fields.h"
#include "formats/binary/view.h"

/* What an image record says of itself. All zero is none. */
typedef struct fpi_image {
    int64_t type, idc;
    int64_t width, height, position;
    double x_dpi, y_dpi; /* 0 is unknown */
} fpi_image;

typedef struct fpi_type9 {
    fpi_slice record;
    fpi_image image; /* the one with the same IDC */
} fpi_type9;

/* What a Type-9 says of where its print is from. */
typedef struct fpi_origin {
    uint8_t finger, impression;
    uint16_t possible_fingers; /* 0 is any */
    bool is_palm;              /* or a foot */
} fpi_origin;

typedef enum fpi_block {
    FPI_BLOCK_EFS,
    FPI_BLOCK_M1,
    FPI_BLOCK_IAFIS,
    FPI_BLOCK_STANDARD,
    FPI_BLOCK_VENDOR,
    FPI_BLOCK_NONE
} fpi_block;

/* The resolution in a record's fields for the unit, then x, then y, which start at `unit_field`. */
void fpi_read_resolution(fpi_slice record, int unit_field, double *x_dpi, double *y_dpi);

/* The block that holds the record's minutiae. */
fpi_block fpi_type9_block(fpi_slice record);

/* Fills the source's view from that block. */
fpi_status fpi_type9_read(fpi_source *source, const fpi_type9 *type9, fpi_error *error);

fpi_origin fpi_type9_origin(const fpi_type9 *type9);

/* Where the region of interest of an EFS block starts. */
fpi_vertex fpi_efs_offset(fpi_slice record);

/* Gives the last of `prints` what the examiner marked. */
fpi_status fpi_type9_mark_up(fpi_source *source, fpi_slice record, fpi_origin origin,
                             fpi_prints *prints, fpi_error *error);

#endif
