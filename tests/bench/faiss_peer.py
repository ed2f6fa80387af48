"""Faiss's binary indexes on the codes of mcc-cluster, followed by the same vote and cascade.

Only Faiss's search, the vote and the cascade are timed. Encoding the query and weighing its
neighbours, which the backend has to do within its own time, are left out.
"""

from __future__ import annotations

import ctypes
import importlib
import math
import os
import time
from collections.abc import Iterator
from ctypes import byref, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bench import mate_rank, run_program
from folder import Queries, read_records
from library import Library, Search, UnsearchableError
from numpy.typing import NDArray

faiss: Any = importlib.import_module("faiss")

OPTION_BACKEND, OPTION_PROFILE, OPTION_REPLACE_FILE = 1, 2, 5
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
        self.library = library = Library(module)
        context = library.contexts[1]
        library.call("replay_register", context)
        records = list(read_records(folder / "gallery.iso"))
        self.size = len(records)
        gallery = library.read_prints(context, records)
        self.build(context, gallery, path)
        self.index = library.warm_index(path, 1)
        centroids = library.create("index_centroids", self.index)
        self.codes = self.codes_from("replay_encode", centroids, gallery)
        library.calls.fpi_prints_release(gallery)
        self.latents = Queries.load(folder, "latent")
        self.prints = library.read_prints(context, self.latents.records)
        self.query = library.new_query(context, SEARCH)

    def build(self, context: c_void_p, gallery: c_void_p, path: Path) -> None:
        library = self.library
        options = library.create("options_create", context)
        library.call("options_set_text", options, OPTION_BACKEND, b"mcc-cluster")
        library.call("options_set_text", options, OPTION_PROFILE, b"replay")
        library.call("options_set", options, OPTION_REPLACE_FILE, c_int64(1))
        writer = library.create("writer_create", context, os.fsencode(path), None, options)
        library.call("writer_add", writer, gallery, np.arange(self.size, dtype="u8").tobytes())
        library.call("writer_commit", writer)
        library.calls.fpi_writer_release(writer)
        library.calls.fpi_options_release(options)

    def codes_from(self, call: str, *arguments: object) -> NDArray[np.uint8]:
        address, count = c_void_p(), c_size_t()
        self.library.call(call, *arguments, byref(address), byref(count))
        return codes_at(address, count.value)

    def search(self, peer: Any, kept: int, number: int) -> tuple[float, float]:
        """The mate's rank, and the seconds taken."""
        try:
            codes = self.codes_from("replay_ask", self.prints, c_size_t(number), SEARCH.rotation)
        except UnsearchableError:
            return math.inf, 0
        start = time.perf_counter()
        neighbours = peer.search(codes, kept)[1]
        seconds = time.perf_counter() - start
        self.library.call("replay_stage", c_void_p(neighbours.ctypes.data), c_size_t(kept))
        start = time.perf_counter()
        results = self.library.search_one(self.index, self.query, self.prints, number)
        seconds += time.perf_counter() - start
        return mate_rank(self.library.take_candidates(results), self.latents.mates[number]), seconds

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
