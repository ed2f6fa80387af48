"""Times the same jobs in each language, in paired rounds."""

import contextlib
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import fpindex
from bench import Bench, print_table
from folder import evenly, read_records, write_manifest
from interfaces import LANGUAGES, Answer, Worker, started

PRINTS, FEW_PRINTS, QUERIES, CALLS = 1000, 10, 30, 200
SECONDS_PER_JOB = 35
LEAST_ROUNDS = 8

Job = Callable[[Worker], Answer]
Rounds = list[dict[str, float]]


def rounds(bench: Bench, job: Job, *setup: tuple[object, ...]) -> Rounds:
    """Milliseconds of each language. Each round starts with another; the first only warms up."""
    names, times = list(LANGUAGES), Rounds()
    with contextlib.ExitStack() as stack:
        workers = {name: stack.enter_context(started(bench.build, name)) for name in names}
        for worker in workers.values():
            for line in setup:
                worker.ask(*line)
        end = time.monotonic() + SECONDS_PER_JOB * bench.patience
        while len(times) <= LEAST_ROUNDS or time.monotonic() < end:
            names = names[1:] + names[:1]
            answers = {name: job(workers[name]) for name in names}
            if len({answer.value for answer in answers.values()}) != 1:
                raise RuntimeError(f"the languages disagree: {answers}")
            times.append({name: answer.milliseconds for name, answer in answers.items()})
    return times[1:]


def median_and_interval(values: list[float], unit: str) -> str:
    """The interval holds the true median 95% of the time, whatever the distribution."""
    ordered = sorted(values)
    outside = max(int(len(ordered) / 2 - 0.98 * math.sqrt(len(ordered))) - 1, 0)
    low, high = ordered[outside], ordered[-1 - outside]
    return f"{statistics.median(ordered):+.1f}{unit} ({low:+.1f} to {high:+.1f})"


def row(title: str, times: Rounds, per_call: bool = False) -> list[str]:
    in_c = statistics.median(each["C"] for each in times)
    cells = [f"{in_c * 1e3 / CALLS:.0f} µs" if per_call else f"{in_c:.0f} ms"]
    for name in list(LANGUAGES)[1:]:
        if per_call:
            extra, unit = [(each[name] - each["C"]) * 1e3 / CALLS for each in times], " µs"
        else:
            extra, unit = [100 * (each[name] / each["C"] - 1) for each in times], "%"
        cells.append(median_and_interval(extra, unit))
    return [title, str(len(times)), *cells]


def rows(bench: Bench, work: Path) -> Iterator[list[str]]:
    gallery, queries, manifest = work / "gallery.iso", work / "queries.iso", work / "manifest.tsv"
    index, small = work / "gallery.fpi", work / "small.fpi"
    records = list(islice(read_records(bench.folder.gallery), PRINTS))
    latents = bench.folder.sets["latent"]
    latents = latents.pick(evenly(len(latents), QUERIES))
    gallery.write_bytes(b"".join(records))
    queries.write_bytes(b"".join(latents.records))
    write_manifest(manifest, len(records))
    fpindex.build(small, fpindex.read(b"".join(records[:FEW_PRINTS]))).close()

    def enrol(worker: Worker) -> Answer:
        index.unlink(missing_ok=True)
        return worker.ask("build", index, gallery, manifest)

    yield row(f"Read and enrol {len(records):,} prints", rounds(bench, enrol))
    times = rounds(bench, lambda worker: worker.ask("batch"), ("use", index), ("load", queries))
    yield row(f"Search them for {len(latents)} simulated latents", times)
    setup = ("use", small), ("load", queries), ("set", "top", 5)
    times = rounds(bench, lambda worker: worker.ask("search", CALLS), *setup)
    yield row(f"One search of {FEW_PRINTS} prints", times, per_call=True)


def overhead(bench: Bench) -> None:
    """What each binding adds to C, on one thread: medians of paired rounds, with 95% intervals."""
    # The indexes lie in memory, since the disk's noise would hide a few percent.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as work:
        print_table(("Job", "Rounds", *LANGUAGES), rows(bench, Path(work)))
