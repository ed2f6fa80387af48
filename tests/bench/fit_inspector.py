"""The library's own verifier, opened up by fit_inspector.c."""

import ctypes
from ctypes import c_size_t
from pathlib import Path
from typing import NamedTuple

import fpindex
import numpy as np
from fit_prints import Floats, Print

MOST_MARKS, TRUST_INPUTS, EVIDENCE_INPUTS = 256, 11, 20
ROTATION = 60
INSPECTION = np.dtype(
    [
        ("score", "f4"),
        ("grown", "f4"),
        ("marks", "f4", (2, 4 + TRUST_INPUTS, MOST_MARKS)),
        ("evidence", "f4", (2, EVIDENCE_INPUTS + 1, MOST_MARKS)),
        ("counts", "i4", 2),
    ]
)


class Side(NamedTuple):
    """One print of a comparison, with a row for each minutia."""

    points: Floats  # x, y, angle
    partners: Floats  # -1 for none
    trust_inputs: Floats
    evidence_inputs: Floats
    counted: Floats


class Comparison(NamedTuple):
    score: float
    grown: float
    sides: tuple[Side, ...]


def loaded(prints: list[Print]) -> fpindex.Prints:
    arrays = [one.minutiae for one in prints]
    made = fpindex.Prints.from_arrays(arrays, convention="iso", resolution=500)
    kinds = fpindex.Impression.UNKNOWN, fpindex.Impression.LATENT
    made.impressions = [kinds[one.latent] for one in prints]
    return made


class Inspector:
    def __init__(self, module: Path, queries: list[Print], gallery: list[Print]) -> None:
        self.inspect = ctypes.CDLL(str(module)).inspect  # it takes the package's handles
        self.queries, self.gallery = loaded(queries), loaded(gallery)

    def compare(self, query: int, other: int) -> Comparison | None:
        found = np.empty(1, INSPECTION)
        pair = self.queries._held(), c_size_t(query), self.gallery._held(), c_size_t(other)
        if not self.inspect(*pair, ROTATION, found.ctypes):
            return None
        score, grown, marks, evidence, counts = found[0]
        sides = tuple(
            Side(own[:3, :n].T, own[3, :n], own[4:, :n].T, weighed[:-1, :n].T, weighed[-1, :n])
            for own, weighed, n in zip(marks, evidence, counts, strict=True)
        )
        return Comparison(float(score), float(grown), sides)

    def best_candidates(self, top: int) -> list[list[int]]:
        index = fpindex.Index.from_prints(self.gallery)
        lists = index.search_batch(self.queries, rotation=ROTATION, top=top)
        return [found.ids.tolist() for found in lists]
