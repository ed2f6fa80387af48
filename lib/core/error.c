#include "core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *fpi_version(void) {
    return FPI_VERSION;
}

const char *fpi_status_text(fpi_status status) {
    static const char *const texts[] = {
        [FPI_OK] = "success",
        [FPI_ERROR_ARGUMENT] = "invalid argument",
        [FPI_ERROR_MEMORY] = "out of memory",
        [FPI_ERROR_IO] = "input or output failed",
        [FPI_ERROR_NO_SPACE] = "no space left",
        [FPI_ERROR_EXISTS] = "file exists",
        [FPI_ERROR_FORMAT] = "malformed input",
        [FPI_ERROR_DAMAGED] = "damaged file",
        [FPI_ERROR_VERSION] = "file from a newer release",
        [FPI_ERROR_LIMIT] = "limit exceeded",
        [FPI_ERROR_BACKEND] = "unknown or mismatched backend",
        [FPI_ERROR_UNSEARCHABLE] = "unsearchable print",
        [FPI_ERROR_CANCELLED] = "cancelled",
        [FPI_ERROR_BUSY] = "index busy",
        [FPI_ERROR_DUPLICATE_ID] = "duplicate id",
        [FPI_ERROR_DEADLINE] = "deadline passed",
        [FPI_ERROR_NOT_FOUND] = "not enrolled",
        [FPI_ERROR_NO_MINUTIAE] = "no finger minutiae",
    };
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

/* Writes the formatted text, then `tail` after a colon if there is one. */
__attribute__((format(printf, 3, 0))) static void compose(fpi_error *error, const char *tail,
                                                          const char *format, va_list arguments) {
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    int room = (int)sizeof error->message - length - (int)sizeof ": ";
    if (tail && length >= 0 && room > 0)
        (void)snprintf(error->message + length, (size_t)room + sizeof ": ", ": %.*s", room, tail);
}

void fpi_error_set(fpi_error *error, fpi_status status, const char *format, ...) {
    if (!error)
        return;
    error->status = status;
    error->system_code = 0;
    va_list arguments;
    va_start(arguments, format);
    compose(error, NULL, format, arguments);
    va_end(arguments);
}

static fpi_status status_of_errno(int code) {
    switch (code) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return FPI_ERROR_NO_SPACE;
    case ENOMEM:
        return FPI_ERROR_MEMORY;
    case EEXIST:
        return FPI_ERROR_EXISTS;
    default:
        return FPI_ERROR_IO;
    }
}

fpi_status fpi_fail_system(fpi_error *error, int code, const char *format, ...) {
    fpi_status status = status_of_errno(code);
    if (!error)
        return status;
    error->status = status;
    error->system_code = code;
    char buffer[128] = "";
#ifdef __GLIBC__
    const char *words = strerror_r(code, buffer, sizeof buffer);
#else
    const char *words = buffer;
    (void)strerror_r(code, buffer, sizeof buffer);
#endif
    va_list arguments;
    va_start(arguments, format);
    compose(error, words, format, arguments);
    va_end(arguments);
    return status;
}

void fpi_error_prefix(fpi_error *error, const char *format, ...) {
    if (!error)
        return;
    fpi_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    compose(error, cause.message, format, arguments);
    va_end(arguments);
}
