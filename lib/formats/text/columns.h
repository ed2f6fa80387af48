/* What the columns of every kind of table are called, and what their cells mean. */
#ifndef FPI_FORMATS_TEXT_COLUMNS_H
#define FPI_FORMATS_TEXT_COLUMNS_H

#include "core/buffer.h"
#include "formats/text/words.h"

/* Neighbours that belong together are taken as ranges. */
typedef enum fpi_column {
    /* Of one minutia. */
    FPI_COLUMN_X,
    FPI_COLUMN_Y,
    FPI_COLUMN_ANGLE,
    FPI_COLUMN_QUALITY,
    FPI_COLUMN_TYPE,
    /* Which print it is. */
    FPI_COLUMN_PRINT,
    FPI_COLUMN_FILE,
    FPI_COLUMN_VIEW,
    FPI_COLUMN_ID,
    FPI_COLUMN_SUBJECT,
    FPI_COLUMN_FINGER,
    FPI_COLUMN_IMPRESSION,
    FPI_COLUMN_FINGER_POSITION,
    FPI_COLUMN_IMPRESSION_TYPE,
    FPI_COLUMN_LABEL,
    /* Of the whole print. */
    FPI_COLUMN_TAGS,
    FPI_COLUMN_CONVENTION,
    FPI_COLUMN_RESOLUTION,
    FPI_COLUMN_POSSIBLE_FINGERS,
    FPI_COLUMN_TILT,
    FPI_COLUMN_TILT_UNCERTAINTY,
    FPI_COLUMN_MIRRORING,
    FPI_COLUMN_WIDTH,
    FPI_COLUMN_HEIGHT,
    FPI_COLUMN_REGION,
    FPI_COLUMN_CORES,
    FPI_COLUMN_DELTAS,
    /* From the row's minutia. */
    FPI_COLUMN_RIDGE_COUNTS,
    /* Of true mates. */
    FPI_COLUMN_QUERY,
    FPI_COLUMN_MATE,
    FPI_COLUMNS
} fpi_column;

/* Sets of columns. */
#define FPI_COLUMN(name) (1U << FPI_COLUMN_##name)
#define FPI_COLUMN_RANGE(first, last) (2 * FPI_COLUMN(last) - FPI_COLUMN(first))

/* How FPI_SUBJECT_NEW and FPI_SUBJECT_SAME are written. */
#define FPI_NEW_SUBJECT "(new)"
#define FPI_SAME_SUBJECT "(same)"

/* The one of the columns `among` that has this heading, or FPI_COLUMNS. */
fpi_column fpi_column_headed(const char *heading, uint32_t among);

const char *fpi_column_name(fpi_column column);

/* The key of the attribute that it holds, or 0. */
uint32_t fpi_column_attribute(fpi_column column);

/* Empty, or what databases and data frames write for nothing. */
static inline bool fpi_cell_is_void(const char *cell) {
    return !*cell || ((*cell | ' ') == 'n' && fpi_is_named(cell, " na nan null none "));
}

/* Reads a whole number, or a word that stands for one in this column. */
fpi_status fpi_column_whole(fpi_column column, const char *cell, uint64_t *value, fpi_error *error);
fpi_status fpi_column_real(fpi_column column, const char *cell, double *value, fpi_error *error);

#endif
