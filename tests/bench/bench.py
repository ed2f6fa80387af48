"""What the sections share: building indexes, measuring a query set and printing tables."""

import statistics
import subprocess
import timeit
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from folder import Folder, Queries
from library import Candidates, Library, Search
from numpy.typing import NDArray

METHODS = {
    "default": [],
    "mcc-cluster": ["--backend", "mcc-cluster"],
    "mcc-cluster, paper": ["--backend", "mcc-cluster", "--profile", "paper"],
    "triplet-hash, paper": ["--backend", "triplet-hash", "--profile", "paper"],
}


def run_program(*command: str | Path) -> bytes:
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace")
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{said}")
    return done.stdout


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
    peak_bytes: float


@dataclass
class Bench:
    library: Library
    folder: Folder
    build: Path
    work: Path
    reuse: bool
    peer_prints: int | None
    rows: str
    built: set[Path] = field(default_factory=set)

    @cached_property
    def one_read(self) -> float:
        """The median milliseconds that one core takes to stream the gallery from memory."""
        words = np.fromfile(self.folder.gallery, dtype=np.uint64)
        return 1000 * statistics.median(timeit.repeat(words.max, number=1, repeat=21))

    def index(self, method: str, folder: Folder) -> Index:
        """Builds with the installed command, on all cores, unless the index is at hand."""
        home = self.work if folder is self.folder else folder.path
        path = home / f"{method.replace(', ', '-')}.fpi"
        figures = path.with_suffix(".time")
        if path not in self.built and not (self.reuse and path.exists()):
            path.unlink(missing_ok=True)
            timed = ("/usr/bin/time", "--format", "%e %M", "--output", figures)
            command = self.build / "install/bin/fpindex"
            run_program(*timed, command, "build", path, folder.gallery, *METHODS[method])
        self.built.add(path)
        seconds, kibibytes = map(float, figures.read_text().split())
        return Index(path, seconds, kibibytes * 1024)

    def measure(
        self, method: str, queries: Queries, search: Search, folder: Folder | None = None
    ) -> Outcome:
        index = self.index(method, folder or self.folder)
        return Outcome(queries, *self.library.search(index.path, queries.records, search))
