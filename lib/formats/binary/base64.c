/*
 * Base64 text of any binary format. The text falls into passages, one for each record that starts
 * a line. Each is decoded as it is read, and goes to its format as an input of its own.
 */
#include "formats/binary/binary.h"
#include "formats/choice.h"

#include <inttypes.h>

enum {
    PAD = 64,
    BLANK,
    LINE_END,
    FOREIGN,
    LOOKAHEAD = 64,
    FEWEST_DIGITS = 12, /* three minutiae on a compact card */
    WIDEST_WRAP = 80
};

typedef struct decoder {
    fpi_stream decoded; /* first, so that pull() finds the rest */
    fpi_stream *text;
    fpi_parser parser;
    bool is_card, in_passage, passage_ended;
    size_t wrap; /* the width of a full line of card data; 0 if each line is a record */

    uint8_t digits[256]; /* one more than each digit's value; 0 for other characters */

    uint64_t line;
    size_t column;
    bool after_return;
    uint32_t bits, bit_count;
    uint64_t produced;
    uint64_t flaw_at, flaw_line; /* the passage's first foreign character; line 0 for none */
} decoder;

/* Zeros and byte-order marks are blank, so that UTF-16 reads like ASCII. */
static int value_of(uint8_t c) {
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' || c == '-'                     ? 62
           : c == '/' || c == '_'                   ? 63
           : c == '='                               ? PAD
           : c == '\n' || c == '\r'                 ? LINE_END
           : strchr(" \t\"\xef\xbb\xbf\xfe\xff", c) ? BLANK
                                                    : FOREIGN;
}

/* Whether the text goes on with the Base64 of the start of a finger record or a transaction. */
static bool starts_record(const uint8_t *text, size_t size) {
    /* Long enough that no line of a large file starts so by chance. */
    static const char *const STARTS[] = {"Rk1SACAy", "Rk1SADAy", "Rk1SADAz", "MS4wMDE6", "MS4wMTo"};
    char start[9] = "";
    for (size_t i = 0, count = 0; i < size && count < sizeof start - 1; i++)
        if (value_of(text[i]) != BLANK && value_of(text[i]) != LINE_END)
            start[count++] = (char)text[i];
    for (size_t i = 0; i < FPI_LENGTH(STARTS); i++)
        if (memcmp(start, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    return false;
}

/* Card data starts with nothing in particular, so all its text must be Base64. */
static bool recognises(const fpi_source *source) {
    const fpi_stream *text = source->stream;
    size_t size = FPI_MIN(text->size, (size_t)FPI_SNIFFED), digits = 0, letters = 0;
    if (starts_record(text->bytes, size))
        return true;
    if (!fpi_format_is_chosen(&fpi_format_card, source->options))
        return false;
    for (size_t i = 0; i < size; i++) {
        int value = value_of(text->bytes[i]);
        if (value == FOREIGN ||
            (text->bytes[i] == ' ' && i + 1 < size && digits && value_of(text->bytes[i + 1]) < PAD))
            return false;
        digits += value < PAD;
        letters += value < 52;
    }
    return digits >= FEWEST_DIGITS && letters;
}

/* The first line of wrapped text is full, and of a width that encoders use. */
static fpi_status find_wrap(decoder *d, fpi_error *error) {
    size_t widths[2] = {0}, lines = 0, widest = 0, width = 0;
    size_t size = FPI_MIN(d->text->size, (size_t)FPI_SNIFFED);
    for (size_t i = 0; i <= size; i++) {
        int value = i < size ? value_of(d->text->bytes[i]) : LINE_END;
        width += value <= PAD;
        if (value != LINE_END || width == 0)
            continue;
        if (lines < 2)
            widths[lines++] = width;
        widest = FPI_MAX(widest, width);
        width = 0;
    }
    if (widths[0] < widest || widest > WIDEST_WRAP)
        return FPI_OK;
    if (widest == 60 || widest == 64 || widest == 72 || widest == 76 || widest == WIDEST_WRAP)
        d->wrap = widest;
    else if (widths[1] == widest)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "its lines of %zu characters may be one card record or several; wrap them "
                        "at 64 or 76, or give each record a file",
                        widest);
    return FPI_OK;
}

static void end_line(decoder *d, uint8_t c) {
    bool second_half = c == '\n' && d->after_return;
    d->after_return = c == '\r';
    if (second_half)
        return;
    d->line++;
    d->passage_ended =
        d->is_card ? d->wrap == 0 || d->column != d->wrap
                   : starts_record(d->text->bytes, FPI_MIN(d->text->size, (size_t)LOOKAHEAD));
    d->column = 0;
}

/* A foreign character counts as a digit, so that the records after it may still be read. */
static bool take_digit(decoder *d, int value, uint8_t *byte) {
    if (value == FOREIGN && !d->flaw_line) {
        d->flaw_at = d->produced;
        d->flaw_line = d->line;
    }
    d->after_return = false;
    d->column++;
    d->bits = d->bits << 6 | (uint32_t)(value == FOREIGN ? 0 : value);
    d->bit_count += 6;
    if (d->bit_count < 8)
        return false;
    d->bit_count -= 8;
    *byte = (uint8_t)(d->bits >> d->bit_count);
    d->produced++;
    return true;
}

/* Decodes whole groups of four digits, up to anything else. Returns the bytes that they gave. */
static size_t take_groups(decoder *d, uint8_t *into, size_t room) {
    size_t most = d->bit_count ? 0 : FPI_MIN(room / 3, d->text->size / 4), groups = 0;
    for (const uint8_t *text = d->text->bytes; groups < most; groups++, text += 4) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 4; i++)
            bits |= (d->digits[text[i]] - 1U) << 6 * (3 - i);
        if (bits >> 24)
            break;
        for (size_t i = 0; i < 3; i++)
            *into++ = (uint8_t)(bits >> 8 * (2 - i));
    }
    fpi_stream_skip(d->text, 4 * groups);
    d->after_return &= groups == 0;
    d->column += 4 * groups;
    d->produced += 3 * groups;
    return 3 * groups;
}

static fpi_status pull(fpi_stream *decoded, uint8_t *into, size_t room, size_t *count,
                       fpi_error *error) {
    decoder *d = (decoder *)decoded;
    fpi_stream *text = d->text;
    for (*count = 0; *count < room && !d->passage_ended;) {
        if (text->size <= LOOKAHEAD)
            FPI_TRY(fpi_stream_fill(text, LOOKAHEAD + 1, error));
        if (text->size == 0)
            break;
        size_t taken = take_groups(d, into + *count, room - *count);
        *count += taken;
        if (taken)
            continue;
        uint8_t c = text->bytes[0];
        fpi_stream_skip(text, 1);
        int value = value_of(c);
        if (value == LINE_END)
            end_line(d, c);
        else if (value == PAD)
            d->bit_count = d->column = 0;
        else if (value != BLANK)
            *count += take_digit(d, value, into + *count);
    }
    return FPI_OK;
}

static fpi_status start_passage(fpi_source *source, decoder *d, fpi_error *error) {
    d->bit_count = d->produced = d->flaw_line = 0;
    for (;; fpi_stream_skip(d->text, 1)) {
        FPI_TRY(fpi_stream_fill(d->text, 1, error));
        if (d->text->size == 0)
            return FPI_OK;
        int value = value_of(d->text->bytes[0]);
        if (value != BLANK && value != LINE_END)
            break;
        if (value == LINE_END)
            end_line(d, d->text->bytes[0]);
    }
    d->passage_ended = false;
    source->line = d->line;
    fpi_stream_restart(&d->decoded, pull);
    const fpi_format *format;
    FPI_TRY(fpi_choose_binary_format(source, &format, error));
    d->in_passage = true;
    return fpi_parser_switch(&d->parser, format, source, error);
}

/* What a failure has left of the passage goes with it. */
static fpi_status end_passage(decoder *d, fpi_error *error) {
    d->in_passage = false;
    while (d->decoded.pull) {
        fpi_stream_skip(&d->decoded, d->decoded.size);
        FPI_TRY(fpi_stream_fill(&d->decoded, 1, error));
    }
    return FPI_OK;
}

/* A flaw spoils the rest of its passage, where more of them may lie. */
static fpi_status check_flaw(fpi_source *source, const decoder *d, const fpi_prints *views,
                             fpi_status status, fpi_error *error) {
    bool reached = d->flaw_at < d->decoded.offset || !d->in_passage;
    if (!d->flaw_line ||
        (status == FPI_OK ? !reached || !fpi_prints_count(views) : !fpi_is_bad_input(status)))
        return status;
    if (status == FPI_OK)
        source->gaps = (uint32_t)fpi_prints_count(views);
    return fpi_fail(error, FPI_ERROR_FORMAT, "line %" PRIu64 " has a character that is not Base64",
                    d->flaw_line);
}

/* Reads one record, going on to the next passage if this one has no more. */
static fpi_status read_decoded(fpi_source *source, decoder *d, fpi_prints *views,
                               fpi_error *error) {
    for (;;) {
        if (!d->in_passage)
            FPI_TRY(start_passage(source, d, error));
        source->ended = !d->in_passage;
        if (source->ended)
            return FPI_OK;
        fpi_status status = fpi_parser_read(&d->parser, source, views, error);
        if (source->ended)
            FPI_TRY(end_passage(d, error));
        source->ended = false;
        if (status != FPI_OK || fpi_prints_count(views) || d->in_passage)
            return check_flaw(source, d, views, status, error);
    }
}

static fpi_status read_base64(fpi_source *source, fpi_prints *views, fpi_error *error) {
    decoder *d = source->state;
    if (!d->text) {
        d->text = source->stream;
        d->line = source->line = 1;
        for (int c = '+'; c <= 'z'; c++)
            d->digits[c] = (uint8_t)(value_of((uint8_t)c) < PAD ? value_of((uint8_t)c) + 1 : 0);
        d->is_card = !starts_record(d->text->bytes, FPI_MIN(d->text->size, (size_t)FPI_SNIFFED));
        fpi_stream_open_buffer(&d->decoded, source->host, NULL, 0);
        FPI_TRY(d->is_card ? find_wrap(d, error) : FPI_OK);
    }
    source->is_last = false; /* another passage may follow */
    source->stream = &d->decoded;
    fpi_status status = read_decoded(source, d, views, error);
    source->stream = d->text;
    return status;
}

static void close_base64(fpi_source *source) {
    decoder *d = source->state;
    if (!d->text)
        return;
    fpi_parser_release(&d->parser, source);
    fpi_stream_close(&d->decoded);
}

const fpi_format fpi_format_base64 = {
    .state_size = sizeof(decoder),
    .recognises = recognises,
    .read = read_base64,
    .close = close_base64,
};
