"""A gallery in use: what single adds leave, and filters."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import fpindex
import numpy as np
import shards
from bench import Bench, megabytes, print_table
from folder import read_records
from interfaces import started
from numpy.typing import NDArray
from searches import Search

ADDS, GROWN_PRINTS = 10_000, 20_000


def build_of_first(bench: Bench, path: Path, count: int) -> fpindex.Info:
    source = bench.work / "first.iso"
    with source.open("wb") as file:
        file.writelines(islice(read_records(bench.folder.gallery), count))
    with fpindex.build(path, source, replace=True) as index:
        source.unlink()
        return index.info


def add_singly(bench: Bench, path: Path, first: int, end: int, syncs: str) -> NDArray[np.float64]:
    """A row for each add: its milliseconds, and those spent in syncs."""
    source, times = bench.work / "added.iso", []
    with started(bench.build, "C") as worker:
        worker.ask("syncs", syncs)
        for record in islice(read_records(bench.folder.gallery), first, end):
            source.write_bytes(record)
            worker.ask("load", source)
            whole = worker.ask("add", path).milliseconds
            times.append((whole, worker.ask("syncs", syncs).value / 1e6))
    return np.array(times)


def print_search_times(bench: Bench, fresh: Path, used: Path) -> None:
    sets = bench.folder.sets
    before, after = (
        {name: bench.search([path], queries, Search()) for name, queries in sets.items()}
        for path in (fresh, used)
    )

    def row(name: str) -> list[str]:
        old, new = before[name], after[name]
        ratio = new.milliseconds / old.milliseconds
        return [name, old.first(), new.first(), old.time(), new.time(), f"{ratio:.2f}"]

    heads = ("Mate first, fresh", "After the adds", "ms, fresh", "After the adds", "Ratio")
    print_table(("Queries", *heads), map(row, sets))


def print_commits(bench: Bench) -> None:
    """The last prints are added singly, so the index ends with the prints of a fresh build."""
    size, fresh = bench.folder.size, bench.index("default", bench.folder).path
    built, used = size - min(ADDS, size // 2), bench.work / "used.fpi"
    build_of_first(bench, used, built)
    whole, syncs = add_singly(bench, used, built, size, "on").T
    figures = [*np.percentile(whole - syncs, (50, 99, 100)), np.median(syncs), whole.max()]
    heads = ("Median without syncs, ms", "99th percentile", "Worst", "Median of syncs")
    row = [f"{len(whole):,}", *(f"{figure:,.2f}" for figure in figures)]
    print_table(("Adds", *heads, "Worst with syncs"), [row])
    print_search_times(bench, fresh, used)
    bench.delete(used)


def print_growth(bench: Bench) -> None:
    count, path = min(GROWN_PRINTS, bench.folder.size), bench.work / "grown.fpi"
    fresh = build_of_first(bench, path, count).bytes
    with fpindex.build(path, replace=True) as index:
        add_singly(bench, path, 0, count, "off")
        grown = index.info
    row = [f"{count:,}", megabytes(fresh), megabytes(grown.bytes), f"{grown.bytes / fresh:.2f}"]
    heads = ("Prints", "Fresh build, MB", "Grown by single adds, MB", "Ratio", "Segments")
    print_table(heads, [[*row, str(grown.segments)]])
    bench.delete(path)


def live(bench: Bench) -> None:
    """A long run of single adds (open, add, commit) on one thread, and what they leave."""
    print_commits(bench)
    print_growth(bench)


def filters(bench: Bench) -> None:
    """Filters that keep a tenth of the gallery and every mate. The predicate is in NumPy."""
    path = shards.merged(bench).path
    kinds: dict[str, dict[str, Any]] = {
        "none": {},
        "finger": {"fingers": [1]},
        "tags": {"tags_all": 1},
        "id list": {"ids": np.flatnonzero(shards.tenths(bench.folder) == 0)},
        "predicate": {"predicate": lambda ids, subjects, tags: tags == 1},
    }

    def rows() -> Iterator[list[str]]:
        for name, queries in bench.folder.sets.items():
            outcomes = {k: bench.search([path], queries, Search(), **kinds[k]) for k in kinds}
            for kind, outcome in outcomes.items():
                kept = bench.searcher.warm_index(path).count(**kinds[kind])
                share = outcome.milliseconds / outcomes["none"].milliseconds
                yield [name, kind, f"{kept:,}", outcome.first(), outcome.time(), f"{share:.2f}"]

    print_table(("Queries", "Filter", "Prints kept", "Mate first", "ms", "Against none"), rows())
