"""The least time that moving a call's bytes takes on this machine."""

import os
import shutil
import statistics
import timeit
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bench import Bench
from interfaces import started

STREAMED_BYTES = 2**29  # beyond any cache
WRITTEN_BYTES = 2**27
PAGE = 4096


def median_milliseconds(call: Callable[[], object], repeat: int) -> float:
    return 1000 * statistics.median(timeit.repeat(call, number=1, repeat=repeat))


@dataclass(frozen=True)
class Traffic:
    """What a call cannot avoid."""

    read: float = 0
    written: float = 0
    files: int = 0


@dataclass(frozen=True)
class Floors:
    """Milliseconds."""

    per_byte_read: float
    per_byte_written: float
    sync: float
    opening: float
    start: float

    @staticmethod
    def measure(bench: Bench) -> "Floors":
        words, path = np.ones(STREAMED_BYTES // 8, np.uint64), bench.work / "floor"
        with path.open("wb", buffering=0) as file:

            def append(size: int) -> None:
                file.write(words[: size // 8].data)
                os.fdatasync(file.fileno())

            sync = median_milliseconds(lambda: append(PAGE), 51)
            writing = median_milliseconds(lambda: append(WRITTEN_BYTES), 3) / WRITTEN_BYTES
        opening = median_milliseconds(lambda: os.close(os.open(path, os.O_RDONLY)), 201)
        path.unlink()
        with started(bench.build, "C") as worker:
            starts = [worker.ask("run", shutil.which("true")).milliseconds for _ in range(51)]
        reading = median_milliseconds(words.max, 7) / STREAMED_BYTES
        return Floors(reading, writing, sync, opening, statistics.median(starts))

    def of(self, traffic: Traffic, is_command: bool) -> float:
        moving = traffic.read * self.per_byte_read + traffic.written * self.per_byte_written
        fixed = traffic.files * self.opening + bool(traffic.written) * self.sync
        return moving + fixed + is_command * self.start

    def __str__(self) -> str:
        return f"""\
A floor is the sum of what a call cannot avoid, at these costs, which were measured just now.

- One core streams memory at {1e-6 / self.per_byte_read:.1f} GB/s. A search reads the ISO \
records of the prints that pass its filter once, `dedupe` half of them for each print, and \
`compare` two. `train`, `build` and `read` read their input, `open` one page, and `verify`, \
`compact` and `merge` the index.
- The disk takes {1e-6 / self.per_byte_written:.2f} GB/s, and {self.sync:.2f} ms for a sync. \
`build`, `compact` and `merge` write the index, `add` a record and `remove` an id.
- Opening a file takes {1000 * self.opening:.1f} µs, and the command has to start and exit, \
which takes `true` {self.start:.2f} ms.
"""
