"""Which id and subject a print gets, and which shard owns it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .._convert import Integers, in_place, unsigned_array
from .._handle import call
from .._library import lib
from ..constants import SUBJECT_NONE
from ..prints import Prints


def owners(keys: Integers, shards: int) -> NDArray[np.uint64]:
    """The shard of each subject, or of each id of a print that has none.

    This is the output function of SplitMix64, modulo `shards`. Galleries on disk depend on it.
    """
    mixed = unsigned_array(keys, "keys")
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed % np.uint64(shards)


def homes(prints: Prints, shards: int) -> NDArray[np.uint64]:
    """The shard of each print, once it is numbered."""
    subjects = prints.subjects
    return owners(np.where(subjects == np.uint64(SUBJECT_NONE), prints.ids, subjects), shards)


def repeated(ids: NDArray[np.uint64]) -> NDArray[np.uint64]:
    ordered = np.sort(ids)
    return np.compress(ordered[1:] == ordered[:-1], ordered[1:])


class Numbering:
    """Gives prints the ids and subjects that one writer would, before they part ways."""

    def __init__(self, next_id: int = 0) -> None:
        self._state = np.array([next_id, SUBJECT_NONE], np.uint64)

    @property
    def next_id(self) -> int:
        return int(self._state[0])

    def apply(self, prints: Prints) -> None:
        with prints._changing() as pointer:
            call(lib.prints_number, pointer, in_place(self._state[:1]), in_place(self._state[1:]))
