#include "formats/stream.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_AHEAD = 128 << 10, /* few system calls, and still within the L2 cache */
    PATIENCE = 50           /* milliseconds that a silent pipe may delay a cancellation */
};

void fpi_stream_open_buffer(fpi_stream *stream, const fpi_host *host, const void *bytes,
                            size_t size) {
    *stream = (fpi_stream){
        .bytes = size ? bytes : "", .size = size, .length = size, .file = -1, .host = host};
}

void fpi_stream_restart(fpi_stream *stream, fpi_pull_fn pull) {
    if (stream->file >= 0)
        close(stream->file);
    fpi_buffer storage = stream->storage;
    fpi_stream_open_buffer(stream, stream->host, NULL, 0);
    stream->storage = storage;
    stream->length = UINT64_MAX;
    stream->pull = pull;
}

static fpi_status pull_file(fpi_stream *stream, uint8_t *into, size_t room, size_t *count,
                            fpi_error *error) {
    struct pollfd waiting = {.fd = stream->file, .events = POLLIN};
    for (;;) {
        FPI_TRY(stream->host->check_stop(stream->host, error));
        int ready = stream->length == UINT64_MAX ? poll(&waiting, 1, PATIENCE) : 1;
        ssize_t got = ready > 0 ? read(stream->file, into, room) : -1;
        if (got >= 0) {
            *count = (size_t)got;
            return FPI_OK;
        }
        if (ready != 0 && errno != EINTR && errno != EAGAIN)
            return fpi_fail_system(error, errno, "cannot read");
    }
}

bool fpi_is_standard_input(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

fpi_status fpi_stream_reopen(fpi_stream *stream, const char *path, fpi_error *error) {
    fpi_stream_restart(stream, NULL);
    /* Standard input may be a socket, which cannot be opened by name. Without O_NONBLOCK, a named
       pipe would wait for its writer beyond any deadline. */
    stream->file = fpi_is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    if (stream->file < 0 || fstat(stream->file, &facts) != 0)
        return fpi_fail_system(error, errno, "%s: cannot open", path);
    if (S_ISREG(facts.st_mode))
        stream->length = (uint64_t)facts.st_size;
    stream->pull = pull_file;
    return FPI_OK;
}

fpi_status fpi_stream_open(fpi_stream *stream, const fpi_host *host, const char *path,
                           fpi_error *error) {
    fpi_stream_open_buffer(stream, host, NULL, 0);
    return fpi_stream_reopen(stream, path, error);
}

void fpi_stream_close(fpi_stream *stream) {
    fpi_stream_restart(stream, NULL);
    fpi_buffer_release(stream->host, &stream->storage);
}

/* Moves the window to the start of the storage. The spare half makes such moves rare. */
static fpi_status make_room(fpi_stream *stream, size_t wanted, fpi_error *error) {
    fpi_buffer *storage = &stream->storage;
    if (stream->size)
        stream->bytes = memmove(storage->data, stream->bytes, stream->size);
    storage->size = stream->size;
    FPI_TRY(fpi_buffer_reserve(stream->host, storage,
                               FPI_MAX(wanted + wanted / 2, (size_t)READ_AHEAD), error));
    stream->bytes = storage->data;
    return FPI_OK;
}

fpi_status fpi_stream_widen(fpi_stream *stream, size_t wanted, fpi_error *error) {
    fpi_buffer *storage = &stream->storage;
    if (stream->size == 0 ||
        wanted > storage->capacity - (size_t)(stream->bytes - (const uint8_t *)storage->data))
        FPI_TRY(make_room(stream, wanted, error));
    uint8_t *start = storage->data;
    while (stream->size < wanted && stream->pull) {
        size_t end = (size_t)(stream->bytes - start) + stream->size, count;
        FPI_TRY(stream->pull(stream, start + end, storage->capacity - end, &count, error));
        stream->size += count;
        if (count == 0)
            stream->pull = NULL;
    }
    return FPI_OK;
}

fpi_status fpi_stream_find(fpi_stream *stream, const void *mark, size_t size, fpi_error *error) {
    for (;;) {
        FPI_TRY(fpi_stream_fill(stream, size, error));
        const uint8_t *found = memmem(stream->bytes, stream->size, mark, size);
        if (found || !stream->pull) {
            fpi_stream_skip(stream, found ? (size_t)(found - stream->bytes) : stream->size);
            return FPI_OK;
        }
        fpi_stream_skip(stream, stream->size - (size - 1));
    }
}
