"""Which features are timed on which galleries, and through which interfaces."""

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple
from unittest.mock import patch

import fpindex
from interfaces import LANGUAGES

from . import jobs
from .formats import FORMATS
from .galleries import Galleries
from .prints import Probe, together

COMMAND = "command"
C_ALONE = ("C",)
KINDS = ("latent", "plain", "rolled")
SMALL, MEDIUM, LARGE = 1000, 10_000, 100_000
ONE_QUERY = "one-query search"

Sets = dict[str, list[Probe]]


class Feature(NamedTuple):
    gallery: str
    name: str
    job: Callable[[], jobs.Job]
    interfaces: tuple[str, ...] = C_ALONE
    weight: int = 1  # how many rows' time it gets through C
    simd: str = ""


@cache
def lower_simd_levels() -> list[str]:
    best, levels = fpindex.Context(1).simd, list[str]()
    for level in ("avx2", "portable"):
        with patch.dict(os.environ, FPINDEX_SIMD=level):
            if level != best and fpindex.Context(1).simd == level:
                levels.append(level)
    return levels


class Plan:
    def __init__(self, at: Galleries, sets: Sets) -> None:
        self.at, self.sets = at, sets
        self.libraries = tuple(LANGUAGES) if at.size <= MEDIUM else ("C", "Python")
        self.all = (*self.libraries, COMMAND) if at.size <= MEDIUM else self.libraries

    def search(
        self, kind: str, gallery: str = "rolled", method: str = "default", **options: object
    ) -> Callable[[], jobs.Job]:
        return partial(jobs.search, self.at, lambda: self.sets[kind], options, gallery, method)

    def reading(self) -> Iterator[Feature]:
        yield Feature("rolled", "read iso-2005", partial(jobs.read, self.at, "iso-2005"), self.all)
        for name in FORMATS if self.at.size <= MEDIUM else ():
            interfaces = self.all if self.at.size < SMALL else C_ALONE
            yield Feature("rolled", f"read {name}", partial(jobs.read, self.at, name), interfaces)

    def efforts(self) -> Iterator[Feature]:
        for kind in KINDS:
            others = self.all if kind == "latent" else C_ALONE
            yield Feature("rolled", f"search {kind} balanced", self.search(kind), self.all, 4)
            for effort in ("fast", "thorough", "exhaustive"):
                is_slow = effort == "exhaustive" and self.at.size > MEDIUM
                if not is_slow or kind == "latent":
                    job = self.search(kind, effort=effort)
                    name = f"search {kind} {effort}"
                    yield Feature("rolled", name, job, C_ALONE if is_slow else others)

    def other_searches(self) -> Iterator[Feature]:
        at, sets = self.at, self.sets
        for kind in KINDS:
            if at.size <= MEDIUM:
                job = partial(jobs.search, at, partial(sets.__getitem__, kind), {}, threads=0)
                yield Feature("rolled", f"{ONE_QUERY} {kind}", job, (COMMAND,), 6)
            yield Feature("rolled", f"search {kind} within 45", self.search(kind, rotation=45))
            for level in lower_simd_levels():
                name = f"search {kind} balanced at {level}"
                yield Feature("rolled", name, self.search(kind), simd=level)
        for kind in (kind for kind in sets if kind not in KINDS):
            yield Feature("rolled", f"search {kind} balanced", self.search(kind))
        yield Feature("rolled", "filter latent tenth", self.search("latent", tags_all=1), self.all)
        for kind, count, interfaces in (("latent", 2, self.all), ("rolled", 10, C_ALONE)):
            hands = partial(together, *(sets[kind][finger::count] for finger in range(count)))
            if hands():
                job = partial(jobs.search, at, hands, {})
                yield Feature("rolled", f"subject of {count} {kind}", job, interfaces)

    def upkeep(self) -> Iterator[Feature]:
        at = self.at
        yield Feature("rolled", "verify", partial(jobs.verify, at), self.all)
        if at.size <= MEDIUM:
            job = partial(jobs.dedupe_one, at, "rolled")
            yield Feature("rolled", "dedupe one", job, self.libraries)
        if at.size <= (MEDIUM if at.bench.patience > 1 else SMALL):  # minutes for 10,000
            yield Feature("rolled", "dedupe all", partial(jobs.dedupe_all, at), (COMMAND,))
        yield Feature("rolled", "add", partial(jobs.add, at, self.sets["rolled"]), self.all, 2)
        yield Feature("rolled", "remove", partial(jobs.remove, at), self.all)
        yield Feature("rolled", "compact", partial(jobs.compact, at), self.all)
        yield Feature("rolled", "merge", partial(jobs.merge, at), self.all)

    def comparing(self) -> Iterator[Feature]:
        for kind in KINDS:
            pairs = together(self.sets[kind], self.sets["rolled"][::-1])
            yield Feature(
                "rolled", f"compare {kind}", partial(jobs.compare, self.at, pairs), self.all
            )

    def other_galleries(self) -> Iterator[Feature]:
        at = self.at
        for gallery in ("plain", "latent", "copies"):
            yield Feature(gallery, "build", partial(jobs.build, at, gallery, "default"))
            for kind in KINDS:
                is_reverse = gallery == "latent" and kind != "latent"
                name = f"{'reverse ' * is_reverse}search {kind} balanced"
                interfaces = self.all if is_reverse and kind == "rolled" else C_ALONE
                yield Feature(gallery, name, self.search(kind, gallery), interfaces)
        for name, probes in (("itself", at.original_probe), ("its latents", at.copied_latents)):
            job = partial(jobs.search, at, probes, {}, "copies")
            yield Feature("copies", f"search {name} balanced", job)
        if at.size <= MEDIUM:
            yield Feature("copies", "dedupe one", partial(jobs.dedupe_one, at, "copies"))

    def other_methods(self) -> Iterator[Feature]:
        papers = ("mcc-cluster, paper", "triplet-hash, paper") if self.at.size <= LARGE else ()
        for method in ("mcc-cluster", *papers):
            name = method.replace(", ", " ")
            yield Feature("rolled", f"{name} train", partial(jobs.train, self.at, method))
            yield Feature("rolled", f"{name} build", partial(jobs.build, self.at, "rolled", method))
            for kind in KINDS:
                yield Feature("rolled", f"{name} search {kind}", self.search(kind, method=method))

    def features(self) -> Iterator[Feature]:
        """Rows on one index come together, so that it stays in memory."""
        at = self.at
        yield from self.reading()
        if at.size < SMALL:
            yield from self.comparing()
        yield Feature("rolled", "train", partial(jobs.train, at, "default"), self.all)
        yield Feature("rolled", "build", partial(jobs.build, at, "rolled", "default"), self.all)
        yield Feature("rolled", "open", partial(jobs.opening, at), self.all)
        yield from self.efforts()
        yield from self.other_searches()
        yield from self.upkeep()
        if SMALL <= at.size <= LARGE:
            yield from self.other_galleries()
        yield from self.other_methods()
