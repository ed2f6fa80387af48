"""The section that times everything that users call."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import Bench, print_table

from .floors import Floors
from .galleries import Galleries, bytes_in
from .measure import Result, figure, measure
from .prints import query_sets
from .rows import COMMAND, ONE_QUERY, Feature, Plan
from .summary import NAME_HEADS, TIME_HEADS, Results, print_summary

METHOD = """\
Each row has a process of its own, which makes calls until its time is up. Under 100 calls, the \
worst stands for the 99th percentile. Searches use one thread, a warmed index, any rotation and \
the top 20. `train`, `build`, `verify`, `compact`, `merge`, `dedupe all` and the one-query search \
use all cores. The command is timed from start to exit; it reads with `convert`, which writes too, \
and opens with `info`. Peak memory counts mapped files, and so all of a warmed index. The heap is \
the part that no file backs, sampled every 10 ms and after each call.
"""
HEADS = (
    *NAME_HEADS,
    *TIME_HEADS,
    "Slowest query over median",
    "Peak, MB",
    "Heap, MB",
    "Floor, ms",
    "Ratio",
    "Over C",
)


def check_answers(result: Result, in_c: Result) -> None:
    if result.interface != COMMAND and any(a != b for a, b in zip(result.values, in_c.values)):
        raise RuntimeError(f"{' '.join(result.names())} disagrees with C")


def cells(result: Result, in_c: Result | None) -> list[str]:
    slowest = "{:.1f} ({})".format(*result.slowest) if result.slowest else ""
    floor = figure(result.floor), figure(result.median / result.floor)
    over_c = f"{result.over(in_c):.2f}" if in_c else ""
    return [*result.names(), *result.time_cells(), slowest, *result.memory_cells(), *floor, over_c]


def chosen(plan: Plan) -> list[tuple[Feature, str]]:
    return [
        (feature, interface)
        for feature in plan.features()
        for interface in feature.interfaces
        if re.search(
            plan.at.bench.rows, f"{plan.at.size} {feature.gallery} {feature.name} {interface}"
        )
    ]


def rows(plan: Plan, floors: Floors, results: Results) -> Iterator[list[str]]:
    for feature, interface in chosen(plan):
        key = plan.at.size, feature.gallery, feature.name
        in_c = results.get((*key, "C"))
        result = results[(*key, interface)] = measure(plan.at, feature, interface, floors)
        if in_c:
            check_answers(result, in_c)
        yield cells(result, in_c)


def features(bench: Bench) -> None:
    """Every feature through every interface, beside the least that it could take."""
    bench.searcher.close()
    floors, sets = Floors.measure(bench), query_sets(bench.folder)
    print(f"{METHOD}\n{floors}", flush=True)
    results: Results = {}
    index_bytes = {}
    for size in sorted({min(size, bench.folder.size) for size in bench.sizes}):
        with tempfile.TemporaryDirectory(dir=bench.work) as scratch:
            plan = Plan(Galleries(bench, size, Path(scratch)), sets)
            if names := [feature.name for feature, _ in chosen(plan)]:
                print(f"### {size:,} prints\n")
                print_table(HEADS, rows(plan, floors, results))
            if any(name == "open" or name.startswith(ONE_QUERY) for name in names):
                index_bytes[size] = bytes_in(plan.at.index("rolled"))
    if not results:
        raise RuntimeError(f"no row matches {bench.rows}")
    print_summary(results, index_bytes)
