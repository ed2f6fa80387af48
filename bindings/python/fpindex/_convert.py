"""Python's values as C takes them, and back. ctypes alone would wrap integers and cut text."""

from __future__ import annotations

import array
import ctypes
import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsIndex, Union

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import ArgumentError

Path = Union[str, "os.PathLike[str]"]
Integers = Union[Iterable[int], NDArray[np.integer[Any]]]


def whole(value: SupportsIndex, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None


def unsigned(value: SupportsIndex, name: str, bits: int = 64) -> int:
    number = whole(value, name)
    if number >> bits:
        raise ArgumentError(f"{name} must be from 0 to {2**bits - 1}, not {number}")
    return number


def unsigned_array(values: Integers, name: str, count: int | None = None) -> NDArray[np.uint64]:
    """Always a copy, which no other thread can change during a call."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu" and values.ndim == 1:
        unsigned(values.min(initial=0), name)
        made = values.astype(np.uint64)
    elif isinstance(values, (str, bytes, bytearray)) or getattr(values, "dtype", None) == "?":
        raise TypeError(f"{name} must be integers, not text or a mask")
    else:
        try:
            made = np.array(array.array("Q", iter(values)), np.uint64)
        except OverflowError:
            raise ArgumentError(f"{name} must be from 0 to {2**64 - 1}") from None
    if count is not None and len(made) != count:
        raise ArgumentError(f"{len(made)} {name} were given for {count} prints")
    return made


def bit_set(members: Iterable[int], name: str, least: int, most: int) -> int:
    bits = 0
    for member in map(operator.index, members):
        if not least <= member <= most:
            raise ArgumentError(f"{name} must be from {least} to {most}, not {member}")
        bits |= 1 << min(member, 63)
    return bits


def records(values: Any, dtype: np.dtype[np.void], name: str) -> NDArray[np.void]:
    """Takes an array of `dtype`, or a row of numbers for each record."""
    if isinstance(values, np.ndarray) and values.dtype == dtype:
        return values.flatten()
    rows = [tuple(row) for row in values]
    for column, field in enumerate(dtype.names or ()):
        if dtype[field].kind == "u":
            for row in rows:
                unsigned(row[column], f"{field} in {name}", 8 * dtype[field].itemsize)
    return np.array(rows, dtype)


def terminated(data: bytes) -> bytes:
    if b"\0" in data:
        raise ArgumentError(f"{data!r} holds a null character")
    return data


def encoded(text: str) -> bytes:
    return terminated(str.encode(text, errors="surrogateescape"))


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def file_name(path: Path) -> bytes:
    return terminated(os.fsencode(path))


def in_place(cells: NDArray[Any]) -> ctypes.c_void_p:
    """Given `cells.ctypes` itself, ctypes would turn a Ctrl-C into an error of its own."""
    return cells.ctypes.data_as(ctypes.c_void_p)


def copied(address: int | None, count: int, dtype: DTypeLike) -> NDArray[Any]:
    """A read-only copy, which may outlive the handle that lent the memory."""
    size = count * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(address or 0).raw, dtype)


def lent(function: Any, dtype: DTypeLike, *arguments: Any) -> NDArray[Any]:
    """Copies what `function` lends, whose last argument receives the count."""
    count = ctypes.c_size_t()
    return copied(function(*arguments, ctypes.byref(count)), count.value, dtype)
