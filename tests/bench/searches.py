"""Timed searches of warm indexes, through the Python package."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import fpindex
import numpy as np
from numpy.typing import NDArray

EFFORTS = ("fast", "balanced", "thorough", "exhaustive")


class Search(NamedTuple):
    effort: str = "balanced"
    rotation: int = 45
    top: int = 100
    threads: int = 1

    def options(self) -> dict[str, Any]:
        return {"effort": self.effort, "rotation": self.rotation, "top": self.top}


class Candidates(NamedTuple):
    ids: NDArray[np.int64]
    scores: NDArray[np.float64]


def candidates(results: fpindex.Results | None) -> Candidates:
    if results is None:
        return Candidates(np.empty(0, np.int64), np.empty(0))
    return Candidates(results.ids.astype(np.int64), results.scores)


def search_each(
    index: fpindex.Index, probes: Iterable[fpindex.Print], **options: Any
) -> tuple[list[Candidates], float]:
    """Searches one probe at a time. Returns the lists, and the mean milliseconds."""
    query, lists, seconds = None, [], 0.0
    for probe in probes:
        if probe.defect:
            lists.append(candidates(None))
            continue
        query = query or fpindex.Query(probe, **options)
        start = time.perf_counter()
        query.set_probe(probe)
        results = query.search(index)
        seconds += time.perf_counter() - start
        lists.append(candidates(results))
    return lists, 1000 * seconds / len(lists)


class Searcher:
    """Keeps one gallery open at a time, so that it fits in memory."""

    def __init__(self, plugins: list[Path]) -> None:
        self.contexts = {count: fpindex.Context(count, plugins=plugins) for count in (1, 2)}
        self.indexes: dict[tuple[tuple[Path, ...], int], fpindex.Index] = {}

    def close(self) -> None:
        self.indexes.clear()

    def warm_index(self, *shards: Path, threads: int = 1) -> fpindex.Index:
        if any(paths != shards for paths, _ in self.indexes):
            self.close()
        if (shards, threads) not in self.indexes:
            parts = [fpindex.Index(path, context=self.contexts[threads]) for path in shards]
            index = fpindex.Index.join(parts) if len(parts) > 1 else parts[0]
            index.warm()
            self.indexes[shards, threads] = index
        return self.indexes[shards, threads]

    def search(
        self, shards: Iterable[Path], records: list[bytes], how: Search, **filters: Any
    ) -> tuple[list[Candidates], float]:
        index = self.warm_index(*shards, threads=how.threads)
        probes = fpindex.read(b"".join(records))
        search_each(index, probes[-1:], **how.options(), **filters)
        return search_each(index, probes, **how.options(), **filters)
