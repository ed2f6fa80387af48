"""Queries and gallery prints of other kinds, cut from the folder's."""

import heapq
from typing import NamedTuple

import numpy as np
from folder import HEADER_BYTES, Folder, minutiae_of, read_records, with_minutiae

SWEEP = (8, 12, 20, 32, 33, 50, 80, 130, 200, 250)
MOST_IN_A_LATENT = 33
LEAST_SOURCES = 20


class Probe(NamedTuple):
    name: str
    records: tuple[bytes, ...]

    def __str__(self) -> str:
        return f"{self.name}, {'+'.join(str(count_of(r)) for r in self.records)} minutiae"


def count_of(record: bytes) -> int:
    return record[HEADER_BYTES - 1]


def patch(record: bytes, like: bytes, count: int, random: np.random.Generator) -> bytes:
    """So many minutiae around one of the print's, under the header of `like`."""
    minutiae = minutiae_of(record)
    points = (minutiae["x"] & 0x3FFF) + 1j * minutiae["y"]  # the top bits hold the type
    nearest = np.argsort(abs(points - points[random.integers(len(points))]))[:count]
    return with_minutiae(like, minutiae[np.sort(nearest)])


def in_order(name: str, records: dict[int, bytes]) -> list[Probe]:
    """Shuffled, since a row may end early, but with the largest and smallest among the first."""
    numbers = np.random.default_rng(1).permutation(list(records)).tolist()
    ends = [pick(numbers, key=lambda number: count_of(records[number])) for pick in (max, min)]
    order = dict.fromkeys([*numbers[:3], *ends, *numbers])
    return [Probe(f"{name} {number}", (records[number],)) for number in order]


def query_sets(folder: Folder) -> dict[str, list[Probe]]:
    """The folder's three sets, and one for each count of minutiae that its prints can supply."""
    whole = {name: queries.records for name, queries in folder.whole_sets.items()}
    sets = {name: in_order(name, dict(enumerate(records))) for name, records in whole.items()}
    largest = heapq.nlargest(LEAST_SOURCES, read_records(folder.gallery), key=count_of)
    random = np.random.default_rng(2)
    for count in SWEEP:
        sources = [record for record in whole["rolled"] if count_of(record) >= count]
        if len(sources) < LEAST_SOURCES:
            sources += [record for record in largest if count_of(record) >= count]
        like = whole["latent" if count <= MOST_IN_A_LATENT else "rolled"][0]
        if cut := {n: patch(record, like, count, random) for n, record in enumerate(sources)}:
            sets[f"{count}-minutiae"] = in_order("cut", cut)
    return {name: probes[: folder.most_queries] for name, probes in sets.items()}


def together(*sets: list[Probe]) -> list[Probe]:
    """One probe of each set at a time."""
    return [
        Probe(" and ".join(p.name for p in group), tuple(p.records[0] for p in group))
        for group in zip(*sets)
    ]
