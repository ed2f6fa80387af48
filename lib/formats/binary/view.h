/*
 * One finger view, put together in the canonical frame. All but its minutiae are hints: what makes
 * no sense, or does not fit, is dropped.
 */
#ifndef FPI_FORMATS_BINARY_VIEW_H
#define FPI_FORMATS_BINARY_VIEW_H

#include "formats/format.h"

/* Pixels at 500 dpi for a hundredth of a millimetre. */
#define FPI_HUNDREDTH_MM (500.0F / 2540)

/* Pixels at 500 dpi for one of the input's units. */
typedef struct fpi_scale {
    float x, y;
} fpi_scale;

typedef struct fpi_view {
    uint32_t minutia_count, ridge_count_count, core_count, delta_count;
    uint8_t finger, impression;
    float width, height;
    fpi_minutia minutiae[FPI_MAX_MINUTIAE];
    fpi_core cores[FPI_MAX_CORES];
    fpi_delta deltas[FPI_MAX_CORES];
    fpi_ridge_count *ridge_counts; /* numbered as in the input */
    fpi_buffer ridge_count_room;   /* which they lie in */
} fpi_view;

/* Empties the source's view, with room for as many ridge counts as `input_size` bytes can hold. */
fpi_status fpi_view_start(fpi_source *source, size_t input_size, fpi_error *error);

void fpi_view_add_core(fpi_view *view, fpi_core core);
void fpi_view_add_delta(fpi_view *view, fpi_delta delta);

/* It leaves out the fillers that stand for an empty sector. */
void fpi_view_add_ridge_count(fpi_view *view, int64_t from, int64_t to, int64_t count);

/*
 * Writers number the minutiae of ridge counts from 1 or from 0. Decides which, and renumbers them.
 * With `from_is_place`, only `to` is in doubt, and `from` counts from 0 already.
 */
void fpi_view_number_ridge_counts(fpi_view *view, bool from_is_place);

fpi_status fpi_view_append(const fpi_view *view, fpi_prints *prints, fpi_error *error);

/* Gives one subject to the views of a record that are not latents, if there are several. */
fpi_status fpi_mark_one_subject(fpi_prints *views, fpi_error *error);

/* 500 and 1000 dpi are no whole number per centimetre, and are given back exactly. */
double fpi_dpi_of(uint32_t pixels_per_cm);

/* The scale at that resolution, or the caller's. 0 is unknown; an absurd one is refused. */
fpi_status fpi_scale_of(fpi_source *source, double x_dpi, double y_dpi, fpi_scale *scale,
                        fpi_error *error);

/* From ISO's and ANSI's codes, where the reserved ones mean unknown. */
static inline uint8_t fpi_type_of(int64_t code) {
    return code >= 0 && code <= FPI_MINUTIA_BIFURCATION ? (uint8_t)code : FPI_MINUTIA_UNKNOWN;
}

static inline uint8_t fpi_quality_of(int64_t code) {
    return code >= 0 && code <= 100 ? (uint8_t)code : 0;
}

static inline float fpi_coordinate_at(const uint8_t *bytes, float scale) {
    return (float)(fpi_big_endian_16(bytes) & 0x3fff) * scale;
}

/* The five bytes that records and normal cards share. */
static inline fpi_minutia fpi_minutia_at(const uint8_t *bytes, fpi_scale scale, float angle_unit) {
    return (fpi_minutia){.x = fpi_coordinate_at(bytes, scale.x),
                         .y = fpi_coordinate_at(bytes + 2, scale.y),
                         .angle = (float)bytes[4] * angle_unit,
                         .type = fpi_type_of(bytes[0] >> 6)};
}

#endif
