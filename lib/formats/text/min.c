#include "formats/text/min.h"

#include "core/error.h"
#include "formats/text/convention.h"
#include "formats/text/map.h"
#include "formats/text/words.h"

#include <math.h>

enum { DIRECTIONS = 32, MOST_DIGITS = 6 };

/* A neighbour is named by its position, and may come later in the file. */
typedef struct neighbour {
    uint32_t from, x, y, ridges;
} neighbour;

typedef struct min_file {
    const fpi_host *host;
    uint32_t width, height, promised;
    bool counted;
    size_t count;
    fpi_buffer rows, neighbours, ridge_counts;
    fpi_map places; /* minutiae from 1, by position and by whether one lay there before */
} min_file;

static bool is_punctuation(char letter) {
    return letter == ' ' || letter == ':' || letter == ',' || letter == ';' || letter == '\t' ||
           letter == '\x1a';
}

static const char *past_punctuation(const char *text) {
    while (is_punctuation(*text))
        text++;
    return text;
}

static bool scan_number(const char **at, uint32_t *value) {
    const char *start = past_punctuation(*at), *end = start;
    uint32_t number = 0;
    for (; fpi_is_digit(*end); end++)
        number = number * 10 + fpi_digit_value(*end);
    *at = end;
    *value = number;
    return end > start && end - start <= MOST_DIGITS;
}

/* Passes the next word, and says whether it is one of `names`. */
static bool scan_word(const char **at, const char *names) {
    char word[16] = "";
    size_t length = 0;
    for (*at = past_punctuation(*at); **at && !is_punctuation(**at); ++*at)
        if (length < sizeof word - 1)
            word[length++] = **at;
    return fpi_is_named(word, names);
}

static bool is_blank(const char *text) {
    return !*past_punctuation(text);
}

static bool scan_size(const char *line, min_file *file) {
    return scan_word(&line, " image ") && scan_word(&line, " w ") && scan_word(&line, " h ") &&
           scan_number(&line, &file->width) && scan_number(&line, &file->height);
}

static bool scan_count(const char *line, min_file *file) {
    return scan_number(&line, &file->promised) && scan_word(&line, " minutiae ") &&
           scan_word(&line, " detected ");
}

bool fpi_min_starts(const char *line) {
    min_file file;
    return scan_size(line, &file) || scan_count(line, &file);
}

static bool scan_minutia(const char **at, double row[FPI_ROW_COLUMNS]) {
    uint32_t number, x, y, direction;
    if (!scan_number(at, &number) || !scan_number(at, &x) || !scan_number(at, &y) ||
        !scan_number(at, &direction) || direction >= DIRECTIONS)
        return false;
    double reliability;
    *at = fpi_scan_real(past_punctuation(*at), &reliability);
    if (!*at || reliability < 0 || reliability > 1)
        return false;
    const char *type = *at;
    bool ending = scan_word(&type, " rig ");
    row[FPI_ROW_X] = x;
    row[FPI_ROW_Y] = y;
    row[FPI_ROW_ANGLE] = direction * (360.0 / DIRECTIONS);
    row[FPI_ROW_QUALITY] = round(100 * reliability);
    row[FPI_ROW_TYPE] = ending ? FPI_MINUTIA_ENDING : FPI_MINUTIA_BIFURCATION;
    return scan_word(at, " rig bif ") && scan_word(at, " app dis ") && scan_number(at, &number);
}

static fpi_map_key key_of(uint32_t x, uint32_t y, bool second) {
    return (fpi_map_key){second, (uint64_t)x << 32 | y};
}

static fpi_status take_minutia(min_file *file, const char *line, fpi_error *error) {
    if (file->count == file->promised)
        return fpi_fail(error, FPI_ERROR_FORMAT, "more follows the %u minutiae that were announced",
                        file->promised);
    double row[FPI_ROW_COLUMNS];
    if (!scan_minutia(&line, row))
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "expected \"number : x, y : direction below 32 : reliability up to 1 : RIG "
                        "or BIF : APP or DIS : number\"");
    while (!is_blank(line)) {
        neighbour next = {.from = (uint32_t)file->count};
        if (!scan_number(&line, &next.x) || !scan_number(&line, &next.y) ||
            !scan_number(&line, &next.ridges) || next.ridges > UINT16_MAX)
            return fpi_fail(error, FPI_ERROR_FORMAT, "expected a neighbour as \"x, y; ridges\"");
        if (file->neighbours.size == FPI_MAX_RIDGE_COUNTS * sizeof next)
            return fpi_fail(error, FPI_ERROR_LIMIT, "more ridge counts than the limit of %d",
                            FPI_MAX_RIDGE_COUNTS);
        FPI_TRY(fpi_buffer_append(file->host, &file->neighbours, &next, sizeof next, error));
    }
    fpi_map_key place = key_of((uint32_t)row[FPI_ROW_X], (uint32_t)row[FPI_ROW_Y], false);
    place.high = fpi_map_get(&file->places, place) != 0;
    file->count++;
    if (!place.high || !fpi_map_get(&file->places, place))
        FPI_TRY(fpi_map_add(file->host, &file->places, place, file->count, error));
    return fpi_buffer_append(file->host, &file->rows, row, sizeof row, error);
}

static fpi_status take_line(min_file *file, const char *line, fpi_error *error) {
    if (is_blank(line) || *line == '#' || (!file->counted && scan_size(line, file)))
        return FPI_OK;
    if (file->counted)
        return take_minutia(file, line, error);
    file->counted = scan_count(line, file);
    if (!file->counted)
        return fpi_fail(error, FPI_ERROR_FORMAT, "expected \"N Minutiae Detected\"");
    if (file->promised > FPI_MAX_MINUTIAE)
        return fpi_fail(error, FPI_ERROR_LIMIT, "%u minutiae in one print: the limit is %d",
                        file->promised, FPI_MAX_MINUTIAE);
    return FPI_OK;
}

static fpi_status set_ridge_counts(min_file *file, fpi_prints *prints, fpi_error *error) {
    const neighbour *neighbours = file->neighbours.data;
    for (size_t i = 0; i < file->neighbours.size / sizeof *neighbours; i++) {
        neighbour next = neighbours[i];
        uint64_t to = fpi_map_get(&file->places, key_of(next.x, next.y, false));
        if (to == next.from + 1)
            to = fpi_map_get(&file->places, key_of(next.x, next.y, true));
        fpi_ridge_count found = {(uint16_t)next.from, (uint16_t)(to - 1), (uint16_t)next.ridges};
        if (to)
            FPI_TRY(
                fpi_buffer_append(file->host, &file->ridge_counts, &found, sizeof found, error));
    }
    return fpi_prints_set_ridge_counts(prints, file->ridge_counts.data,
                                       file->ridge_counts.size / sizeof(fpi_ridge_count), error);
}

static fpi_status read_file(min_file *file, fpi_lines *lines, double scale, fpi_prints *prints,
                            fpi_error *error) {
    while (lines->line) {
        FPI_TRY(fpi_at_line(lines->number, take_line(file, lines->line, error), error));
        FPI_TRY(fpi_lines_next(lines, error));
    }
    if (!file->counted || file->count < file->promised)
        return fpi_fail(error, FPI_ERROR_FORMAT, "cut short after %zu minutiae", file->count);
    fpi_convention convention;
    FPI_TRY(fpi_convention_parse("top-left,degrees,cw,+90", scale, &convention, error));
    size_t number = fpi_prints_count(prints);
    FPI_TRY(fpi_convention_append(&convention, file->rows.data, FPI_ROW_COLUMNS, file->count,
                                  prints, error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_WIDTH,
                           (uint64_t)lround(file->width * scale), error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_HEIGHT,
                           (uint64_t)lround(file->height * scale), error));
    return set_ridge_counts(file, prints, error);
}

fpi_status fpi_min_read(fpi_lines *lines, double scale, fpi_prints *prints, fpi_error *error) {
    min_file file = {.host = lines->stream->host};
    fpi_status status = read_file(&file, lines, scale, prints, error);
    fpi_map_release(file.host, &file.places);
    fpi_buffer_release(file.host, &file.rows);
    fpi_buffer_release(file.host, &file.neighbours);
    fpi_buffer_release(file.host, &file.ridge_counts);
    return status;
}
