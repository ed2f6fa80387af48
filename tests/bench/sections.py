"""The library's own tables. Searches use one thread, --rotation 45 and --top 100 unless noted."""

import math
import re
from collections.abc import Sequence

import numpy as np
from bench import Bench, Outcome, megabytes, percent, print_table
from folder import Folder, Queries, evenly
from searches import Search

Row = tuple[str, str, str]
MAIN_ROWS = (
    ("latent", "default", "fast"),
    ("latent", "default", "balanced"),
    ("latent", "default", "thorough"),
    ("rolled", "default", "balanced"),
    ("plain", "default", "balanced"),
    ("latent", "small index", "balanced"),
    ("rolled", "small index", "balanced"),
    ("latent", "mcc-cluster", "balanced"),
)
ROW_HEADS = ("Queries", "Method", "Effort")
FIGURE_HEADS = ("Mate first", "Missing from top 100", "ms", "Reads")
PENETRATIONS = (0.01, 0.1, 1)
SMALL_GALLERY = 100


def figures(bench: Bench, outcome: Outcome) -> list[str]:
    reads = outcome.milliseconds / bench.one_read
    return [outcome.first(), outcome.missing(), outcome.time(), f"{reads:.2f}"]


def chosen(bench: Bench, rows: Sequence[Row] = MAIN_ROWS) -> list[Row]:
    return [row for row in rows if re.search(bench.rows, " ".join(row))]


def queries_for(queries: Queries, effort: str) -> Queries:
    """The thorough effort is slow, and takes one query per finger."""
    return queries.one_per_finger() if effort == "thorough" else queries


def print_one_read(bench: Bench) -> None:
    print(f"One read takes {bench.one_read:.3g} ms.\n")


def print_builds(bench: Bench, methods: list[str]) -> None:
    def row(method: str) -> list[str]:
        index = bench.index(method, bench.folder)
        each = index.path.stat().st_size / bench.folder.size
        return [method, f"{index.seconds:.1f}", megabytes(index.peak_bytes), f"{each:,.0f}"]

    heads = ("Method", "Build on all cores, s", "Peak memory, MB", "Bytes per print")
    print_table(heads, map(row, methods))


def by_parity(outcome: Outcome) -> list[str]:
    halves = [outcome.ranks[outcome.queries.fingers % 2 == parity] for parity in (0, 1)]
    return [f"{percent(ranks == 1)} / {percent(ranks > 100)}" for ranks in halves]


def stranger_ratio(folder: Folder, outcome: Outcome) -> str:
    """How much more often a real rolled stranger is listed than a print that is nobody's mate."""
    listed = np.zeros(folder.size)
    for found, mate in zip(outcome.lists, outcome.queries.mates, strict=True):
        listed[found.ids[found.ids != mate]] += 1
    real, generated = listed[np.unique(folder.whole_sets["rolled"].mates)], listed[folder.others()]
    return f"{real.mean() / generated.mean():.1f}" if generated.any() else "none"


def default(bench: Bench) -> None:
    """The main table: one thread, a warm file, --rotation 45 --top 100."""

    def row(name: str, method: str, effort: str) -> list[str]:
        outcome = bench.measure(
            method, queries_for(bench.folder.sets[name], effort), Search(effort)
        )
        checks = [*by_parity(outcome), stranger_ratio(bench.folder, outcome)]
        return [name, method, effort, *figures(bench, outcome), *checks]

    print_builds(bench, sorted({method for _, method, _ in chosen(bench)}))
    print_one_read(bench)
    halves = [f"{half} fingers: first / missing" for half in ("Even", "Odd")]
    heads = (*ROW_HEADS, *FIGURE_HEADS, *halves, "Real strangers per generated one")
    print_table(heads, (row(*main) for main in chosen(bench)))


def rotation(bench: Bench) -> None:
    """The main table with no rotation limit, and with latents turned by random angles."""
    sets = bench.folder.sets
    sets["turned latent"] = sets["latent"].at_random_angles()

    def row(name: str, method: str, effort: str) -> list[str]:
        outcome = bench.measure(
            method, queries_for(sets[name], effort), Search(effort, rotation=180)
        )
        return [name, method, effort, *figures(bench, outcome)]

    print_one_read(bench)
    rows = [*MAIN_ROWS[:3], ("turned latent", "default", "balanced"), *MAIN_ROWS[3:]]
    print_table((*ROW_HEADS, *FIGURE_HEADS), (row(*main) for main in chosen(bench, rows)))


def no_mates(bench: Bench) -> None:
    """The main table's times with every mate removed from the gallery."""
    folder = bench.folder.subset(bench.work / "no-mates", bench.folder.others(), bench.folder.sets)

    def row(name: str, method: str, effort: str) -> list[str]:
        outcome = bench.measure(
            method, queries_for(folder.sets[name], effort), Search(effort), folder
        )
        return [name, method, effort, *figures(bench, outcome)[2:]]

    print_one_read(bench)
    print_table((*ROW_HEADS, *FIGURE_HEADS[2:]), (row(*main) for main in chosen(bench)))


def on_one_thread_and_two(bench: Bench, name: str, method: str, effort: str) -> list[Outcome]:
    queries = bench.folder.sets[name]
    return [bench.measure(method, queries, Search(effort, threads=count)) for count in (1, 2)]


THREAD_HEADS = ("One thread, ms", "Two threads, ms", "Speed-up")


def thread_figures(one: Outcome, two: Outcome) -> list[str]:
    return [one.time(), two.time(), f"{one.milliseconds / two.milliseconds:.2f}"]


def threads(bench: Bench) -> None:
    """One query at a time, on one thread and on two."""
    rows = (
        [*main, *thread_figures(*on_one_thread_and_two(bench, *main))] for main in chosen(bench)
    )
    print_table((*ROW_HEADS, *THREAD_HEADS), rows)


def exhaustive(bench: Bench) -> None:
    """Balanced and thorough against exhaustive, on one latent per finger."""
    queries = bench.folder.limited(bench.folder.whole_sets["latent"].one_per_finger())
    rows = (
        [effort, *figures(bench, bench.measure("default", queries, Search(effort)))]
        for effort in ("balanced", "thorough", "exhaustive")
    )
    print_one_read(bench)
    print_table(("Effort", *FIGURE_HEADS), rows)


def small(bench: Bench) -> None:
    """A gallery of 100 real plain fingers, searched with their later impressions."""
    plain = bench.folder.whole_sets["plain"]
    mates = plain.one_per_finger().mates
    mates = mates[evenly(len(mates), SMALL_GALLERY)]
    queries = plain.pick(np.flatnonzero(np.isin(plain.mates, mates)))
    folder = bench.folder.subset(bench.work / "small", mates, {"plain": queries})

    def row(method: str, effort: str) -> list[str]:
        outcome = bench.measure(method, folder.sets["plain"], Search(effort), folder)
        return [method, effort, outcome.first(), percent(outcome.ranks <= 20), outcome.time()]

    rows = [("default", "balanced"), ("default", "exhaustive")]
    rows += [("mcc-cluster, paper", "balanced"), ("triplet-hash, paper", "balanced")]
    print(f"{len(folder.sets['plain'])} queries.\n")
    print_table(("Method", "Effort", "Mate first", "In top 20", "ms"), (row(*r) for r in rows))


def papers(bench: Bench) -> None:
    """The papers' methods and the default. Errors past the top 100 come from a longer search."""
    cuts = [math.ceil(bench.folder.size * share / 100) for share in PENETRATIONS]
    methods = ["mcc-cluster, paper", "triplet-hash, paper", "mcc-lsh", "default"]
    methods = [method for method in methods if re.search(bench.rows, method)]

    def row(method: str, name: str) -> list[str]:
        one, two = on_one_thread_and_two(bench, name, method, "balanced")
        longer = bench.measure(method, one.queries, Search(top=max(cuts), threads=2))
        errors = [(one if cut <= Search().top else longer).missing(cut) for cut in cuts]
        return [method, name, one.first(), *errors, *thread_figures(one, two)]

    print_builds(bench, methods)
    error_heads = [f"Error at {share}%" for share in PENETRATIONS]
    heads = ("Method", "Queries", "Mate first", *error_heads, *THREAD_HEADS)
    print_table(heads, (row(method, name) for method in methods for name in bench.folder.sets))
