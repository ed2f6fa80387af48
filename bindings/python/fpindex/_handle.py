"""Ownership of the library's handles.

A Pointer releases its handle when the last reference to it goes. Closing only drops a reference,
and a running call holds one of its own, so no call can see a released handle.
"""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._convert import copied
from ._library import Cause, lib
from .constants import Cell
from .errors import ClosedError, InUseError, exception

if TYPE_CHECKING:
    from typing_extensions import Self

CELLS = {Cell.UINT8: "u1", Cell.UINT32: "u4", Cell.UINT64: "u8", Cell.FLOAT: "f4"}


class Pointer(ctypes.c_void_p):
    buffers: tuple[bytes, ...] = ()  # what the handle reads in place

    def __init__(self, release: Any, address: int | None = None) -> None:
        """`self.release()` does `self.value = release(self)`, which is None, at most once.

        It is made of built-ins, as a Ctrl-C in a finaliser's Python code would only be printed.
        """
        self.value = address
        alias = [ctypes.c_void_p.from_address(ctypes.addressof(self))]  # no reference to self
        once = map(setattr, alias, ["value"], map(release, alias))
        self.release = functools.partial(next, once, None)

    __del__ = property(operator.attrgetter("release"))

    def inherit(self, source: Pointer) -> None:
        """Keeps the buffers of `source`, for a handle that was made from it."""
        if source.buffers:
            self.buffers = tuple({id(b): b for b in self.buffers + source.buffers}.values())


def call(function: Any, *arguments: Any) -> None:
    """Calls a function whose last argument receives the cause of a failure."""
    cause = Cause()
    status = function(*arguments, ctypes.byref(cause))
    if status:
        raise exception(status, cause)


def create(release: Any, function: Any, *arguments: Any, run: Any = call) -> Pointer:
    """Calls a function that gives a new handle."""
    made = Pointer(release)
    for argument in arguments:
        if type(argument) is Pointer:
            made.inherit(argument)
    run(function, *arguments, ctypes.byref(made))
    return made


def number(function: Any, *arguments: Any, run: Any = call) -> int:
    """Calls a function that gives a uint64_t."""
    value = ctypes.c_uint64()
    run(function, *arguments, ctypes.byref(value))
    return value.value


def table(function: Any, *arguments: Any, run: Any = call) -> NDArray[Any]:
    """Calls a function that gives an fpi_array."""
    made = create(lib.array_release, function, *arguments, run=run)
    cell, rows, columns = ctypes.c_uint32(), ctypes.c_size_t(), ctypes.c_size_t()
    address = lib.array_cells(made, *map(ctypes.byref, (cell, rows, columns)))
    cells = copied(address, rows.value * columns.value, CELLS[Cell(cell.value)])
    return np.reshape(cells, (rows.value, columns.value))


class Handle:
    """Something of the library's that is freed on `close()`, after `with`, or when collected."""

    _pointer: Pointer | None = None

    def __init__(self) -> None:
        raise TypeError(f"{type(self).__name__} objects are not made directly")

    @classmethod
    def _around(cls, pointer: Pointer) -> Self:
        made = cls.__new__(cls)
        made._own(pointer)
        return made

    @classmethod
    def _checked(cls, handle: object) -> Self:
        if not isinstance(handle, cls):
            raise TypeError(f"expected {cls.__name__}, not {type(handle).__name__}")
        return handle

    def _own(self, pointer: Pointer) -> None:
        self._pointer = pointer

    def _held(self) -> Pointer:
        pointer = self._pointer
        if not pointer:
            raise ClosedError(f"this {type(self).__name__} is closed")
        return pointer

    @property
    def closed(self) -> bool:
        return not self._pointer

    def close(self) -> None:
        """Frees it as soon as no call is using it. Closing again does nothing."""
        self._pointer = None

    def __enter__(self) -> Self:
        self._held()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str | tuple[Any, ...]:
        raise TypeError(f"{type(self).__name__} objects cannot be copied or pickled")


class Exclusive(Handle):
    """A handle for one thread at a time. Others wait their turn."""

    _survives_fork = False  # a child must leave its parent's files and locks alone

    def _own(self, pointer: Pointer) -> None:
        self._lock = threading.RLock()
        self._busy = False
        self._pointer = pointer
        _exclusive.add(weakref.ref(self, _exclusive.discard))

    def _at_rest(self) -> Pointer:
        """Under the lock, only a callback or a signal handler can find the handle busy."""
        if self._busy:
            raise InUseError(f"this {type(self).__name__} is in the middle of a call")
        return self._held()

    @contextmanager
    def _alone(self) -> Iterator[Pointer]:
        with self._lock:
            pointer = self._at_rest()
            try:
                self._busy = True
                yield pointer
            finally:
                self._busy = False

    def _forked(self) -> None:
        if self._pointer and (self._busy or not self._survives_fork):
            self._pointer.value = None
        self._lock = threading.RLock()
        self._busy = False


class Transaction(Exclusive):
    """Commits at the end of a `with` block, unless an exception ends it."""

    _failed = False
    _active: Pointer | None = None  # outlasts close() until the running call ends

    def _own(self, pointer: Pointer) -> None:
        super()._own(pointer)
        self._active = pointer

    @contextmanager
    def _changing(self) -> Iterator[Pointer]:
        try:
            with self._alone() as pointer:
                try:
                    yield pointer
                except BaseException:
                    self._failed, self._pointer = True, None
                    raise
        finally:
            if self.closed:
                self.close()

    def commit(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Discards what has not been committed."""
        self._pointer = None
        # A traceback may hold the pointer for long, and with it the index's lock.
        if self._active and self._lock.acquire(blocking=False):
            try:
                if not self._busy:
                    self._active.release()
            finally:
                self._lock.release()

    def __exit__(self, *exception: object) -> None:
        try:
            if exception[0] is None and self._failed:
                raise ClosedError("nothing was committed, since an earlier call failed")
            if exception[0] is None and not self.closed:
                self.commit()
        finally:
            self.close()

    def _forked(self) -> None:
        if self._active:
            self._active.value = None
        super()._forked()


_exclusive: set[weakref.ref[Exclusive]] = set()  # a WeakSet would lose Ctrl-C, like a __del__


def _after_fork() -> None:
    for reference in list(_exclusive):
        if (handle := reference()) is not None:
            handle._forked()


os.register_at_fork(after_in_child=_after_fork)
