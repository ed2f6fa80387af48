"""A cluster's folder: the shards, their record, and the change that is under way."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import pathlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .._convert import Path, encoded
from ..errors import BusyError, FormatError, MissingFileError


class Record(NamedTuple):
    shards: int
    next_id: int = 0  # no lower id is given out, though no shard may have seen it
    last_move: int = 0  # the sequence number of the last change that moved a print between shards
    moving: bool = False  # that change is under way


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = pathlib.Path(path).absolute()
        self.pending = self.path / "pending.json"
        self.unclaimed = self.path / "unclaimed.json"

    def shard(self, number: int) -> pathlib.Path:
        return self.path / f"shard-{number}.fpi"

    def receipt(self, key: str) -> pathlib.Path:
        return self.path / "receipts" / hashlib.sha256(encoded(key)).hexdigest()

    def create(self, record: Record) -> None:
        (self.path / "receipts").mkdir()
        self.keep(record)

    def record(self) -> Record:
        path = self.path / "cluster.json"
        fields = load(path)
        if fields is None:
            raise MissingFileError(f"{self.path} holds no cluster: there is no {path.name}")
        try:
            return Record(**fields)
        except TypeError:
            raise FormatError(f"{path} is not the record of a cluster") from None

    def keep(self, record: Record) -> None:
        store(self.path / "cluster.json", record._asdict())

    @contextmanager
    def locked(self, wait: float) -> Iterator[None]:
        """Shuts out the changes of all other clients and threads. Death releases it."""
        with open(self.path / "lock", "ab", opener=_private) as file:
            end = time.monotonic() + wait
            while not _lock(file.fileno()):
                if time.monotonic() >= end:
                    raise BusyError(f"{self.path}: another client is changing the cluster")
                time.sleep(0.005)
            try:
                yield
            finally:
                fcntl.flock(file, fcntl.LOCK_UN)  # a forked child would keep it


def _lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def load(path: pathlib.Path) -> Any:
    """None if there is no such file."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise FormatError(f"{path}: {error}") from None


def store(path: pathlib.Path, value: object) -> None:
    """Durably, and whole or not at all. The caller holds the lock."""
    draft = path.with_suffix(".draft")
    try:
        with open(draft, "w", opener=_private) as file:
            file.write(json.dumps(value))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def sync(folder: pathlib.Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
