/* Filling the caller's fpi_error. Every function accepts NULL for it. */
#ifndef FPI_CORE_ERROR_H
#define FPI_CORE_ERROR_H

#include "fpindex.h"

#define FPI_PRINTF(format_place) __attribute__((format(printf, format_place, (format_place) + 1)))

FPI_PRINTF(3) void fpi_error_set(fpi_error *error, fpi_status status, const char *format, ...);

/* A macro, so that static analysis sees which status comes back. */
#define fpi_fail(error, status, ...) (fpi_error_set(error, status, __VA_ARGS__), (status))

/* Appends the system's words for `code`, an errno, and picks the status that fits it. */
FPI_PRINTF(3) fpi_status fpi_fail_system(fpi_error *error, int code, const char *format, ...);

/* Puts the place, such as a file's name, before a message that names only the cause. */
FPI_PRINTF(2) void fpi_error_prefix(fpi_error *error, const char *format, ...);

#define FPI_TRY(call)                                                                              \
    do {                                                                                           \
        fpi_status tried = (call);                                                                 \
        if (tried != FPI_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* For the pointers that a public call cannot do without. */
#define FPI_REQUIRE(pointer, error)                                                                \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return fpi_fail(error, FPI_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);      \
    } while (0)

#endif
