/**
 * @file error.hpp
 * @brief Statuses as exceptions, and exceptions carried out of callbacks.
 */
#ifndef FPINDEX_ERROR_HPP
#define FPINDEX_ERROR_HPP

#include <fpindex.h>

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

/**
 * The C++ interface. Each call behaves as the C call that it names, and throws Error where that
 * fails. Handles can be moved but not copied, and may be destroyed in any order.
 */
namespace fpindex {

/** See ::fpi_status_code. */
enum class Status : fpi_status {
    ok = FPI_OK,
    argument = FPI_ERROR_ARGUMENT,
    memory = FPI_ERROR_MEMORY,
    io = FPI_ERROR_IO,
    no_space = FPI_ERROR_NO_SPACE,
    exists = FPI_ERROR_EXISTS,
    format = FPI_ERROR_FORMAT,
    damaged = FPI_ERROR_DAMAGED,
    version = FPI_ERROR_VERSION,
    limit = FPI_ERROR_LIMIT,
    backend = FPI_ERROR_BACKEND,
    unsearchable = FPI_ERROR_UNSEARCHABLE,
    cancelled = FPI_ERROR_CANCELLED,
    busy = FPI_ERROR_BUSY,
    duplicate_id = FPI_ERROR_DUPLICATE_ID,
    deadline = FPI_ERROR_DEADLINE,
    not_found = FPI_ERROR_NOT_FOUND,
    no_minutiae = FPI_ERROR_NO_MINUTIAE
};

/** fpi_status_text() */
inline std::string to_string(Status status) {
    return fpi_status_text(static_cast<fpi_status>(status));
}

/** fpi_version() */
inline std::string version() {
    return fpi_version();
}

/** A failed call. `what()` names the file, the place and the cause. */
class Error : public std::runtime_error {
  public:
    /** Takes the parts of an ::fpi_error. */
    Error(Status status, const std::string &message, int system_code = 0)
        : std::runtime_error(message), status_(status), system_code_(system_code) {}

    /** What the call returned. */
    Status status() const noexcept { return status_; }
    /** The `errno` of a failed system call, or 0. */
    int system_code() const noexcept { return system_code_; }

  private:
    Status status_;
    int system_code_;
};

namespace detail {

/* Callbacks run on the calling thread, so threads that share options never see each other's. */
inline std::exception_ptr &thrown_in_callback() noexcept {
    thread_local std::exception_ptr thrown;
    return thrown;
}

/* An exception must not unwind C frames: it stops the call, and check() throws it again. */
template <class Body> int32_t guarded(Body body) noexcept {
    try {
        body();
        return 0;
    } catch (...) {
        thrown_in_callback() = std::current_exception();
        return 1;
    }
}

inline void check(fpi_status status, const fpi_error &error) {
    if (thrown_in_callback())
        std::rethrow_exception(std::exchange(thrown_in_callback(), nullptr));
    if (status != FPI_OK)
        throw Error(static_cast<Status>(status), error.message, error.system_code);
}

/* Calls a C function whose last parameter is the error. */
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
    fpi_error error;
    check(function(arguments..., &error), error);
}

} // namespace detail
} // namespace fpindex

#endif
