"""The few calls of fpindex.h that the benchmark times, through ctypes."""

import ctypes
import os
import time
from ctypes import byref, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EFFORTS = ("fast", "balanced", "thorough", "exhaustive")
OPTION_TOP, OPTION_ROTATION, OPTION_EFFORT = 6, 8, 9
ERROR_UNSEARCHABLE = 11


class Error(ctypes.Structure):
    _fields_ = (("status", c_int32), ("system_code", c_int32), ("message", ctypes.c_char * 1016))


class UnsearchableError(RuntimeError):
    pass


class Search(NamedTuple):
    effort: str = "balanced"
    rotation: int = 45
    top: int = 100
    threads: int = 1


class Candidates(NamedTuple):
    ids: NDArray[np.int64]
    scores: NDArray[np.float64]


class Library:
    def __init__(self, path: Path) -> None:
        self.calls = ctypes.CDLL(str(path))
        self.calls.fpi_version.restype = self.calls.fpi_context_simd.restype = c_char_p
        self.calls.fpi_results_count.restype = c_size_t
        self.calls.fpi_results_ids.restype = ctypes.POINTER(c_uint64)
        self.calls.fpi_results_scores.restype = ctypes.POINTER(c_double)
        self.contexts = {
            threads: self.create("context_create", None, threads) for threads in (1, 2)
        }
        self.indexes: dict[tuple[Path, int], c_void_p] = {}

    def call(self, name: str, *arguments: object) -> None:
        error = Error()
        if status := getattr(self.calls, f"fpi_{name}")(*arguments, byref(error)):
            kind = UnsearchableError if status == ERROR_UNSEARCHABLE else RuntimeError
            raise kind(error.message.decode(errors="replace"))

    def create(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def version(self) -> str:
        return str(self.calls.fpi_version().decode())

    def simd(self) -> str:
        return str(self.calls.fpi_context_simd(self.contexts[1]).decode())

    def warm_index(self, path: Path, threads: int) -> c_void_p:
        """Verifying maps every page. One index is open at a time, so that it fits in memory."""
        for other in [key for key in self.indexes if key[0] != path]:
            self.calls.fpi_index_release(self.indexes.pop(other))
        if (path, threads) not in self.indexes:
            index = self.create("index_open", self.contexts[threads], os.fsencode(path))
            self.call("index_verify", index, None)
            self.indexes[path, threads] = index
        return self.indexes[path, threads]

    def read_prints(self, context: c_void_p, records: list[bytes]) -> c_void_p:
        data = b"".join(records)
        prints = self.create("prints_create", context)
        reader = self.create("reader_open_buffer", context, data, c_size_t(len(data)), None, None)
        self.call("reader_read", reader, prints, c_size_t(len(records)))
        self.calls.fpi_reader_release(reader)
        return prints

    def new_query(self, context: c_void_p, search: Search) -> c_void_p:
        options = self.create("options_create", context)
        self.call("options_set", options, OPTION_TOP, c_int64(search.top))
        self.call("options_set", options, OPTION_ROTATION, c_int64(search.rotation))
        self.call("options_set", options, OPTION_EFFORT, c_int64(EFFORTS.index(search.effort)))
        query = self.create("query_create", context, options)
        self.calls.fpi_options_release(options)
        return query

    def search_one(
        self, index: c_void_p, query: c_void_p, prints: c_void_p, number: int
    ) -> c_void_p:
        try:
            self.call("query_set_print", query, prints, c_size_t(number))
            return self.create("search", index, query)
        except UnsearchableError:
            return c_void_p()

    def take_candidates(self, results: c_void_p) -> Candidates:
        count = self.calls.fpi_results_count(results) if results else 0
        ids = self.calls.fpi_results_ids(results)[:count] if count else []
        scores = self.calls.fpi_results_scores(results)[:count] if count else []
        self.calls.fpi_results_release(results)
        return Candidates(np.array(ids, dtype=np.int64), np.array(scores))

    def search(
        self, path: Path, records: list[bytes], how: Search
    ) -> tuple[list[Candidates], float]:
        """Searches one query at a time. Returns the lists, and the mean milliseconds."""
        context, index = self.contexts[how.threads], self.warm_index(path, how.threads)
        prints, query = self.read_prints(context, records), self.new_query(context, how)
        self.take_candidates(self.search_one(index, query, prints, len(records) - 1))
        start = time.perf_counter()
        results = [self.search_one(index, query, prints, number) for number in range(len(records))]
        milliseconds = (time.perf_counter() - start) * 1000 / len(records)
        self.calls.fpi_query_release(query)
        self.calls.fpi_prints_release(prints)
        return [self.take_candidates(handle) for handle in results], milliseconds
