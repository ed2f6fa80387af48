/* Bytes from a file, a pipe, a buffer or a decoder, seen through a window that moves forwards. */
#ifndef FPI_FORMATS_STREAM_H
#define FPI_FORMATS_STREAM_H

#include "core/buffer.h"

#include <string.h>

typedef struct fpi_stream fpi_stream;

/* Gives from 1 to `room` bytes, or 0 at the end. */
typedef fpi_status (*fpi_pull_fn)(fpi_stream *stream, uint8_t *into, size_t room, size_t *count,
                                  fpi_error *error);

struct fpi_stream {
    const uint8_t *bytes; /* the window; fpi_stream_fill() may move it in memory */
    size_t size;
    uint64_t offset;  /* of the window in the input */
    uint64_t length;  /* of the input, or UINT64_MAX if only its end will tell */
    fpi_pull_fn pull; /* NULL once the window reaches the end of the input */
    int file;         /* or -1 */
    const fpi_host *host;
    fpi_buffer storage;
};

void fpi_stream_open_buffer(fpi_stream *stream, const fpi_host *host, const void *bytes,
                            size_t size);

/* The path "-" is standard input. */
fpi_status fpi_stream_open(fpi_stream *stream, const fpi_host *host, const char *path,
                           fpi_error *error);

/* These turn an open stream to another input, and keep its memory. */
fpi_status fpi_stream_reopen(fpi_stream *stream, const char *path, fpi_error *error);
void fpi_stream_restart(fpi_stream *stream, fpi_pull_fn pull);

void fpi_stream_close(fpi_stream *stream);

bool fpi_is_standard_input(const char *path);

fpi_status fpi_stream_widen(fpi_stream *stream, size_t wanted, fpi_error *error);

/* Widens the window to at least `wanted` bytes, or to the end of the input. */
static inline fpi_status fpi_stream_fill(fpi_stream *stream, size_t wanted, fpi_error *error) {
    return stream->size >= wanted || !stream->pull ? FPI_OK
                                                   : fpi_stream_widen(stream, wanted, error);
}

/* `count` is at most the window's size. */
static inline void fpi_stream_skip(fpi_stream *stream, size_t count) {
    stream->bytes += count;
    stream->size -= count;
    stream->offset += count;
}

/* Moves on to where the `size` bytes of `mark` next stand, or to the end of the input. */
fpi_status fpi_stream_find(fpi_stream *stream, const void *mark, size_t size, fpi_error *error);

static inline bool fpi_stream_starts_with(const fpi_stream *stream, const void *mark, size_t size) {
    return stream->size >= size && memcmp(stream->bytes, mark, size) == 0;
}

static inline uint32_t fpi_big_endian_16(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static inline uint32_t fpi_big_endian_32(const uint8_t *bytes) {
    return fpi_big_endian_16(bytes) << 16 | fpi_big_endian_16(bytes + 2);
}

#endif
