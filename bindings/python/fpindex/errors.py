"""One exception class for each status. Each also derives from the built-in that fits."""

from __future__ import annotations

import errno
from typing import Any

from ._library import Cause
from .constants import Status


class Error(Exception):
    """The base of all of them. The text names the file, the place and the cause."""

    status: int

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""  # OSError and KeyError would decorate it

    def __reduce__(self) -> tuple[Any, ...]:
        code = {"errno": self.errno} if isinstance(self, OSError) else {}
        return type(self), self.args, {**vars(self), **code}


class ArgumentError(Error, ValueError):
    """An argument, option or setting is invalid."""

    status = Status.ARGUMENT


class ClosedError(ArgumentError):
    """The handle is closed."""


class InUseError(ArgumentError, RuntimeError):
    """The handle cannot be changed while a call is using it."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed or would pass the memory budget."""

    status = Status.MEMORY


class FileError(Error, OSError):
    """A system call failed; see `errno`."""

    status = Status.IO


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file or folder."""


class AccessError(FileError, PermissionError):
    """The file or folder may not be used so."""


class NoSpaceError(FileError):
    """The disk or the quota is full."""

    status = Status.NO_SPACE


class ExistsError(FileError, FileExistsError):
    """The file exists and replacing it was not asked for."""

    status = Status.EXISTS


class FormatError(Error, ValueError):
    """The input is truncated, malformed or of another kind."""

    status = Status.FORMAT


class DamagedError(Error, ValueError):
    """An index or centroids file fails its checks."""

    status = Status.DAMAGED


class VersionError(Error, ValueError):
    """The file was written by a newer release."""

    status = Status.VERSION


class LimitError(Error, ValueError):
    """The input is beyond a documented limit."""

    status = Status.LIMIT


class BackendError(Error, ValueError):
    """The backend is unknown, or differs from the one needed."""

    status = Status.BACKEND


class UnsearchableError(Error, ValueError):
    """The print has too few usable minutiae to be searched."""

    status = Status.UNSEARCHABLE


class CancelledError(Error, RuntimeError):
    """A cancellation asked to stop."""

    status = Status.CANCELLED


class BusyError(Error, TimeoutError):
    """Another writer holds the index."""

    status = Status.BUSY


class DuplicateIdError(Error, ValueError):
    """An id is already enrolled."""

    status = Status.DUPLICATE_ID


class DeadlineError(Error, TimeoutError):
    """The deadline passed."""

    status = Status.DEADLINE


class NotFoundError(Error, KeyError):
    """No enrolled print has that id or subject."""

    status = Status.NOT_FOUND


class NoMinutiaeError(Error, ValueError):
    """The file holds only images, or only palms."""

    status = Status.NO_MINUTIAE


_KINDS: list[type[Error]] = [*Error.__subclasses__(), NoSpaceError, ExistsError]
BY_STATUS = {kind.status: kind for kind in _KINDS}
BY_ERRNO = {errno.ENOENT: MissingFileError, errno.EACCES: AccessError, errno.EPERM: AccessError}


def exception(status: int, cause: Cause) -> Error:
    kind = BY_STATUS[status]
    if status == Status.IO:
        kind = BY_ERRNO.get(cause.system_code, kind)
    made = kind(cause.message.decode(errors="backslashreplace"))
    if isinstance(made, OSError) and cause.system_code:
        made.errno = cause.system_code
    return made
