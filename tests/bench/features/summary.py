"""The tables that are drawn from all rows."""

from collections.abc import Sequence
from itertools import pairwise

from bench import print_table

from .measure import Result, figure
from .rows import ONE_QUERY, lower_simd_levels

NAME_HEADS = ("Prints", "Gallery", "Feature", "Interface")
TIME_HEADS = ("Calls", "Median, ms", "99th percentile")
LISTED = 20

Results = dict[tuple[int, str, str, str], Result]  # by size, gallery, feature and interface


def print_part(title: str, heads: Sequence[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"### {title}\n")
        print_table((*NAME_HEADS, *heads), rows)


def print_starts(results: Results, index_bytes: dict[int, int]) -> None:
    rows = [
        [*result.names(), *result.time_cells(), f"{index_bytes[size]:,}"]
        for (size, _, name, interface), result in results.items()
        if name.startswith(ONE_QUERY) or (name, interface) == ("open", "C")
    ]
    title = "Opening, and one query from start to exit with every default"
    print_part(title, (*TIME_HEADS, "Bytes of the index"), rows)


def print_simd(results: Results) -> None:
    rows = []
    for (size, gallery, name, interface), result in results.items():
        for level in lower_simd_levels():
            if lower := results.get((size, gallery, f"{name} at {level}", interface)):
                rows.append([*lower.names(), figure(lower.median), f"{lower.over(result):.2f}"])
    print_part("Lower SIMD levels", ("Median, ms", "Over the best level"), rows)


def print_growth(results: Results) -> None:
    """Between the two largest sizes. A call's job is the bytes of its floor."""
    for small, large in list(pairwise(sorted({key[0] for key in results})))[-1:]:
        growths = []
        for (size, gallery, name, interface), result in results.items():
            if size == large and (before := results.get((small, gallery, name, interface))):
                old, new = (r.traffic.read + r.traffic.written for r in (before, result))
                time, job = result.over(before), new / old
                growths.append((time / job, time, job, result.names()))
        rows = [
            [*names, figure(time), figure(job), f"{excess:.2f}"]
            for excess, time, job, names in sorted(growths, reverse=True)
        ]
        print_part(f"Growth from {small:,} prints", ("Of the time", "Of the job", "Ratio"), rows)


def print_slowest(results: Results) -> None:
    found = [(*r.slowest, len(r.times), r.names()) for r in results.values() if r.slowest]
    rows = [
        [*names, str(calls), f"{ratio:.1f}", query]
        for ratio, query, calls, names in sorted(found, reverse=True)
        if names[-1] == "C"
    ]
    heads = ("Calls", "Over the median", "Query")
    print_part("The slowest queries of their kinds, through C", heads, rows[:LISTED])


def print_ratios(results: Results) -> None:
    """Each feature stands once, with its largest gallery: fixed costs swamp a small one's floor."""
    largest = {key[1:3]: key[0] for key in results}
    worst: dict[tuple[str, str], Result] = {}
    for result in sorted(results.values(), key=lambda r: r.median / r.floor, reverse=True):
        if result.size == largest[key := (result.feature.gallery, result.feature.name)]:
            worst.setdefault(key, result)
    rows = [
        [*r.names(), figure(r.median), figure(r.floor), figure(r.median / r.floor)]
        for r in worst.values()
    ]
    title = "The worst ratios: each feature on its largest gallery, through its worst interface"
    print_part(title, ("Median, ms", "Floor, ms", "Ratio"), rows)


def print_summary(results: Results, index_bytes: dict[int, int]) -> None:
    print_starts(results, index_bytes)
    print_simd(results)
    print_growth(results)
    print_slowest(results)
    print_ratios(results)
