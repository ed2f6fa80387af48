"""The shards' actors: asking them, and telling a slow one from a lost one."""

from __future__ import annotations

import math
import os
import time
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Callable

import ray

from .. import errors
from .._control import Bars
from .._convert import Path, unsigned_array
from ..constants import Status
from ..options import ControlOptions, native
from ._folder import Folder
from ._session import Session, threads_for
from ._shard import Shard

POLL = 0.2  # seconds
ACTOR: dict[str, Any] = {
    "num_cpus": 0,  # or a shard beyond the last free core would never start
    "scheduling_strategy": "SPREAD",
    "max_restarts": -1,
    "max_task_retries": 10,
    "max_concurrency": 8,
    "concurrency_groups": {"control": 1},
}

# These tell of the shard. Any other exception tells of the request, and is the caller's.
SHARD_FAULTS = (
    errors.FileError,
    errors.FormatError,
    errors.DamagedError,
    errors.VersionError,
    errors.BackendError,
    errors.BusyError,
    errors.OutOfMemoryError,
)

Missing = dict[int, str]


class UnreachableError(errors.Error, ConnectionError):
    """Some shards gave no answer. `missing` has the cause for each."""

    status = Status.IO
    missing: Missing


def unreachable(missing: Missing) -> UnreachableError:
    error = UnreachableError("; ".join(f"shard {n}: {why}" for n, why in sorted(missing.items())))
    error.missing = missing
    return error


def result(reference: Any) -> Any:
    """Raises a task's exception as itself."""
    try:
        value = ray.get(reference)
    except ray.exceptions.RayTaskError as failure:
        value = failure.cause
    if isinstance(value, BaseException):
        raise value
    return value


class Watch:
    """Keeps a call's progress, cancellation and deadline here. The `others` go to the shards."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        control = ControlOptions.__annotations__
        self.others = {k: v for k, v in options.items() if k not in control and v is not None}
        for name in self.others.keys() & {"ids", "fingers", "impressions"}:
            self.others[name] = unsigned_array(self.others[name], name)
        deadline = options.get("deadline")
        native({**self.others, "deadline": deadline})  # refuses bad ones before any is sent
        self.end = math.inf if deadline is None else time.monotonic() + deadline
        self.cancellation = options.get("cancellation")
        self.progress = Bars() if options.get("progress") is True else options.get("progress")

    def left(self) -> float:
        """The seconds to the deadline. Raises if the call must stop."""
        if self.cancellation and self.cancellation.requested:
            raise errors.CancelledError("cancelled while waiting for the shards")
        if (left := self.end - time.monotonic()) <= 0:
            raise errors.DeadlineError("the deadline passed while waiting for the shards")
        return left

    def report(self, stage: str, fraction: float) -> None:
        if self.progress:
            self.progress(stage, fraction)
        self.left()

    def local_options(self) -> dict[str, Any]:
        deadline = None if self.end == math.inf else self.left()
        return {"progress": self.progress, "cancellation": self.cancellation, "deadline": deadline}

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, *exception: object) -> None:
        if isinstance(self.progress, Bars):
            self.progress.close()


class Crew:
    def __init__(
        self,
        session: Session,
        folder: Folder,
        threads: int | None,
        plugins: Iterable[Path],
        patience: float,
        placement: Callable[[int], Mapping[str, Any]] | None,
    ) -> None:
        self.shards = range(folder.record().shards)
        self.session, self.patience = session, patience
        self.pings: dict[int, tuple[Any, float]] = {}
        kind = ray.remote(**ACTOR)(Shard)
        share = threads_for(len(self.shards)) if threads is None else threads
        libraries = [os.path.abspath(path) for path in plugins]
        self.actors: list[Any] = [
            kind.options(**(placement(n) if placement else {})).remote(
                folder.shard(n), share, libraries
            )
            for n in self.shards
        ]

    def close(self) -> None:
        actors, self.actors = self.actors, []
        with suppress(errors.ClosedError), self.session._using():
            for actor in actors:
                ray.kill(actor)

    def process_ids(self) -> list[int]:
        with self.session._using():
            return list(ray.get(list(map(self.ping, self.shards)), timeout=self.patience))

    def actor(self, shard: int) -> Any:
        if not (actors := self.actors):
            raise errors.ClosedError("this Cluster is closed")
        return actors[shard]

    def everyone(self, *call: Any) -> dict[int, tuple[Any, ...]]:
        return dict.fromkeys(self.shards, call)

    def ask(
        self,
        calls: Mapping[int, tuple[Any, ...]],
        watch: Watch | None = None,
        missing: Missing | None = None,
    ) -> dict[int, Any]:
        """Gives each shard's answer. A lost shard is an error, or is noted in `missing`."""
        lost = {} if missing is None else missing
        with self.session._using():
            answers = self.gather(calls, watch, lost, partial=missing is not None)
        if lost and (missing is None or len(lost) == len(self.shards)):
            raise unreachable(lost)
        return dict(sorted(answers.items()))

    def gather(
        self,
        calls: Mapping[int, tuple[Any, ...]],
        watch: Watch | None,
        lost: Missing,
        partial: bool,
    ) -> dict[int, Any]:
        token = uuid.uuid4().hex
        answers: dict[int, Any] = {}
        waiting: dict[Any, int] = {}
        try:
            for shard, call in calls.items():
                if shard not in lost and not (shard in self.pings and self.silent(shard, lost)):
                    waiting[self.actor(shard).serve.remote(token, *call)] = shard
            while waiting and (partial or not lost):
                timeout = min(watch.left(), POLL) if watch else POLL
                done, late = ray.wait(list(waiting), num_returns=len(waiting), timeout=timeout)
                for reference in done:
                    self.collect(reference, waiting.pop(reference), answers, lost)
                for reference in late:
                    if self.silent(waiting[reference], lost):
                        self.abandon(waiting.pop(reference), token)
        finally:
            for shard in waiting.values() if self.actors else ():
                self.abandon(shard, token)
        return answers

    def collect(self, reference: Any, shard: int, answers: dict[int, Any], lost: Missing) -> None:
        try:
            answers[shard] = result(reference)
        except (ray.exceptions.RayError, *SHARD_FAULTS) as fault:
            self.actor(shard)  # closing also ends calls
            lost[shard] = str(fault)

    def abandon(self, shard: int, token: str) -> None:
        self.actor(shard).abandon.options(concurrency_group="control").remote(token)

    def ping(self, shard: int) -> Any:
        method = self.actor(shard).ping
        return method.options(concurrency_group="control", max_task_retries=-1).remote()

    def silent(self, shard: int, lost: Missing) -> bool:
        """A busy worker still answers pings. One that has not for too long is noted in `lost`."""
        ping, since = self.pings.get(shard) or (self.ping(shard), time.monotonic())
        if ray.wait([ping], timeout=0)[0]:
            self.pings.pop(shard, None)
            return False
        self.pings[shard] = ping, since
        if time.monotonic() - since > self.patience:
            lost[shard] = f"no sign of life for more than {self.patience:g} seconds"
        return shard in lost
