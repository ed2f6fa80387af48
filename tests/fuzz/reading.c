/* What must hold of a reader, whatever it is given. */
#include "fuzz.h"

#include <stdbool.h>
#include <string.h>

enum { MOST_VIEWS = 1000 };

static fpi_status read_all(fpi_context *context, const uint8_t *data, size_t size,
                           const fpi_options *options, size_t step, fpi_prints **prints) {
    fpi_error error;
    fpi_reader *reader;
    FUZZ_ASSERT(fpi_prints_create(context, prints, NULL) == FPI_OK);
    FUZZ_ASSERT(fpi_reader_open_buffer(context, data, size, "input", options, &reader, NULL) ==
                FPI_OK);
    fpi_status status = FPI_OK;
    for (size_t wanted = 0;
         status == FPI_OK && fpi_prints_count(*prints) == wanted && wanted < MOST_VIEWS;
         wanted += step) {
        status = fpi_reader_read(reader, *prints, step, &error);
        for (size_t i = 0; fpi_reader_note(reader, i); i++)
            FUZZ_ASSERT(strncmp(fpi_reader_note(reader, i), "input: ", 7) == 0);
    }
    FUZZ_ASSERT(status == FPI_OK || status == FPI_ERROR_FORMAT || status == FPI_ERROR_LIMIT ||
                status == FPI_ERROR_NO_MINUTIAE || status == FPI_ERROR_ARGUMENT);
    FUZZ_ASSERT(status == FPI_OK || strncmp(error.message, "input: ", 7) == 0);
    FUZZ_ASSERT(fpi_reader_offset(reader) <= size);
    fpi_reader_release(reader);
    return status;
}

static bool same_minutiae(const fpi_prints *a, const fpi_prints *b, size_t number) {
    size_t a_count, b_count;
    const fpi_minutia *first = fpi_prints_minutiae(a, number, &a_count);
    const fpi_minutia *second = fpi_prints_minutiae(b, number, &b_count);
    bool same = a_count == b_count;
    for (size_t i = 0; same && i < a_count; i++)
        same = first[i].x == second[i].x && first[i].y == second[i].y &&
               first[i].angle == second[i].angle;
    return same;
}

void fuzz_reader(const uint8_t *data, size_t size, const char *format, const char *convention) {
    static fpi_context *context;
    if (!context)
        FUZZ_ASSERT(fpi_context_create(NULL, 1, &context, NULL) == FPI_OK);
    fpi_options *options;
    FUZZ_ASSERT(fpi_options_create(context, &options, NULL) == FPI_OK);
    FUZZ_ASSERT(!format || !fpi_options_set_text(options, FPI_OPTION_FORMAT, format, NULL));
    FUZZ_ASSERT(!convention ||
                !fpi_options_set_text(options, FPI_OPTION_CONVENTION, convention, NULL));
    fpi_prints *strict, *lenient;
    fpi_status strictly = read_all(context, data, size, options, MOST_VIEWS, &strict);
    FUZZ_ASSERT(fpi_options_set(options, FPI_OPTION_SKIP_BAD, 1, NULL) == FPI_OK);
    fpi_status leniently = read_all(context, data, size, options, 2, &lenient);

    size_t good = fpi_prints_count(strict);
    FUZZ_ASSERT(fpi_prints_count(lenient) >= good);
    for (size_t i = 0; i < good; i++)
        FUZZ_ASSERT(same_minutiae(strict, lenient, i) && !fpi_prints_fault(lenient, i));
    if (strictly == FPI_OK)
        FUZZ_ASSERT(leniently == FPI_OK && fpi_prints_count(lenient) == good);
    else
        FUZZ_ASSERT(leniently != FPI_OK || fpi_prints_fault(lenient, good));
    fpi_prints_release(lenient);
    fpi_prints_release(strict);
    fpi_options_release(options);
}
