"""An index that is not in memory, or does not fit there."""

import os
import resource
import time
from collections.abc import Iterator
from pathlib import Path

import fpindex
import numpy as np
from bench import Bench, kernel_figure, megabytes, print_table
from numpy.typing import NDArray
from searches import Search, search_each

Cost = NDArray[np.float64]  # milliseconds, bytes read and major faults

COLD_SECONDS = 15  # after which a row takes no more queries
LEAST_MEMORY = 2**30  # that must stay free for the rest of the machine
BLOCK_BYTES = 512  # the unit of ru_inblock


def available_memory() -> int:
    return kernel_figure(Path("/proc/meminfo"), "MemAvailable")


def forget(path: Path) -> None:
    """Drops the file from the page cache, which works only while nobody maps it."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def usage() -> Cost:
    used = resource.getrusage(resource.RUSAGE_SELF)
    return np.array([1000 * time.perf_counter(), used.ru_inblock * BLOCK_BYTES, used.ru_majflt])


def cost_row(name: str, costs: list[Cost]) -> list[str]:
    milliseconds, read, faults = np.mean(costs, axis=0)
    return [name, str(len(costs)), f"{milliseconds:,.1f}", megabytes(read), f"{faults:,.0f}"]


def in_time(probes: fpindex.Prints) -> Iterator[fpindex.Print]:
    end = time.perf_counter() + COLD_SECONDS
    return (probe for probe in probes if time.perf_counter() < end)


def cost_of(index: fpindex.Index, probe: fpindex.Print) -> Cost:
    before = usage()
    search_each(index, [probe], **Search().options())
    return usage() - before


def cold_rows(path: Path, probes: fpindex.Prints) -> Iterator[list[str]]:
    context, costs = fpindex.Context(1), []
    for probe in in_time(probes):
        forget(path)
        with fpindex.Index(path, context=context) as index:
            costs.append(cost_of(index, probe))
    yield cost_row("First search on a cold cache", costs)

    forget(path)
    with fpindex.Index(path, context=context) as index:
        before = usage()
        index.warm()
        yield cost_row("Warming a cold index", [usage() - before])
        yield cost_row("Search, warm", [cost_of(index, probe) for probe in in_time(probes)])

    left = path.stat().st_size // 2
    if left < LEAST_MEMORY or kernel_figure(Path("/proc/meminfo"), "SwapTotal"):
        yield ["Too little memory: needs an index of 2 GiB, and no swap", *[""] * 4]
        return
    forget(path)
    ballast = np.ones(max(available_memory() - left, 0), np.uint8)
    with fpindex.Index(path, context=context) as index:
        cost_of(index, probes[-1])  # fills what cache there is
        costs = [cost_of(index, probe) for probe in in_time(probes)]
    yield cost_row(f"Search, with {megabytes(left)} MB left for the cache", costs)
    del ballast


def cold(bench: Bench) -> None:
    """Latents on a cold cache, and with all memory taken but half the index's size."""
    path = bench.index("default", bench.folder).path
    bench.searcher.close()
    probes = fpindex.read(b"".join(bench.folder.sets["latent"].records))
    print(f"The index has {megabytes(path.stat().st_size)} MB.\n")
    print_table(("Case", "Calls", "ms", "Read, MB", "Major faults"), cold_rows(path, probes))
