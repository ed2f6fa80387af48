#include "formats/writing/tsv.h"

#include "core/error.h"
#include "core/sort.h"
#include "formats/text/columns.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DECIMALS = 12,
    NUMBER_ROOM = 24, /* for any number or word, and the marks around it */
    LABEL_ROOM = 4 * FPI_MAX_LABEL + 2,
    ROW_NUMBERS = 6,
    LIST_NUMBERS = 2 * FPI_MAX_REGION + (3 + 5) * FPI_MAX_CORES
};

static const char HEADER[] =
    "print\tx\ty\tangle\ttype\tquality\tconvention\tid\tsubject\tfinger\timpression\ttags\tlabel\t"
    "possible_fingers\ttilt\ttilt_uncertainty\tmirroring\twidth\theight\tregion\tcores\tdeltas\t"
    "ridge_counts\n";

/* These write at `at`, where there is room, and return the end. */
static inline char *put(char *at, const char *text) {
    return mempcpy(at, text, strlen(text));
}

static inline char *put_digits(char *at, uint64_t value, unsigned base, int least) {
    int count = 1;
    for (uint64_t rest = value; rest >= base; rest /= base)
        count++;
    char *end = at + FPI_MAX(count, least);
    for (char *digit = end; digit > at; value /= base)
        *--digit = "0123456789abcdef"[value % base];
    return end;
}

static inline char *put_whole(char *at, const char *before, uint64_t value) {
    return put_digits(put(at, before), value, 10, 1);
}

/* As many decimals as give the same float again, in pairs: three might be taken for thousands. */
static char *put_real(char *at, char before, float value) {
    double size = fabsf(value);
    int64_t power = 100, scaled;
    int decimals = 2;
    for (;; decimals += 2, power *= 100) {
        scaled = (int64_t)(size * (double)power + 0.5);
        if (decimals == MOST_DECIMALS || (float)((double)scaled / (double)power) == size)
            break;
    }
    *at++ = before;
    if (value < 0)
        *at++ = '-';
    at = put_whole(at, "", (uint64_t)(scaled / power));
    return put_digits(put(at, "."), (uint64_t)(scaled % power), 10, decimals);
}

static char *put_group(char *at, float x, float y, const float *angles, size_t angle_count) {
    at = put_real(put_real(at, '[', x), ' ', y);
    for (size_t i = 0; i < angle_count; i++)
        at = put_real(at, ' ', angles[i]);
    return put(at, "]");
}

/* The cell is empty for the value that a print has by default. */
static char *put_optional(char *at, uint64_t value, uint64_t usual, unsigned base) {
    at = put(at, "\t");
    return value == usual ? at : put_digits(put(at, base == 16 ? "0x" : ""), value, base, 1);
}

static char *put_attributes(char *at, const fpi_prints *prints, size_t number, uint64_t subject) {
    at = put(at, "\tiso\t");
    if (fpi_prints_get(prints, number, FPI_ATTRIBUTE_HAS_ID))
        at = put_whole(at, "", fpi_prints_get(prints, number, FPI_ATTRIBUTE_ID));
    if (subject == (uint64_t)FPI_SUBJECT_NEW)
        at = put(at, "\t" FPI_NEW_SUBJECT);
    else if (subject == (uint64_t)FPI_SUBJECT_SAME)
        at = put(at, "\t" FPI_SAME_SUBJECT);
    else
        at = put_optional(at, subject, (uint64_t)FPI_SUBJECT_NONE, 10);
    at = put_whole(at, "\t", fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER));
    at = put_whole(at, "\t", fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION));
    at = put(put_optional(at, fpi_prints_get(prints, number, FPI_ATTRIBUTE_TAGS), 0, 16), "\t");
    at += fpi_label_to_cell(fpi_prints_label(prints, number), at, LABEL_ROOM);
    for (fpi_column column = FPI_COLUMN_POSSIBLE_FINGERS; column <= FPI_COLUMN_HEIGHT; column++)
        at = put_optional(at, fpi_prints_get(prints, number, fpi_column_attribute(column)),
                          column == FPI_COLUMN_TILT_UNCERTAINTY ? 180 : 0,
                          column == FPI_COLUMN_POSSIBLE_FINGERS ? 16 : 10);
    return at;
}

static char *put_lists(char *at, const fpi_prints *prints, size_t number) {
    size_t count;
    at = put(at, "\t");
    const fpi_vertex *corners = fpi_prints_region(prints, number, &count);
    for (size_t i = 0; i < count; i++)
        at = put_group(at, corners[i].x, corners[i].y, NULL, 0);
    at = put(at, "\t");
    const fpi_core *cores = fpi_prints_cores(prints, number, &count);
    for (size_t i = 0; i < count; i++)
        at = put_group(at, cores[i].x, cores[i].y, &cores[i].angle, cores[i].has_angle ? 1 : 0);
    at = put(at, "\t");
    const fpi_delta *deltas = fpi_prints_deltas(prints, number, &count);
    for (size_t i = 0; i < count; i++)
        at =
            put_group(at, deltas[i].x, deltas[i].y, deltas[i].angles, deltas[i].has_angles ? 3 : 0);
    return put(at, "\t");
}

static char *put_minutia(char *at, const fpi_minutia *minutia) {
    static const char *const types[] = {[FPI_MINUTIA_UNKNOWN] = "\tunknown\t",
                                        [FPI_MINUTIA_ENDING] = "\tending\t",
                                        [FPI_MINUTIA_BIFURCATION] = "\tbifurcation\t"};
    at = put_real(at, '\t', minutia->x);
    at = put_real(at, '\t', minutia->y);
    at = put_real(at, '\t', minutia->angle);
    return put_whole(at, types[minutia->type], minutia->quality);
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
    size_t count, ridge_count_count;
    const fpi_minutia *minutiae = fpi_prints_minutiae(prints, number, &count);
    const fpi_ridge_count *ridge_counts =
        fpi_prints_ridge_counts(prints, number, &ridge_count_count);
    FPI_TRY(sort_ridge_counts(encoder, ridge_counts, ridge_count_count, error));
    const fpi_keyed *next = encoder->sorting.data;
    char attributes[LABEL_ROOM + FPI_COLUMNS * NUMBER_ROOM];
    size_t repeated = (size_t)(put_attributes(attributes, prints, number, subject) - attributes);
    size_t rows = FPI_MAX(count, (size_t)1);
    size_t numbers = rows * ROW_NUMBERS + LIST_NUMBERS + 2 * ridge_count_count;
    fpi_buffer *out = &encoder->out;
    FPI_TRY(fpi_buffer_reserve(encoder->host, out,
                               out->size + rows * repeated + numbers * NUMBER_ROOM, error));
    char *at = (char *)out->data + out->size;
    for (size_t i = 0; i < rows; i++) {
        at = put_whole(at, "", encoder->number);
        at = count ? put_minutia(at, &minutiae[i]) : put(at, "\t\t\t\t\t");
        at = mempcpy(at, attributes, repeated);
        at = i == 0 ? put_lists(at, prints, number) : put(at, "\t\t\t\t");
        for (; next->key == i; next++) {
            at = put_whole(at, "[", ridge_counts[next->value].to);
            at = put(put_whole(at, " ", ridge_counts[next->value].count), "]");
        }
        at = put(at, "\n");
    }
    out->size = (size_t)(at - (char *)out->data);
    return FPI_OK;
}
