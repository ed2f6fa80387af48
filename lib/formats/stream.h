/* Bytes from a file, a pipe or a buffer, seen through a window that only moves forwards. */
#ifndef FPI_FORMATS_STREAM_H
#define FPI_FORMATS_STREAM_H

#include "core/buffer.h"

typedef struct fpi_stream {
    const uint8_t *bytes; /* the window; fpi_stream_fill() may move it in memory */
    size_t size;
    uint64_t offset; /* of the window in the input */
    int file;        /* -1 once the window reaches the end of the input */
    const fpi_host *host;
    fpi_buffer storage;
} fpi_stream;

void fpi_stream_open_buffer(fpi_stream *stream, const fpi_host *host, const void *bytes,
                            size_t size);
fpi_status fpi_stream_open(fpi_stream *stream, const fpi_host *host, const char *path,
                           fpi_error *error);
void fpi_stream_close(fpi_stream *stream);

/* Widens the window to at least `wanted` bytes, or to the end of the input. */
fpi_status fpi_stream_fill(fpi_stream *stream, size_t wanted, fpi_error *error);

/* `count` is at most the window's size. */
static inline void fpi_stream_skip(fpi_stream *stream, size_t count) {
    stream->bytes += count;
    stream->size -= count;
    stream->offset += count;
}

static inline uint32_t fpi_big_endian_16(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static inline uint32_t fpi_big_endian_32(const uint8_t *bytes) {
    return fpi_big_endian_16(bytes) << 16 | fpi_big_endian_16(bytes + 2);
}

#endif
