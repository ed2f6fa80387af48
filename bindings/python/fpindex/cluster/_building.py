"""Building all shards at once."""

from __future__ import annotations

import os
import pathlib
import tempfile
import warnings
import zlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import ray

from .._convert import Path, unsigned
from ..centroids import Centroids
from ..context import Context
from ..errors import ArgumentError, DuplicateIdError, ExistsError, FormatError
from ..options import ReadOptions, TrainOptions, check_names, taken
from ..templates import InputWarning, Reader
from ..writer import Writer
from ._crew import Watch, result
from ._folder import Folder, Record, sync
from ._numbering import Numbering, homes, owners, repeated
from ._session import Session, threads_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

SAMPLE = 20_000  # as many of the first prints as one index trains on


class ShardOptions(ReadOptions, TrainOptions, total=False):
    pass


class Job(NamedTuple):
    folder: Folder
    shards: int
    files: list[str]
    manifest: str | None
    plugins: list[str]
    options: Mapping[str, Any]

    @property
    def centroids(self) -> pathlib.Path:
        return self.folder.path / "centroids"

    def reader(self) -> Reader:
        return Reader(self.files, manifest=self.manifest, **taken(self.options, ReadOptions))


class Seen(NamedTuple):
    """What a task read. It is the same for all, unless the files changed."""

    checksum: int
    faults: dict[int, str]
    notes: list[str]


def build(
    folder: Path,
    files: Path | Iterable[Path] = (),
    *,
    shards: int,
    manifest: Path | None = None,
    centroids: Centroids | None = None,
    address: str | None = None,
    threads: int | None = None,
    plugins: Iterable[Path] = (),
    **options: Unpack[ShardOptions],
) -> dict[int, str]:
    """Makes `folder`, whole or not at all, with the ids and subjects that one index would have.

    `threads` and the memory budget are each shard's. Returns the ids of the records that
    `skip_bad` passed over, each with its cause.
    """
    check_names(options, ShardOptions)
    target = pathlib.Path(folder).absolute()
    if not unsigned(shards, "shards", 16):
        raise ArgumentError("a cluster needs at least one shard")
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise ExistsError(f"{target} exists, and is not an empty folder")
    names = list(map(_rereadable, [files] if isinstance(files, (str, os.PathLike)) else files))
    listing = None if manifest is None else _rereadable(manifest)
    with (
        Watch(options) as watch,
        Session(address),
        tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch,
    ):
        draft = Folder(pathlib.Path(scratch, "cluster"))
        draft.path.mkdir(0o700)
        libraries = [os.path.abspath(path) for path in plugins]
        job = Job(draft, int(shards), names, listing, libraries, watch.others)
        _save_centroids(job, centroids, watch)
        seen = _build_shards(job, threads_for(shards) if threads is None else threads, watch)
        job.centroids.unlink()
        draft.create(Record(job.shards))
        draft.path.rename(target)
    sync(target.parent)
    for note in seen.notes:
        warnings.warn(note, InputWarning, stacklevel=2)
    return seen.faults


def _rereadable(path: Path) -> str:
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise ArgumentError(
            f"{os.fspath(path)} is not a file or a folder that every shard can read"
        )
    return os.path.abspath(path)


def _save_centroids(job: Job, centroids: Centroids | None, watch: Watch) -> None:
    if centroids is None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InputWarning)  # the shards read these again
            sample = job.reader().read(SAMPLE) if job.files or job.manifest else ()
        settings = {**taken(job.options, TrainOptions), **watch.local_options()}
        centroids = Centroids.train(sample, context=Context(plugins=job.plugins), **settings)
    if centroids.profile == "paper":
        message = "a paper profile's scores depend on the gallery, so shards only approximate them"
        warnings.warn(message, stacklevel=3)
    centroids.save(job.centroids)


def _build_shards(job: Job, threads: int, watch: Watch) -> Seen:
    task = ray.remote(_build_shard).options(scheduling_strategy="SPREAD")
    running: list[Any] = []
    seen: list[Seen] = []
    try:
        running += [task.remote(job, number, threads) for number in range(job.shards)]
        while running:
            watch.report("building", len(seen) / job.shards)
            done, running = ray.wait(running, timeout=0.1)
            seen += map(result, done)
    finally:
        for reference in running:
            ray.cancel(reference, force=True)
        ray.wait(running, num_returns=len(running), timeout=10)  # before their folder is removed
    if any(other.checksum != seen[0].checksum for other in seen):
        raise FormatError("the files changed during the build, or differ between the nodes")
    return seen[0]


def _build_shard(job: Job, number: int, threads: int) -> Seen:
    """Reads everything, which is quick beside indexing, and keeps its own."""
    context = Context(threads, plugins=job.plugins)
    centroids = Centroids.load(job.centroids, context=context)
    settings = {**taken(job.options, TrainOptions), "replace": True}  # Ray may run a task twice
    numbering, checksum, faults = Numbering(), 0, {}
    checked = [np.empty(0, np.uint64)]  # each id is checked for repeats by one shard
    path = job.folder.shard(number)
    with (
        warnings.catch_warnings(record=True) as notes,
        Writer.create(path, centroids=centroids, context=context, **settings) as writer,
    ):
        warnings.simplefilter("always", InputWarning)
        for batch in job.reader() if job.files or job.manifest else ():
            numbering.apply(batch)
            ids = batch.ids
            checksum = zlib.crc32(ids.tobytes() + batch.subjects.tobytes(), checksum)
            faults.update({int(ids[place]): cause for place, cause in batch.faults.items()})
            checked.append(ids[owners(ids, job.shards) == number])
            writer.add(batch[homes(batch, job.shards) == number])
        if len(twice := repeated(np.concatenate(checked))):
            raise DuplicateIdError(f"id {twice[0]} is given twice")
    return Seen(checksum, faults, [str(note.message) for note in notes])
