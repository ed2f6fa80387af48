"""The gallery cut into shards, and merged again."""

from collections.abc import Iterator
from pathlib import Path

import fpindex
import numpy as np
from bench import MEMORY_BUDGET, Bench, Index, Outcome, megabytes, print_table
from folder import Folder, Numbers
from searches import Search

SHARDS, BATCH = 3, 4096


def tenths(folder: Folder) -> Numbers:
    """For each print, the number from 0 to 9 that gives its finger and its tag. Mates have 0."""
    numbers = np.arange(folder.size) % 10
    numbers[folder.mates()] = 0
    return numbers


def build_shards(bench: Bench, paths: list[Path]) -> None:
    """Each is a run of the gallery, with the ids and the centroids of the single index."""
    folder, groups = bench.folder, tenths(bench.folder)
    centroids = fpindex.Index(bench.index("default", folder).path).centroids
    with fpindex.Reader(folder.gallery) as reader:
        for path, ids in zip(paths, np.array_split(np.arange(folder.size), SHARDS), strict=True):
            with fpindex.Writer.create(path, centroids=centroids, replace=True) as writer:
                for batch in np.array_split(ids, len(ids) // BATCH + 1):
                    prints = reader.read(len(batch))
                    prints.fingers, prints.tags = groups[batch] + 1, 1 << groups[batch]
                    writer.add(prints, batch)


def shard_paths(bench: Bench) -> list[Path]:
    paths = [bench.work / f"shard-{number}.fpi" for number in range(SHARDS)]
    if not bench.has(paths[-1]):
        build_shards(bench, paths)
        bench.built.add(paths[-1])
    return paths


def merged(bench: Bench) -> Index:
    return bench.written_by("merge", bench.work / "merged.fpi", *shard_paths(bench))


def pair_figures(single: Outcome, other: Outcome) -> list[str]:
    """Of the pairs that both list, how many there are and how many have another score."""
    shared = unequal = 0
    for one, two in zip(single.lists, other.lists, strict=True):
        _, here, there = np.intersect1d(one.ids, two.ids, return_indices=True)
        shared += len(here)
        unequal += int((one.scores[here] != two.scores[there]).sum())
    listed = sum(len(found.ids) for found in single.lists)
    return [f"{shared:,} of {listed:,}", f"{unequal:,}"]


def shards(bench: Bench) -> None:
    """Three shards, joined and merged, against the single index."""
    merge = merged(bench)
    row = [f"{merge.seconds:.1f}", *map(megabytes, (merge.peak_own_bytes, MEMORY_BUDGET))]
    print_table(("Merge on all cores, s", "Peak without mapped files, MB", "Budget, MB"), [row])
    galleries = {
        "single": [bench.index("default", bench.folder).path],
        "joined": shard_paths(bench),
        "merged": [merge.path],
    }

    def rows() -> Iterator[list[str]]:
        single: dict[str, Outcome] = {}
        for gallery, paths in galleries.items():
            for name, queries in bench.folder.sets.items():
                outcome = bench.search(paths, queries, Search())
                pairs = pair_figures(single.setdefault(name, outcome), outcome)
                yield [gallery, name, outcome.first(), outcome.time(), *pairs]

    heads = ("Mate first", "ms", "Pairs that the single index lists too", "With another score")
    print_table(("Index", "Queries", *heads), rows())
