/* Tells text that holds minutiae from prose, and hands it to the reader of its kind. */
#include "formats/text/text.h"

#include "formats/names.h"
#include "formats/text/min.h"
#include "formats/text/minutiae.h"

#include <string.h>

static bool has_place_and_angle(uint32_t columns) {
    return (columns & FPI_COLUMN_RANGE(X, ANGLE)) == FPI_COLUMN_RANGE(X, ANGLE);
}

static const fpi_table_kind MINUTIAE = {
    .columns = FPI_COLUMN_RANGE(X, RIDGE_COUNTS),
    .suffice = has_place_and_angle,
    .least_bare = 3,
    .most_bare = 4,
    .first_bare = FPI_COLUMN_X,
    .is_foreign = fpi_min_starts,
    .expected = "neither a header that names the columns x, y and angle, nor the three or four "
                "numbers of an .xyt file",
};

/* Some line has the three headings, or three numbers in a row. */
static bool shows_minutiae(const uint8_t *bytes, size_t size) {
    static const char breaks[] = " \t,;|:\"\r\n\xc2\xa0";
    char word[32];
    size_t length = 0, numbers = 0;
    uint32_t columns = 0;
    for (size_t at = 0; at <= size; at++) {
        char letter = at < size ? (char)bytes[at] : '\n';
        if (!strchr(breaks, letter) && length + 1 < sizeof word)
            word[length++] = letter;
        if (!letter || !strchr(breaks, letter))
            continue; /* zeros are the other halves of UTF-16 */
        word[length] = 0;
        double number;
        if (length) {
            numbers = fpi_parse_real(word, &number) ? numbers + 1 : 0;
            columns |= 1U << fpi_column_headed(word, FPI_COLUMN_RANGE(X, ANGLE));
        }
        if (numbers == 3 || has_place_and_angle(columns))
            return true;
        length = 0;
        if (letter == '\r' || letter == '\n')
            numbers = columns = 0;
    }
    return false;
}

static bool recognises(const fpi_source *source) {
    const fpi_stream *stream = source->stream;
    return fpi_is_text(stream->bytes, stream->size) &&
           (fpi_name_is_text(source->name) ||
            shows_minutiae(stream->bytes, FPI_MIN(stream->size, (size_t)FPI_SNIFFED)));
}

static fpi_status start(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_table *table = &((fpi_minutiae_table *)source->state)->table;
    fpi_status status = fpi_table_start(table, &MINUTIAE, source->stream, error);
    if (status == FPI_OK && (table->row.count || table->layout.columns & FPI_COLUMN(CONVENTION)))
        return FPI_OK;
    bool is_min = status == FPI_OK && table->lines.line;
    if (is_min)
        status = fpi_min_read(&table->lines, fpi_scale_at(source->options, 0), views, error);
    else if (status == FPI_OK)
        status = fpi_fail(error, FPI_ERROR_FORMAT, "the text lists no minutiae");
    source->ended = true;
    if (fpi_is_bad_input(status))
        source->gaps =
            is_min || fpi_name_has_extension(source->name, "xyt min ") || source->is_last;
    return status;
}

static fpi_status read_print(fpi_source *source, fpi_prints *views, fpi_error *error) {
    const fpi_table *table = &((fpi_minutiae_table *)source->state)->table;
    if (!table->kind)
        FPI_TRY(start(source, views, error));
    if (!source->ended && table->row.count)
        return fpi_minutiae_table_read(source, views, error);
    source->ended = true;
    return FPI_OK;
}

static void close_text(fpi_source *source) {
    fpi_minutiae_table *state = source->state;
    if (state->table.kind)
        fpi_minutiae_table_release(source->host, state);
}

const fpi_format fpi_format_text = {
    .names = {"xyt", "min", "csv", "tsv"},
    .is_text = true,
    .state_size = sizeof(fpi_minutiae_table),
    .recognises = recognises,
    .read = read_print,
    .close = close_text,
};
