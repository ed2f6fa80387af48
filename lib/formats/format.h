/* What the reader and a format ask of each other. */
#ifndef FPI_FORMATS_FORMAT_H
#define FPI_FORMATS_FORMAT_H

#include "core/error.h"
#include "core/options.h"
#include "formats/stream.h"

enum { FPI_SNIFFED = 16 << 10 };

/* Lines of text, and where each starts. */
typedef struct fpi_notes {
    fpi_buffer text, starts;
} fpi_notes;

fpi_status fpi_notes_add(fpi_notes *notes, const fpi_host *host, const char *text,
                         fpi_error *error);

/* The input that is being read. */
typedef struct fpi_source {
    fpi_stream *stream;
    const fpi_host *host;
    const fpi_options *options; /* never NULL */
    const char *name;           /* the path, or what the caller calls a buffer */
    struct fpi_view *view;      /* room in which to put a view together */
    void *state;                /* the format's own; all zero when an input starts */
    bool is_last;               /* no input follows, so no number depends on this one's end */

    /* For read() to set. */
    bool ended;    /* nothing is left; it may come with views, or with a failure */
    uint32_t gaps; /* with a failure: the bad record had so many views, and has been passed */

    /* The place that the reader puts before the messages of a format that is not text. */
    uint64_t record, offset, line;
    bool is_text;
    uint32_t noted; /* bits for notes that an input gets only once */
    fpi_notes notes;
} fpi_source;

typedef struct fpi_format {
    /* The values of FPI_OPTION_FORMAT that choose it; NULL after the last. */
    const char *names[5];
    bool is_text; /* it names the line in its messages, and the reader only the file */
    size_t state_size;
    /* NULL if it has no mark. For text, the window holds FPI_SNIFFED bytes, or all there are. */
    bool (*recognises)(const fpi_source *source);
    /*
     * Appends the views of the next record, perhaps none. The reader takes them back on failure,
     * and labels those that have no label. FPI_OPTION_SKIP_BAD gets past a failure only if `gaps`
     * is set, which promises that the prints after it keep their numbers.
     */
    fpi_status (*read)(fpi_source *source, fpi_prints *views, fpi_error *error);
    /* NULL, or frees what the state holds. */
    void (*close)(fpi_source *source);
} fpi_format;

/* A format at work on an input. All zero is none. */
typedef struct fpi_parser {
    const fpi_format *format;
    fpi_buffer state;
} fpi_parser;

/* Ends what `parser` was doing, and turns to `format` unless that is NULL. */
fpi_status fpi_parser_switch(fpi_parser *parser, const fpi_format *format, fpi_source *source,
                             fpi_error *error);
fpi_status fpi_parser_read(fpi_parser *parser, fpi_source *source, fpi_prints *views,
                           fpi_error *error);
void fpi_parser_release(fpi_parser *parser, fpi_source *source);

/* Whether FPI_OPTION_FORMAT is `name`, in any letter case. */
bool fpi_format_is_named(const fpi_options *options, const char *name);

/* Whether it is one of the names of `format`. */
bool fpi_format_is_chosen(const fpi_format *format, const fpi_options *options);

/* Tells the user of something that was left out or mended. The place is put before it. */
FPI_PRINTF(3)
fpi_status fpi_source_note(fpi_source *source, fpi_error *error, const char *format, ...);

/* The same, unless the input has had a note of this `kind`, from 0 to 31. */
fpi_status fpi_source_note_once(fpi_source *source, int kind, const char *text, fpi_error *error);

/* Puts the place before the message. */
void fpi_source_locate(const fpi_source *source, fpi_error *error);

static inline bool fpi_source_skips_bad(const fpi_source *source) {
    return source->options->numbers[FPI_OPTION_SKIP_BAD];
}

/* Whether the input is at fault, and not the machine or the caller. */
static inline bool fpi_is_bad_input(fpi_status status) {
    return status == FPI_ERROR_FORMAT || status == FPI_ERROR_LIMIT ||
           status == FPI_ERROR_NO_MINUTIAE;
}

/* Pixels at 500 dpi for one at `dpi`, or at FPI_OPTION_RESOLUTION if it is set. 0 is unknown. */
static inline double fpi_scale_at(const fpi_options *options, double dpi) {
    int64_t chosen = options->numbers[FPI_OPTION_RESOLUTION];
    return chosen ? 500.0 / (double)chosen : dpi > 0 ? 500 / dpi : 1;
}

#endif
