"""A gallery in shards, as its user sees it."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._convert import Integers, Path, unsigned, unsigned_array
from ..constants import MINUTIA, SUBJECT_SAME
from ..errors import NotFoundError, UnsearchableError
from ..index import Info
from ..options import ControlOptions, FilterOptions, SearchOptions, WriteOptions, check_names, taken
from ..prints import Print, Prints, checked, listed
from ..templates import Reader
from ..writer import Enrolled, opened
from ._answers import ClusterResults, Lead, Question
from ._changes import Changes
from ._crew import Crew, Missing, UnreachableError, Watch
from ._folder import Folder
from ._session import Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

PROBES_AT_ONCE = 1024


class Cluster:
    """Starts an actor for each shard in `folder`, which all nodes and clients must see.

    `threads` are each shard's, by default an even share of the cores. A worker that shows no sign
    of life for `patience` seconds counts as lost until it does. A change waits `wait` seconds for
    those of other clients. `placement` gives Ray's actor options for a shard's number.
    Threads may share one.
    """

    def __init__(
        self,
        folder: Path,
        *,
        address: str | None = None,
        threads: int | None = None,
        plugins: Iterable[Path] = (),
        patience: float = 60,
        wait: float = 30,
        placement: Callable[[int], Mapping[str, Any]] | None = None,
    ) -> None:
        self._folder = Folder(folder)
        self.shards = self._folder.record().shards
        self._session = Session(address)
        try:
            self._crew = Crew(self._session, self._folder, threads, plugins, patience, placement)
            self._changes = Changes(self._folder, self._crew, wait)
            if self._folder.pending.exists():
                with suppress(UnreachableError):  # partial searches must remain possible
                    self.finish()
        except BaseException:
            self._session.close()
            raise

    def search(
        self, probe: Print, *, partial: bool = False, **options: Unpack[SearchOptions]
    ) -> ClusterResults:
        """Raises UnreachableError if a shard is lost, unless `partial` allows that."""
        if defect := checked(probe).defect:
            raise UnsearchableError(f"the print cannot be searched: {defect}")
        return self._search([probe], False, partial, options)[0]

    def search_batch(
        self, probes: Iterable[Print], *, partial: bool = False, **options: Unpack[SearchOptions]
    ) -> list[ClusterResults]:
        return self._search(probes, False, partial, options)

    def search_subject(
        self, probes: Iterable[Print], *, partial: bool = False, **options: Unpack[SearchOptions]
    ) -> ClusterResults:
        return self._search(probes, True, partial, options)[0]

    def add(
        self, prints: Enrolled, ids: Integers | None = None, *, key: str | None = None
    ) -> NDArray[np.uint64]:
        """Enrols all of `prints` or none, and returns their ids once they are durable.

        A later call with the same `key`, from any client, only returns those ids again.
        """
        return self._changes.enrol(_own_copy(prints, ids), False, key)

    def replace(
        self, prints: Enrolled, ids: Integers | None = None, *, key: str | None = None
    ) -> NDArray[np.uint64]:
        """Like `add`, but a print takes the place of any that has its id."""
        return self._changes.enrol(_own_copy(prints, ids), True, key)

    def remove(self, ids: Integers) -> None:
        self._changes.remove(unsigned_array(ids, "ids"))

    def remove_subject(self, subject: int) -> None:
        if unsigned(subject, "subject") >= SUBJECT_SAME:  # as a filter, "none" would admit all
            raise NotFoundError(f"subject {subject} is not enrolled")
        self._changes.remove_subject(subject)

    def finish(self) -> None:
        """Finishes a change that was cut short, as opening and the next change also do."""
        with self._changes.turn():
            pass

    def compact(self, **options: Unpack[WriteOptions]) -> None:
        """Erases all that remains of removed prints."""
        check_names(options, WriteOptions)
        with Watch(options) as watch, self._changes.turn():
            self._crew.ask(self._crew.everyone("compact", watch.others), watch)

    def count(self, **filters: Unpack[FilterOptions]) -> int:
        return sum(self._forward("count", filters, FilterOptions))

    def ids(self, **filters: Unpack[FilterOptions]) -> NDArray[np.uint64]:
        return np.sort(np.concatenate(self._forward("ids", filters, FilterOptions)))

    def warm(self, **options: Unpack[ControlOptions]) -> None:
        self._forward("warm", options, ControlOptions)

    def verify(self, **options: Unpack[ControlOptions]) -> None:
        self._forward("verify", options, ControlOptions)

    def read(self, ids: Integers) -> Prints:
        wanted = unsigned_array(ids, "ids")
        parts = self._steadily(lambda: self._crew.ask(self._crew.everyone("read", wanted)))
        found = {print.id: print for part in parts.values() for print in part}
        for id in wanted.tolist():
            if id not in found:
                raise NotFoundError(f"id {id} is not enrolled")
        return Prints(found[id] for id in wanted.tolist())

    @property
    def info(self) -> list[Info]:
        """The figures of each shard."""
        return list(self._crew.ask(self._crew.everyone("info")).values())

    def process_ids(self) -> list[int]:
        """That of each shard's worker, on its node. It waits for those that are restarting."""
        return self._crew.process_ids()

    def close(self) -> None:
        """Ends its actors, and Ray too if that was started for them."""
        try:
            self._crew.close()
        finally:
            self._session.close()

    def __len__(self) -> int:
        return self.count()

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _forward(self, method: str, options: Mapping[str, Any], allowed: type) -> list[Any]:
        check_names(options, allowed)
        with Watch(options) as watch:
            calls = self._crew.everyone("forward", method, watch.others)
            return list(self._steadily(lambda: self._crew.ask(calls, watch)).values())

    def _steadily(self, read: Callable[[], T], partial: bool = False) -> T:
        """Reads again, under the lock, if a print moved meanwhile: no shard may have shown it."""
        before = self._folder.record()
        if not before.moving:
            answer = read()
            if self._folder.record().last_move == before.last_move:
                return answer
        with self._folder.locked(self._changes.wait):
            with suppress(*[UnreachableError] if partial else []):
                self._changes.finish()
            return read()

    def _search(
        self, probes: Iterable[Print], by_subject: bool, partial: bool, options: Mapping[str, Any]
    ) -> list[ClusterResults]:
        check_names(options, SearchOptions)
        prints = _without_gaps(listed(probes))
        starts = [0] if by_subject else range(0, len(prints), PROBES_AT_ONCE)
        found: list[ClusterResults] = []
        with Watch(options) as watch:
            for start in starts:
                watch.report("searching", start / max(len(prints), 1))
                piece = prints[:] if by_subject else prints[start : start + PROBES_AT_ONCE]
                question = Question(piece, by_subject, watch.others)
                scatter = functools.partial(self._scatter, question, partial, watch)
                found += self._steadily(scatter, partial)
        return found

    def _scatter(self, question: Question, partial: bool, watch: Watch) -> list[ClusterResults]:
        probes, by_subject, options = question
        missing: Missing | None = {} if partial else None
        if not options.get("gallery_size"):
            calls = self._crew.everyone("forward", "count", taken(options, FilterOptions))
            counts = self._crew.ask(calls, watch, missing).values()
            # Shards are about equal, so a missing one counts as the others do.
            options = {**options, "gallery_size": sum(counts) * self.shards // len(counts)}
        calls = self._crew.everyone("search", probes, by_subject, options)
        answers = self._crew.ask(calls, watch, missing)
        return [
            ClusterResults(
                Question(probes if by_subject else probes[n : n + 1], by_subject, options),
                dict(zip(answers, row)),
                missing or {},
                self._follow,
            )
            for n, row in enumerate(zip(*answers.values()))
        ]

    def _follow(self, shard: int, lead: Lead, probe: int) -> Print:
        return checked(self._crew.ask({shard: ("follow", lead, probe)})[shard])


def _own_copy(prints: Enrolled, ids: Integers | None) -> Prints:
    source = opened(prints)
    copy = source.read() if isinstance(source, Reader) else source[:]
    if ids is not None:
        copy.ids = unsigned_array(ids, "ids", len(copy))
    return copy


def _without_gaps(probes: Prints) -> Prints:
    """An empty print, which can be sent and is as unsearchable, stands for each gap."""
    if not probes.faults:
        return probes
    empty = Print(np.empty(0, MINUTIA))
    return Prints(empty if probe.fault else probe for probe in probes)
