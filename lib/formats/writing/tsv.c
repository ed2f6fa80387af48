#include "formats/writing/tsv.h"

#include "core/error.h"
#include "core/sort.h"
#include "formats/text/columns.h"
#include "formats/text/label.h"

#include <math.h>

enum { MOST_DECIMALS = 12, LONGEST_NUMBER = 24 };

static const char HEADER[] =
    "print\tx\ty\tangle\ttype\tquality\tconvention\tid\tsubject\tfinger\timpression\ttags\tlabel\t"
    "possible_fingers\ttilt\ttilt_uncertainty\tmirroring\twidth\theight\tregion\tcores\tdeltas\t"
    "ridge_counts\n";

/* Writes until an allocation fails, and keeps that failure for the end. */
typedef struct pen {
    const fpi_host *host;
    fpi_buffer *out;
    fpi_status status;
    fpi_error *error;
} pen;

static void put_bytes(pen *to, const void *bytes, size_t size) {
    if (to->status == FPI_OK)
        to->status = fpi_buffer_append(to->host, to->out, bytes, size, to->error);
}

static void put(pen *to, const char *text) {
    put_bytes(to, text, strlen(text));
}

static void put_digits(pen *to, const char *before, uint64_t value, unsigned base, int decimals) {
    char text[LONGEST_NUMBER], *at = text + sizeof text;
    for (int place = 0; value || place <= decimals; place++, value /= base) {
        if (place && place == decimals)
            *--at = '.';
        *--at = "0123456789abcdef"[value % base];
    }
    put(to, before);
    put_bytes(to, at, (size_t)(text + sizeof text - at));
}

static void put_whole(pen *to, const char *before, uint64_t value) {
    put_digits(to, before, value, 10, 0);
}

/* As many decimals as give the same float again, in pairs: three might be taken for thousands. */
static void put_real(pen *to, const char *before, float value) {
    double power = 100, size = fabsf(value);
    int decimals = 2;
    for (; decimals < MOST_DECIMALS && (float)(round(size * power) / power) != size; decimals += 2)
        power *= 100;
    put(to, before);
    put_digits(to, value < 0 ? "-" : "", (uint64_t)round(size * power), 10, decimals);
}

static void put_group(pen *to, float x, float y, const float *angles, size_t angle_count) {
    put_real(to, "[", x);
    put_real(to, " ", y);
    for (size_t i = 0; i < angle_count; i++)
        put_real(to, " ", angles[i]);
    put(to, "]");
}

/* The cell is empty for the value that a print has by default. */
static void put_optional(pen *to, uint64_t value, uint64_t usual, unsigned base) {
    put(to, "\t");
    if (value != usual)
        put_digits(to, base == 16 ? "0x" : "", value, base, 0);
}

static void put_attributes(pen *to, const fpi_prints *prints, size_t number, uint64_t subject) {
    put(to, "\tiso\t");
    if (fpi_prints_get(prints, number, FPI_ATTRIBUTE_HAS_ID))
        put_whole(to, "", fpi_prints_get(prints, number, FPI_ATTRIBUTE_ID));
    if (subject == (uint64_t)FPI_SUBJECT_NEW)
        put(to, "\t" FPI_NEW_SUBJECT);
    else if (subject == (uint64_t)FPI_SUBJECT_SAME)
        put(to, "\t" FPI_SAME_SUBJECT);
    else
        put_optional(to, subject, (uint64_t)FPI_SUBJECT_NONE, 10);
    put_whole(to, "\t", fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER));
    put_whole(to, "\t", fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION));
    put_optional(to, fpi_prints_get(prints, number, FPI_ATTRIBUTE_TAGS), 0, 16);
    put(to, "\t");
    if (to->status == FPI_OK)
        to->status =
            fpi_cell_label_write(to->host, to->out, fpi_prints_label(prints, number), to->error);
    for (fpi_column column = FPI_COLUMN_POSSIBLE_FINGERS; column <= FPI_COLUMN_HEIGHT; column++)
        put_optional(to, fpi_prints_get(prints, number, fpi_column_attribute(column)),
                     column == FPI_COLUMN_TILT_UNCERTAINTY ? 180 : 0,
                     column == FPI_COLUMN_POSSIBLE_FINGERS ? 16 : 10);
}

static void put_lists(pen *to, const fpi_prints *prints, size_t number) {
    size_t count;
    put(to, "\t");
    const fpi_vertex *corners = fpi_prints_region(prints, number, &count);
    for (size_t i = 0; i < count; i++)
        put_group(to, corners[i].x, corners[i].y, NULL, 0);
    put(to, "\t");
    const fpi_core *cores = fpi_prints_cores(prints, number, &count);
    for (size_t i = 0; i < count; i++)
        put_group(to, cores[i].x, cores[i].y, &cores[i].angle, cores[i].has_angle ? 1 : 0);
    put(to, "\t");
    const fpi_delta *deltas = fpi_prints_deltas(prints, number, &count);
    for (size_t i = 0; i < count; i++)
        put_group(to, deltas[i].x, deltas[i].y, deltas[i].angles, deltas[i].has_angles ? 3 : 0);
    put(to, "\t");
}

static void put_minutia(pen *to, const fpi_minutia *minutia) {
    static const char *const types[] = {[FPI_MINUTIA_UNKNOWN] = "\tunknown\t",
                                        [FPI_MINUTIA_ENDING] = "\tending\t",
                                        [FPI_MINUTIA_BIFURCATION] = "\tbifurcation\t"};
    put_real(to, "\t", minutia->x);
    put_real(to, "\t", minutia->y);
    put_real(to, "\t", minutia->angle);
    put_whole(to, types[minutia->type], minutia->quality);
}

/* Orders them by the minutia that they start from, with one more that starts from none. */
static fpi_status sort_ridge_counts(fpi_encoder *encoder, const fpi_ridge_count *counts,
                                    size_t count, fpi_error *error) {
    FPI_TRY(fpi_buffer_reserve(encoder->host, &encoder->sorting,
                               (2 * count + 1) * sizeof(fpi_keyed), error));
    fpi_keyed *order = encoder->sorting.data;
    for (size_t i = 0; i < count; i++)
        order[i] = (fpi_keyed){counts[i].from, i};
    fpi_sort(order, order + count, count);
    order[count].key = UINT64_MAX;
    return FPI_OK;
}

fpi_status fpi_write_header(fpi_encoder *encoder, fpi_error *error) {
    return fpi_buffer_append(encoder->host, &encoder->out, HEADER, sizeof HEADER - 1, error);
}

fpi_status fpi_write_rows(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                          uint64_t subject, fpi_error *error) {
    size_t count;
    const fpi_ridge_count *ridge_counts = fpi_prints_ridge_counts(prints, number, &count);
    FPI_TRY(sort_ridge_counts(encoder, ridge_counts, count, error));
    const fpi_keyed *next = encoder->sorting.data;
    pen to = {encoder->host, &encoder->held, FPI_OK, error};
    encoder->held.size = 0;
    put_attributes(&to, prints, number, subject);
    to.out = &encoder->out;
    const fpi_minutia *minutiae = fpi_prints_minutiae(prints, number, &count);
    for (size_t i = 0; i < FPI_MAX(count, (size_t)1); i++) {
        put_whole(&to, "", encoder->number);
        if (count)
            put_minutia(&to, &minutiae[i]);
        else
            put(&to, "\t\t\t\t\t");
        put_bytes(&to, encoder->held.data, encoder->held.size);
        if (i == 0)
            put_lists(&to, prints, number);
        else
            put(&to, "\t\t\t\t");
        for (; next->key == i; next++) {
            put_whole(&to, "[", ridge_counts[next->value].to);
            put_whole(&to, " ", ridge_counts[next->value].count);
            put(&to, "]");
        }
        put(&to, "\n");
    }
    return to.status;
}
