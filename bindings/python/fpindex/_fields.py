"""The attributes of a print, and those that a list has for all its prints."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._convert import Integers, lent, unsigned
from ._library import lib
from .constants import CORE, DELTA, MINUTIA, RIDGE_COUNT, VERTEX, Attribute

if TYPE_CHECKING:
    from .prints import Print, Prints

PARTS = {"ridge_counts": RIDGE_COUNT, "cores": CORE, "deltas": DELTA, "region": VERTEX}


class PrintDetails(TypedDict, total=False):
    """Positions here are pixels at 500 dpi in the `iso` convention."""

    id: int | None
    subject: int | None
    finger: int
    impression: int
    tags: int
    label: str
    possible_fingers: Iterable[int]
    tilt: int
    tilt_uncertainty: int
    mirroring: int
    width: int
    height: int
    ridge_counts: ArrayLike
    cores: ArrayLike
    deltas: ArrayLike
    region: ArrayLike


class Number:
    """An attribute of one print."""

    def __init__(self, key: Attribute) -> None:
        self.key = key

    def __get__(self, print: Print, owner: object = None) -> int:
        return self if print is None else int(print._get(lib.prints_get, self.key))

    def __set__(self, print: Print, value: int) -> None:
        print._set(lib.prints_set, self.key, unsigned(value, self.key.name.lower()))


class Part:
    """An array of one print, as a read-only copy."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, print: Print, owner: object = None) -> NDArray[np.void]:
        if print is None:
            return self
        function = getattr(lib, "prints_" + self.name)
        with print._prints._alone() as pointer:
            return lent(function, PARTS.get(self.name, MINUTIA), pointer, print._place(pointer))

    def __set__(self, print: Print, value: object) -> None:
        raise AttributeError(f"{self.name} can only be given when a print is made")


class Column:
    """An attribute of every print, as a read-only copy. Assign an array, or one number for all."""

    def __init__(self, key: Attribute) -> None:
        self.key = key

    def __get__(self, prints: Prints, owner: object = None) -> NDArray[np.uint64]:
        return self if prints is None else prints._column(self.key)

    def __set__(self, prints: Prints, values: int | Integers) -> None:
        if isinstance(values, (int, np.integer)):
            values = np.full(len(prints), unsigned(values, self.key.name.lower()), np.uint64)
        prints._set_column(self.key, values)
