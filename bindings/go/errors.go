package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// A Status is a kind of failure, to be tested with errors.Is.
type Status int32

// The library's statuses. Later releases may add more.
const (
	ErrArgument     Status = C.FPI_ERROR_ARGUMENT     // an argument, option or setting is invalid
	ErrMemory       Status = C.FPI_ERROR_MEMORY       // an allocation failed or passed the budget
	ErrIO           Status = C.FPI_ERROR_IO           // a system call failed
	ErrNoSpace      Status = C.FPI_ERROR_NO_SPACE     // the disk or the quota is full
	ErrExists       Status = C.FPI_ERROR_EXISTS       // the file exists, and may not be replaced
	ErrFormat       Status = C.FPI_ERROR_FORMAT       // the input is malformed or of another kind
	ErrDamaged      Status = C.FPI_ERROR_DAMAGED      // an index or centroids file fails its checks
	ErrVersion      Status = C.FPI_ERROR_VERSION      // a newer release wrote the file
	ErrLimit        Status = C.FPI_ERROR_LIMIT        // the input is beyond a documented limit
	ErrBackend      Status = C.FPI_ERROR_BACKEND      // the backend is unknown, or the wrong one
	ErrUnsearchable Status = C.FPI_ERROR_UNSEARCHABLE // the probe has too few usable minutiae
	ErrCancelled    Status = C.FPI_ERROR_CANCELLED    // the context or a callback stopped the call
	ErrBusy         Status = C.FPI_ERROR_BUSY         // another writer holds the index
	ErrDuplicateID  Status = C.FPI_ERROR_DUPLICATE_ID // an id is already enrolled
	ErrDeadline     Status = C.FPI_ERROR_DEADLINE     // the context's deadline or Timeout passed
	ErrNotFound     Status = C.FPI_ERROR_NOT_FOUND    // no enrolled print has that id or subject
	ErrNoMinutiae   Status = C.FPI_ERROR_NO_MINUTIAE  // the file holds only images, or only palms
)

// Misuse of a handle.
var (
	ErrClosed = errors.New("fpindex: the handle is closed")
	ErrInUse  = errors.New("fpindex: the handle cannot change while another call uses it")
)

func (s Status) Error() string { return C.GoString(C.fpi_status_text(C.fpi_status(s))) }

// An Error is a failed call. With errors.Is it matches its Status, its system error (and so
// fs.ErrNotExist and the like), and the error of the context or callback that stopped it.
type Error struct {
	Status  Status
	Errno   syscall.Errno // of a failed system call, or 0
	Message string        // names the file, the place and the cause
	cause   error
}

func (e *Error) Error() string {
	if e.cause != nil {
		return e.Message + ": " + e.cause.Error()
	}
	return e.Message
}

// Unwrap returns the error of the context or callback that stopped the call, if one did.
func (e *Error) Unwrap() error { return e.cause }

// Is serves errors.Is.
func (e *Error) Is(target error) bool {
	return target == e.Status ||
		e.Errno != 0 && errors.Is(e.Errno, target) ||
		e.Status == ErrExists && target == fs.ErrExist ||
		e.Status == ErrDeadline && target == context.DeadlineExceeded
}

func badArgument(format string, values ...any) *Error {
	return &Error{Status: ErrArgument, Message: fmt.Sprintf(format, values...)}
}
