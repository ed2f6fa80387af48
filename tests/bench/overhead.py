"""Times the same jobs in each language. A worker does a job for each line that it is sent."""

import contextlib
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from bench import Bench, print_table
from folder import evenly, read_records

sys.path.append(str(Path(__file__).resolve().parents[1]))
from installation import compile_program, use_install

LANGUAGES = {"C": "c", "C++": "cpp", "Go": "go", "Python": "py"}
PRINTS, QUERIES, CALLS = 1000, 30, 200
SECONDS_PER_JOB = 35
LEAST_ROUNDS = 8

Worker = Callable[[str], tuple[float, str]]


@contextlib.contextmanager
def started(suffix: str, programs: Path, inputs: list[Path]) -> Iterator[Worker]:
    source = Path(__file__).with_name(f"overhead_worker.{suffix}")
    if suffix == "py":
        command = [Path(sys.executable), source]
    else:
        command = [compile_program(source, programs / suffix, ["-O2"])]
    # The indexes lie in memory, since the disk's noise would hide a few percent.
    folder = tempfile.TemporaryDirectory(dir="/dev/shm")
    command += [*inputs, Path(folder.name)]
    pipe = subprocess.PIPE
    with folder, subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as child:
        assert child.stdin and child.stdout
        send, receive = child.stdin.write, child.stdout.readline

        def timed(job: str) -> tuple[float, str]:
            start = time.perf_counter()
            send(f"{job}\n".encode())
            checksum = receive()
            return time.perf_counter() - start, checksum.decode()

        if receive() != b"ready\n":
            raise RuntimeError(f"{source} did not start")
        yield timed


def rounds(workers: dict[str, Worker], job: str) -> list[dict[str, float]]:
    """Seconds for each language. Each round starts with another, and the first only warms up."""
    names, times = list(workers), list[dict[str, float]]()
    end = time.monotonic() + SECONDS_PER_JOB
    while len(times) <= LEAST_ROUNDS or time.monotonic() < end:
        names = names[1:] + names[:1]
        answers = {name: workers[name](job) for name in names}
        checksums = {checksum for _, checksum in answers.values()}
        if len(checksums) != 1 or "" in checksums:
            raise RuntimeError(f"the languages disagree on {job}: {answers}")
        times.append({name: seconds for name, (seconds, _) in answers.items()})
    return times[1:]


def median_and_interval(values: list[float], unit: str) -> str:
    """The interval holds the true median 95% of the time, whatever the distribution."""
    ordered = sorted(values)
    outside = max(int(len(ordered) / 2 - 0.98 * math.sqrt(len(ordered))) - 1, 0)
    low, high = ordered[outside], ordered[-1 - outside]
    return f"{statistics.median(ordered):+.1f}{unit} ({low:+.1f} to {high:+.1f})"


def row(workers: dict[str, Worker], job: str, title: str) -> list[str]:
    times = rounds(workers, job)
    in_c = statistics.median(each["C"] for each in times)
    cells = [f"{in_c * 1e6 / CALLS:.0f} µs" if job == "call" else f"{in_c * 1e3:.0f} ms"]
    for name in list(LANGUAGES)[1:]:
        if job == "call":
            extra, unit = [(each[name] - each["C"]) * 1e6 / CALLS for each in times], " µs"
        else:
            extra, unit = [100 * (each[name] / each["C"] - 1) for each in times], "%"
        cells.append(median_and_interval(extra, unit))
    return [title, str(len(times)), *cells]


def overhead(bench: Bench) -> None:
    """What each binding adds to C, on one thread: medians of paired rounds, with 95% intervals."""
    use_install(bench.build / "install")
    gallery = list(islice(read_records(bench.folder.gallery), PRINTS))
    latents = bench.folder.sets["latent"]
    queries = latents.pick(evenly(len(latents), QUERIES)).records
    titles = {
        "enrol": f"Read and enrol {len(gallery):,} prints",
        "search": f"Search them for {len(queries)} simulated latents",
        "call": "One search of 10 prints",
    }
    with contextlib.ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=bench.work))).resolve()
        inputs = [work / "gallery.iso", work / "queries.iso"]
        for path, records in zip(inputs, (gallery, queries)):
            path.write_bytes(b"".join(records))
        workers = {
            name: stack.enter_context(started(suffix, work, inputs))
            for name, suffix in LANGUAGES.items()
        }
        rows = (row(workers, job, title) for job, title in titles.items())
        print_table(("Job", "Rounds", *LANGUAGES), rows)
