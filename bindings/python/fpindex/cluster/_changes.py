"""Changes that span shards, each made once and in full.

One client at a time holds the folder's lock. It numbers its change, has the shards rehearse it,
writes it down, and only then has them commit it under that number. Whoever takes the lock next
first finishes a change that is still written down. A shard that has the number skips it.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..constants import Status
from ..errors import ArgumentError, DuplicateIdError, Error, NotFoundError
from ..prints import Prints
from ._crew import Crew
from ._folder import Folder, load, store
from ._numbering import Numbering, homes, repeated
from ._shard import Part

Ids = NDArray[np.uint64]


class UnfinishedError(Error, ConnectionError):
    """A change to `ids` is recorded, and will be finished once all shards are back."""

    status = Status.IO
    ids: list[int]


class Change(NamedTuple):
    sequence: int
    parts: list[tuple[int, Part]]
    ids: list[int]
    key: str | None = None
    digest: str | None = None  # of the request, by which a retry without a key is known
    moves: bool = False
    next_id: int = 0  # unless the shards will know it

    def calls(self, rehearsal: bool) -> dict[int, tuple[Any, ...]]:
        return {n: ("change", self.sequence, Part(*part), rehearsal) for n, part in self.parts}


class Changes:
    def __init__(self, folder: Folder, crew: Crew, wait: float) -> None:
        self.folder, self.crew, self.wait = folder, crew, wait

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self.folder.locked(self.wait):
            self.finish()
            yield

    def finish(self) -> None:
        """The caller holds the lock. A lost shard raises UnreachableError."""
        if pending := load(self.folder.pending):
            self.apply(Change(**pending), orphaned=True)

    def enrol(self, prints: Prints, replace: bool, key: str | None) -> Ids:
        """Numbers `prints` in place."""
        digest = _digest(prints) if key is None else None
        with self.turn():
            earlier = self.claim(digest) if key is None else load(self.folder.receipt(key))
            if earlier is not None:
                if len(earlier) != len(prints):
                    raise ArgumentError(f"the key {key!r} was used for other prints")
                return np.array(earlier, np.uint64)
            sequence, numbering = self.standing()
            numbering.apply(prints)
            held = self.held(ids=prints.ids)
            clashes = np.concatenate([repeated(prints.ids), *held.values()])
            if len(clashes) and not replace:
                raise DuplicateIdError(f"id {clashes[0]} is already enrolled")
            parts = self.divided(_stored(prints), held)
            moves = any(part.removed for _, part in parts)
            next_id = numbering.next_id if prints.faults else 0
            self.make(Change(sequence, parts, prints.ids.tolist(), key, digest, moves, next_id))
        return prints.ids.copy()

    def claim(self, digest: str | None) -> list[int] | None:
        """The ids of the same request, if it was finished without its caller. They count once."""
        unclaimed = load(self.folder.unclaimed) or {}
        ids: list[int] | None = unclaimed.pop(digest, None)
        if ids is not None:
            store(self.folder.unclaimed, unclaimed)
        return ids

    def remove(self, ids: Ids) -> None:
        with self.turn():
            held = self.held(ids=ids)
            absent = np.setdiff1d(ids, np.concatenate(list(held.values())))
            if len(absent):
                raise NotFoundError(f"id {absent[0]} is not enrolled")
            self.erase(held)

    def remove_subject(self, subject: int) -> None:
        with self.turn():
            held = self.held(subject=subject)
            if not any(map(len, held.values())):
                raise NotFoundError(f"subject {subject} is not enrolled")
            self.erase(held)

    def erase(self, held: dict[int, Ids]) -> None:
        nothing = Prints()._to_plain()
        parts = [(shard, Part(nothing, ids.tolist())) for shard, ids in held.items() if len(ids)]
        self.make(Change(self.standing()[0], parts, [i for _, part in parts for i in part.removed]))

    def standing(self) -> tuple[int, Numbering]:
        """The next change's number, and the ids that are free."""
        infos = self.crew.ask(self.crew.everyone("info")).values()
        next_id = max(self.folder.record().next_id, *(info.next_id for info in infos))
        return max(info.sequence for info in infos) + 1, Numbering(next_id)

    def held(self, **filters: Any) -> dict[int, Ids]:
        return self.crew.ask(self.crew.everyone("forward", "ids", filters))

    def divided(self, prints: Prints, held: dict[int, Ids]) -> list[tuple[int, Part]]:
        """A replaced print leaves its old shard if its new subject has another."""
        ids, home = prints.ids, homes(prints, len(self.crew.shards))
        parts = []
        for shard in self.crew.shards:
            leaving = np.intersect1d(held[shard], ids[home != shard])
            if len(own := prints[home == shard]) or len(leaving):
                parts.append((shard, Part(own._to_plain(), leaving.tolist())))
        return parts

    def make(self, change: Change) -> None:
        self.crew.ask(change.calls(rehearsal=True))  # a refusal must come before any commit
        store(self.folder.pending, change._asdict())
        try:
            self.apply(change, orphaned=False)
        except (Error, OSError) as cause:
            error = UnfinishedError(f"the change is recorded but not finished: {cause}")
            error.ids = change.ids
            raise error from cause

    def apply(self, change: Change, orphaned: bool) -> None:
        record = self.folder.record()
        if change.next_id > record.next_id:
            self.folder.keep(record := record._replace(next_id=change.next_id))
        if change.moves:
            self.folder.keep(record := record._replace(last_move=change.sequence, moving=True))
        self.crew.ask(change.calls(rehearsal=False))
        if change.moves:
            self.folder.keep(record._replace(moving=False))
        self.leave_receipt(change, orphaned)
        self.folder.pending.unlink()

    def leave_receipt(self, change: Change, orphaned: bool) -> None:
        if change.key is not None:
            store(self.folder.receipt(change.key), change.ids)
        before, touched = load(self.folder.unclaimed) or {}, set(change.ids)
        after = {digest: ids for digest, ids in before.items() if touched.isdisjoint(ids)}
        if orphaned and change.digest:
            after[change.digest] = change.ids
        if after != before:
            store(self.folder.unclaimed, after)


def _digest(prints: Prints) -> str:
    gaps = prints.faults
    whole = prints[[place for place in range(len(prints)) if place not in gaps]]
    return hashlib.sha256(json.dumps([list(gaps), whole._to_plain()]).encode()).hexdigest()


def _stored(prints: Prints) -> Prints:
    """All but the gaps, and of those with one id the last."""
    gaps = prints.faults
    places = {id: place for place, id in enumerate(prints.ids.tolist()) if place not in gaps}
    return prints[sorted(places.values())]
