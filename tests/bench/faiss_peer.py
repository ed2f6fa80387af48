"""Faiss's binary indexes on the codes of mcc-cluster, followed by the same vote and cascade.

Only Faiss's search, the vote and the cascade are timed. Encoding the query and weighing its
neighbours, which the backend has to do within its own time, are left out.
"""

from __future__ import annotations

import ctypes
import importlib
import math
import time
from collections.abc import Iterator
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import fpindex
import numpy as np
from bench import mate_rank, run_program
from folder import Queries
from fpindex._handle import call
from numpy.typing import NDArray
from searches import Search, search_each

faiss: Any = importlib.import_module("faiss")

SEARCH = Search()
CYLINDER = np.dtype(
    {
        "names": ["flow", "cells", "angle"],
        "formats": ["32u1", "40u1", "u1"],
        "offsets": [0, 32, 76],
        "itemsize": 88,
    }
)
DIRECTION_BITS = 64
# The share of the lists that is probed, and the neighbours kept for each 1,000 gallery prints.
IVF_SWEEP = ((0.002, 2), (0.01, 2), (0.01, 10), (0.04, 10), (0.04, 50), (0.04, 200), (0.15, 200))
HNSW_SWEEP = (1, 4, 16, 64)  # neighbours again


class Row(NamedTuple):
    method: str
    setting: str
    first: float
    missing: float
    milliseconds: float


def codes_at(address: c_void_p, count: int) -> NDArray[np.uint8]:
    """Both codes, and the direction in a form whose Hamming distance grows with the turn."""
    memory = (ctypes.c_uint8 * (count * CYLINDER.itemsize)).from_address(address.value or 0)
    cylinders = np.frombuffer(memoryview(memory), CYLINDER)
    phases = np.arange(DIRECTION_BITS) * 128 // DIRECTION_BITS
    directions = np.packbits((np.arange(256)[:, None] - phases) % 256 < 128, axis=1)
    return np.hstack([cylinders["flow"], cylinders["cells"], directions[cylinders["angle"]]])


class Replay:
    """An index whose shortlist comes from the neighbours that it is given."""

    def __init__(self, folder: Path, module: Path, path: Path) -> None:
        self.module = ctypes.CDLL(str(module))  # it takes the package's handles
        context, gallery = fpindex.Context(1), fpindex.read(folder / "gallery.iso")
        call(self.module.fpi_replay_register, context._held())
        self.size = len(gallery)
        self.index = fpindex.build(
            path, gallery, backend="mcc-cluster", profile="replay", replace=True, context=context
        )
        self.index.warm()
        centroids = self.index.centroids._held()
        self.codes = self.codes_from(self.module.fpi_replay_encode, centroids, gallery._held())
        self.latents = Queries.load(folder, "latent")
        self.prints = fpindex.read(folder / "latent.iso")

    @staticmethod
    def codes_from(function: Any, *arguments: object) -> NDArray[np.uint8]:
        address, count = c_void_p(), c_size_t()
        call(function, *arguments, byref(address), byref(count))
        return codes_at(address, count.value)

    def search(self, peer: Any, kept: int, number: int) -> tuple[float, float]:
        """The mate's rank, and the seconds taken."""
        if self.prints[number].defect:
            return math.inf, 0
        asked = self.prints._held(), c_size_t(number), SEARCH.rotation
        codes = self.codes_from(self.module.fpi_replay_ask, *asked)
        start = time.perf_counter()
        neighbours = peer.search(codes, kept)[1]
        seconds = time.perf_counter() - start
        call(self.module.fpi_replay_stage, neighbours.ctypes, c_size_t(kept))
        lists, milliseconds = search_each(self.index, [self.prints[number]], **SEARCH.options())
        return mate_rank(lists[0], self.latents.mates[number]), seconds + milliseconds / 1000

    def measure(self, method: str, setting: str, peer: Any, kept: int) -> Row:
        outcomes = [self.search(peer, kept, number) for number in range(len(self.latents))]
        ranks, seconds = np.array(outcomes).T
        first, missing = (100 * float(np.mean(each)) for each in (ranks == 1, ranks > SEARCH.top))
        return Row(method, f"{setting}, k {kept}", first, missing, 1000 * float(seconds.mean()))


def per_thousand(replay: Replay, count: int) -> int:
    return math.ceil(count * replay.size / 1000)


def inverted_file(replay: Replay) -> Iterator[Row]:
    count, bits = len(replay.codes), 8 * replay.codes.shape[1]
    lists = 2 ** round(math.log2(math.sqrt(count)))
    peer = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(bits), bits, lists)
    peer.train(replay.codes[:: max(count // (64 * lists), 1)].copy())
    peer.add(replay.codes)
    faiss.omp_set_num_threads(1)
    for share, kept in IVF_SWEEP:
        peer.nprobe = math.ceil(share * lists)
        setting = f"{lists} lists, nprobe {peer.nprobe}"
        yield replay.measure("Faiss IVF", setting, peer, per_thousand(replay, kept))


def graph(replay: Replay) -> Iterator[Row]:
    peer = faiss.IndexBinaryHNSW(8 * replay.codes.shape[1], 16)
    peer.add(replay.codes)
    faiss.omp_set_num_threads(1)
    for kept in HNSW_SWEEP:
        peer.hnsw.efSearch = width = per_thousand(replay, kept)
        yield replay.measure("Faiss HNSW", f"M 16, efSearch {width}", peer, width)


def run(benchmark_folder: Path, build_folder: Path, work_folder: Path) -> list[Row]:
    """Builds each index on all cores, and searches it on one."""
    target = "tests/bench/libcylinders.so"
    run_program("ninja", "-C", build_folder, target)
    replay = Replay(benchmark_folder, build_folder / target, work_folder / "replay.fpi")
    cores = faiss.omp_get_max_threads()
    rows: list[Row] = []
    for sweep in (inverted_file, graph):
        rows += sweep(replay)
        faiss.omp_set_num_threads(cores)
    return rows
