"""The library's own verifier, opened up by fit_inspector.c."""

import ctypes
import os
from ctypes import c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit_prints import Floats, Print
from library import Library, Search

MOST_MARKS, TRUST_INPUTS, EVIDENCE_INPUTS = 256, 11, 20
ROTATION = 60
LATENT, ATTRIBUTE_IMPRESSION = 4, 1
MINUTIA = np.dtype([("place", "f4", 3), ("quality", "u1"), ("unused", "u1", 3)])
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


class Inspector(Library):
    def load(self, prints: list[Print]) -> c_void_p:
        handle = self.create("prints_create", self.contexts[1])
        for number, one in enumerate(prints):
            minutiae = np.zeros(len(one.minutiae), MINUTIA)
            minutiae["place"], minutiae["quality"] = one.minutiae[:, :3], one.minutiae[:, 3]
            self.call("prints_append", handle, minutiae.ctypes, c_size_t(len(minutiae)))
            if one.latent:
                key, value = ATTRIBUTE_IMPRESSION, c_uint64(LATENT)
                self.call("prints_set", handle, c_size_t(number), key, value)
        return handle

    def compare(
        self, queries: c_void_p, query: int, prints: c_void_p, other: int
    ) -> Comparison | None:
        found = np.empty(1, INSPECTION)
        if not self.calls.inspect(
            queries, c_size_t(query), prints, c_size_t(other), ROTATION, found.ctypes
        ):
            return None
        score, grown, marks, evidence, counts = found[0]
        sides = tuple(
            Side(own[:3, :n].T, own[3, :n], own[4:, :n].T, weighed[:-1, :n].T, weighed[-1, :n])
            for own, weighed, n in zip(marks, evidence, counts, strict=True)
        )
        return Comparison(float(score), float(grown), sides)

    def best_candidates(
        self,
        queries: c_void_p,
        query_count: int,
        prints: c_void_p,
        count: int,
        top: int,
        path: Path,
    ) -> list[list[int]]:
        context = self.contexts[1]
        writer = self.create("writer_create", context, os.fsencode(path), None, None)
        self.call("writer_add", writer, prints, (ctypes.c_uint64 * count)(*range(count)))
        self.call("writer_commit", writer)
        self.calls.fpi_writer_release(writer)
        index = self.warm_index(path, 1)
        query = self.new_query(context, Search("fast", ROTATION, top))
        return [
            self.take_candidates(self.search_one(index, query, queries, number)).ids.tolist()
            for number in range(query_count)
        ]
