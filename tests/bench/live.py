"""A gallery in use: single commits, opening, reading and filters."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import fpindex
import numpy as np
import shards
from bench import Bench, megabytes, print_table, run_program, timed_program
from folder import read_records
from numpy.typing import NDArray
from searches import Search

ADDS, REMOVALS, GROWN_PRINTS, OPENINGS, READINGS = 10_000, 500, 20_000, 200, 3


def calls_program(bench: Bench) -> Path:
    run_program("ninja", "-C", bench.build / "release", "tests/bench/calls")
    return bench.build / "release/tests/bench/calls"


def times_in(output: bytes) -> NDArray[np.float64]:
    return np.array(output.split(), dtype=np.float64).reshape(-1, 2)


def time_calls(bench: Bench, verb: str, path: Path, operand: Path | int) -> NDArray[np.float64]:
    """A row for each call: its milliseconds, and those spent in syncs."""
    return times_in(run_program(calls_program(bench), verb, path, str(operand)))


def call_row(name: str, times: NDArray[np.float64]) -> list[str]:
    whole, syncs = times.T
    figures = [*np.percentile(whole - syncs, (50, 99, 100)), np.median(syncs), whole.max()]
    return [name, f"{len(times):,}", *(f"{figure:,.2f}" for figure in figures)]


def write_slice(bench: Bench, name: str, first: int, end: int) -> Path:
    path = bench.work / name
    with path.open("wb") as file:
        file.writelines(islice(read_records(bench.folder.gallery), first, end))
    return path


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
    fpindex.build(used, write_slice(bench, "slice.iso", 0, built), replace=True).close()
    adds = time_calls(bench, "add", used, write_slice(bench, "slice.iso", built, size))
    rows = [call_row(f"Add one print to {built:,} or more", adds)]
    rows.append(call_row("Open a fresh build", time_calls(bench, "open", fresh, OPENINGS)))
    rows.append(call_row("Open after the adds", time_calls(bench, "open", used, OPENINGS)))
    print_search_times(bench, fresh, used)
    rows.append(
        call_row("Remove one print", time_calls(bench, "remove", used, min(REMOVALS, size)))
    )
    heads = ("Median without syncs, ms", "99th percentile", "Worst", "Median of syncs")
    print_table(("Call", "Calls", *heads, "Worst with syncs"), rows)
    bench.delete(used)


def print_growth(bench: Bench) -> None:
    count, path = min(GROWN_PRINTS, bench.folder.size), bench.work / "grown.fpi"
    prints = write_slice(bench, "slice.iso", 0, count)
    fresh = fpindex.build(path, prints, replace=True).info.bytes
    with fpindex.build(path, replace=True) as index:
        time_calls(bench, "grow", path, prints)
        grown = index.info
    row = [f"{count:,}", megabytes(fresh), megabytes(grown.bytes), f"{grown.bytes / fresh:.2f}"]
    heads = ("Prints", "Fresh build, MB", "Grown by single adds, MB", "Ratio", "Segments")
    print_table(heads, [[*row, str(grown.segments)]])
    bench.delete(path, prints)


def live(bench: Bench) -> None:
    """Single adds and removals (open, change, commit) on one thread, and what they leave."""
    print_commits(bench)
    print_growth(bench)


def reading(bench: Bench) -> None:
    """The gallery's ISO records through fpi_reader, on one core from a warm file."""
    run = timed_program(calls_program(bench), "read", bench.folder.gallery, str(READINGS))
    seconds = float(np.median(times_in(run.output)[:, 0])) / 1000
    size = bench.folder.size
    row = [f"{size:,}", f"{seconds:.3f}", f"{size / seconds:,.0f}", megabytes(run.peak_bytes)]
    print_table(("Records", "Seconds", "Records per second", "Peak memory, MB"), [row])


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
