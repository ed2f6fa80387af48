"""What the sections share: building indexes, measuring a query set and printing tables."""

import contextlib
import json
import re
import statistics
import subprocess
import tempfile
import time
import timeit
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from folder import Folder, Queries
from numpy.typing import NDArray
from searches import Candidates, Search, Searcher

MEMORY_BUDGET = 3 * 2**30  # the library's default
PLUGIN = "release/examples/plugin/mcc-lsh.so"
METHODS = {
    "default": [],
    "small index": ["--set", "triangles=360"],
    "mcc-cluster": ["--backend", "mcc-cluster"],
    "mcc-cluster, paper": ["--backend", "mcc-cluster", "--profile", "paper"],
    "triplet-hash, paper": ["--backend", "triplet-hash", "--profile", "paper"],
    "mcc-lsh": ["--backend", "mcc-lsh"],
}


def failure(command: Iterable[str | Path], said: bytes) -> RuntimeError:
    return RuntimeError(f"{' '.join(map(str, command))} failed:\n{said.decode(errors='replace')}")


def run_program(*command: str | Path) -> bytes:
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode:
        raise failure(command, done.stderr or done.stdout)
    return done.stdout


def kernel_figure(file: Path, name: str) -> int:
    """Bytes, from a line of a file in /proc. A process that has ended has none."""
    found = re.search(rf"^{name}:\s*(\d+) kB", file.read_text(), re.MULTILINE)
    return 1024 * int(found[1]) if found else 0


class Run(NamedTuple):
    output: bytes
    seconds: float
    peak_bytes: int
    peak_own_bytes: int  # without mapped files, which the kernel can take back at any time


def timed_program(*command: str | Path) -> Run:
    """Memory is sampled: the peak that the kernel reports at the end counts the parent's too."""
    start, peaks = time.perf_counter(), {"VmHWM": 0, "RssAnon": 0}
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(command, stdout=log, stderr=log)
        while child.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                status = Path(f"/proc/{child.pid}/status")
                peaks = {name: max(peaks[name], kernel_figure(status, name)) for name in peaks}
            time.sleep(0.01)
        log.seek(0)
        run = Run(log.read(), time.perf_counter() - start, *peaks.values())
    if child.returncode:
        raise failure(command, run.output)
    return run


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f}" if count >= 1e7 else f"{count / 1e6:.1f}"


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as soon as it is measured."""
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print(flush=True)


def percent(flags: NDArray[np.bool_]) -> str:
    return f"{flags.mean():.1%}" if len(flags) else "none"


def mate_rank(found: Candidates, mate: int) -> float:
    """Counts from 1, with ties against the mate."""
    own = found.scores[found.ids == mate]
    return float((found.scores >= own[0]).sum()) if len(own) else np.inf


@dataclass(frozen=True)
class Outcome:
    queries: Queries
    lists: list[Candidates]
    milliseconds: float

    @cached_property
    def ranks(self) -> NDArray[np.float64]:
        return np.array(list(map(mate_rank, self.lists, self.queries.mates)))

    def first(self) -> str:
        return percent(self.ranks == 1)

    def missing(self, top: int = 100) -> str:
        return percent(self.ranks > top)

    def time(self) -> str:
        return f"{self.milliseconds:.2f}" if self.milliseconds < 10 else f"{self.milliseconds:.1f}"


class Index(NamedTuple):
    path: Path
    seconds: float
    peak_bytes: int
    peak_own_bytes: int


@dataclass
class Bench:
    searcher: Searcher
    folder: Folder
    build: Path
    work: Path
    reuse: bool
    peer_prints: int | None
    rows: str
    sizes: list[int]
    patience: float
    built: set[Path] = field(default_factory=set)

    @cached_property
    def one_read(self) -> float:
        """The median milliseconds that one core takes to stream the gallery from memory."""
        words = np.fromfile(self.folder.gallery, dtype=np.uint64)
        return 1000 * statistics.median(timeit.repeat(words.max, number=1, repeat=21))

    def has(self, path: Path) -> bool:
        return path in self.built or (self.reuse and path.exists())

    def delete(self, *paths: Path) -> None:
        self.searcher.close()
        for path in paths:
            self.built.discard(path)
            path.unlink(missing_ok=True)

    def written_by(self, verb: str, path: Path, *arguments: str | Path) -> Index:
        """Runs the installed command, on all cores, unless the index is at hand."""
        figures = path.with_suffix(".json")
        if not self.has(path):
            self.delete(path)
            run = timed_program(self.build / "install/bin/fpindex", verb, path, *arguments)
            figures.write_text(json.dumps(run[1:]))
            self.built.add(path)
        return Index(path, *json.loads(figures.read_text()))

    def index(self, method: str, folder: Folder) -> Index:
        home = self.work if folder is self.folder else folder.path
        path = home / f"{method.replace(', ', '-')}.fpi"
        plugin = ["--plugin", str(self.build / PLUGIN)] if method == "mcc-lsh" else []
        return self.written_by("build", path, folder.gallery, *plugin, *METHODS[method])

    def search(self, shards: list[Path], queries: Queries, how: Search, **filters: Any) -> Outcome:
        return Outcome(queries, *self.searcher.search(shards, queries.records, how, **filters))

    def measure(
        self, method: str, queries: Queries, search: Search, folder: Folder | None = None
    ) -> Outcome:
        return self.search([self.index(method, folder or self.folder).path], queries, search)
