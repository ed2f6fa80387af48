"""Makes the calls of one row, in a process of its own, until its time is up."""

import statistics
import time
from dataclasses import dataclass, field

import numpy as np
from bench import megabytes
from interfaces import Answer, Worker, started

from .floors import Floors, Traffic
from .galleries import Galleries
from .jobs import Call, Job, probe_folder
from .rows import COMMAND, Feature

ENOUGH_FOR_A_PERCENTILE = 100
RETIMED = 3


def row_seconds(size: int) -> float:
    """0.2 s for 100 prints, 0.4 s for 10,000 and 4 s for a million."""
    return max(0.2, size**0.5 / 250)


def figure(value: float) -> str:
    return (
        f"{value:,.0f}" if value >= 100 else np.format_float_positional(value, 3, False, False, "-")
    )


@dataclass
class Result:
    size: int
    feature: Feature
    interface: str
    times: list[float] = field(default_factory=list)
    values: list[int] = field(default_factory=list)
    slowest: tuple[float, str] | None = None  # over the median, and which query
    peak_bytes: int = 0
    heap_bytes: int = 0
    traffic: Traffic = field(default_factory=Traffic)
    floor: float = 0

    @property
    def median(self) -> float:
        return statistics.median(self.times)

    def names(self) -> list[str]:
        return [f"{self.size:,}", self.feature.gallery, self.feature.name, self.interface]

    def over(self, other: "Result") -> float:
        """Compares the medians of the calls that both made, since queries differ."""
        count = min(len(self.times), len(other.times))
        return statistics.median(self.times[:count]) / statistics.median(other.times[:count])

    def time_cells(self) -> list[str]:
        enough = len(self.times) >= ENOUGH_FOR_A_PERCENTILE
        tail = figure(float(np.percentile(self.times, 99 if enough else 100)))
        return [str(len(self.times)), figure(self.median), tail if enough else f"worst {tail}"]

    def memory_cells(self) -> list[str]:
        heap = megabytes(self.heap_bytes) if self.heap_bytes else "too brief"
        return [megabytes(self.peak_bytes), heap]


@dataclass
class Caller:
    at: Galleries
    job: Job
    worker: Worker
    is_command: bool

    def command_line(self, call: Call) -> tuple[object, ...]:
        takes_threads = call.command[0] not in ("convert", "compare", "info")
        threads = ("--threads", self.job.threads) if takes_threads and self.job.threads else ()
        return "run", self.at.command, *call.command, *self.job.flags(), *threads

    def write_probe(self, records: tuple[bytes, ...]) -> None:
        folder = probe_folder(self.at)
        folder.mkdir(exist_ok=True)
        for old in folder.iterdir():
            old.unlink()
        for number, record in enumerate(records):
            (folder / f"{number}.iso").write_bytes(record)
        if not self.is_command:
            self.worker.ask("load", folder)

    def make(self, call: Call) -> Answer:
        if self.job.output:
            self.job.output.unlink(missing_ok=True)
        if call.probe:
            self.write_probe(call.probe.records)
        if call.prepare:
            self.worker.ask(*call.prepare)
        if self.is_command:
            return self.worker.ask(*self.command_line(call))
        answer = self.worker.ask(*call.line)
        self.worker.sample()
        return answer

    def make_all(self, seconds: float) -> list[Answer]:
        """A quick first call is made again, since it finds the caches cold."""
        calls, end = self.job.calls, time.monotonic() + seconds
        answers = [self.make(calls[0])]
        if self.job.repeatable and answers[0].milliseconds < 1000 * seconds / 4:
            answers = [self.make(calls[0])]
        for call in calls[1:]:
            if time.monotonic() + answers[-1].milliseconds / 2000 > end:
                break
            answers.append(self.make(call))
        return answers

    def slowest(self, times: list[float]) -> tuple[float, str]:
        """Outliers are timed again and the lower time counts, so that a hiccup blames no query."""
        median, least = statistics.median(times), np.array(times)
        retimed: set[int] = set()
        while (worst := int(least.argmax())) not in retimed and len(retimed) < RETIMED:
            if least[worst] > 2 * median:
                least[worst] = min(least[worst], self.make(self.job.calls[worst]).milliseconds)
            retimed.add(worst)
        return least[worst] / median, str(self.job.calls[worst].probe)


def measure(at: Galleries, feature: Feature, interface: str, floors: Floors) -> Result:
    job, is_command = feature.job(), interface == COMMAND
    result, language = Result(at.size, feature, interface), "C" if is_command else interface
    weight = feature.weight if interface == feature.interfaces[0] else 1
    with started(at.bench.build, language, job.threads, feature.simd) as worker:
        for line in () if is_command else job.lines():
            worker.ask(*line)
        caller = Caller(at, job, worker, is_command)
        answers = caller.make_all(row_seconds(at.size) * weight * at.bench.patience)
        result.times = [answer.milliseconds for answer in answers]
        result.values = [answer.value for answer in answers]
        if job.calls[0].probe and job.repeatable and len(answers) > 2:
            result.slowest = caller.slowest(result.times)
    result.peak_bytes = max(result.values) if is_command else worker.peak_bytes
    result.heap_bytes = worker.heap_bytes
    result.traffic = job.traffic()
    result.floor = floors.of(result.traffic, is_command)
    if job.output:
        job.output.unlink(missing_ok=True)
    return result
