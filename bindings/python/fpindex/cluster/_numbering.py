"""Which id and subject a print gets, and which shard owns it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .._convert import Integers, unsigned_array
from ..constants import SUBJECT_NEW, SUBJECT_NONE, SUBJECT_SAME
from ..errors import LimitError
from ..prints import Prints

FIRST_NEW_SUBJECT = 9_000_000_000_000_000_000
LAST_ID = 2**64 - 1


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
        self.next_id = next_id
        self.last_subject = SUBJECT_NONE

    def apply(self, prints: Prints) -> None:
        ids, subjects = prints.ids.tolist(), prints.subjects.tolist()
        gaps = prints.faults
        for place, has_id in enumerate(prints.has_ids.tolist()):
            ids[place] = self.take_id(ids[place] if has_id else None)
            if place in gaps:
                self.last_subject = SUBJECT_NONE
            else:
                subjects[place] = self.take_subject(subjects[place], ids[place])
        prints.ids, prints.subjects = ids, subjects

    def take_id(self, own: int | None) -> int:
        if own is None and self.next_id >= LAST_ID:
            raise LimitError("no id is left after the highest; give ids")
        id = self.next_id if own is None else own
        self.next_id = max(self.next_id, id + 1)
        return id

    def take_subject(self, subject: int, id: int) -> int:
        if subject == SUBJECT_SAME and self.last_subject != SUBJECT_NONE:
            return self.last_subject
        if subject in (SUBJECT_SAME, SUBJECT_NEW):
            subject = FIRST_NEW_SUBJECT + id
            if subject >= SUBJECT_SAME:
                raise LimitError(f"id {id} is too high to number a subject after; give a subject")
        if subject != SUBJECT_NONE:
            self.last_subject = subject
        return subject
