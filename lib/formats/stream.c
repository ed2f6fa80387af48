#include "formats/stream.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { READ_AHEAD = 128 << 10 }; /* few system calls, and still within the L2 cache */

void fpi_stream_open_buffer(fpi_stream *stream, const fpi_host *host, const void *bytes,
                            size_t size) {
    *stream = (fpi_stream){.bytes = size ? bytes : "", .size = size, .file = -1, .host = host};
}

fpi_status fpi_stream_open(fpi_stream *stream, const fpi_host *host, const char *path,
                           fpi_error *error) {
    fpi_stream_open_buffer(stream, host, NULL, 0);
    stream->file = open(path, O_RDONLY | O_CLOEXEC);
    return stream->file < 0 ? fpi_fail_system(error, errno, "%s: cannot open", path) : FPI_OK;
}

static void close_file(fpi_stream *stream) {
    if (stream->file >= 0)
        close(stream->file);
    stream->file = -1;
}

void fpi_stream_close(fpi_stream *stream) {
    close_file(stream);
    fpi_buffer_release(stream->host, &stream->storage);
}

/* Moves the window to the start of the storage, with room for `wanted` bytes and more. */
static fpi_status make_room(fpi_stream *stream, size_t wanted, fpi_error *error) {
    fpi_buffer *storage = &stream->storage;
    if (stream->size)
        stream->bytes = memmove(storage->data, stream->bytes, stream->size);
    storage->size = stream->size;
    FPI_TRY(fpi_buffer_reserve(stream->host, storage, FPI_MAX(wanted, (size_t)READ_AHEAD), error));
    stream->bytes = storage->data;
    return FPI_OK;
}

fpi_status fpi_stream_fill(fpi_stream *stream, size_t wanted, fpi_error *error) {
    if (stream->size >= wanted || stream->file < 0)
        return FPI_OK;
    FPI_TRY(make_room(stream, wanted, error));
    while (stream->size < wanted && stream->file >= 0) {
        ssize_t count = read(stream->file, (uint8_t *)stream->storage.data + stream->size,
                             stream->storage.capacity - stream->size);
        if (count > 0)
            stream->size += (size_t)count;
        else if (count == 0)
            close_file(stream);
        else if (errno != EINTR)
            return fpi_fail_system(error, errno, "cannot read");
    }
    return FPI_OK;
}
