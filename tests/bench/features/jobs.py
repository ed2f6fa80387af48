"""Each feature as calls of a worker and of the command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import METHODS
from folder import evenly
from searches import EFFORTS

from .floors import PAGE, Traffic
from .formats import READ_OPTIONS
from .galleries import Galleries, bytes_in
from .prints import Probe

Words = tuple[object, ...]
Options = Mapping[str, object]

MOST_CALLS = 1000
FLAGS = {"format": "--input-format", "tags_all": "--tags"}


@dataclass(frozen=True)
class Call:
    line: Words  # for a worker
    command: Words  # the same for the command
    probe: Probe | None = None  # is written to the folder of probes, and loaded
    prepare: Words = ()  # a line for the worker that is not timed


@dataclass(frozen=True)
class Job:
    calls: Sequence[Call]
    traffic: Callable[[], Traffic]  # asked after the calls
    setup: Sequence[Words] = ()
    options: Options = field(default_factory=dict)
    threads: int = 1  # 0 is all cores
    output: Path | None = None  # is deleted before each call, and in the end
    repeatable: bool = True

    def lines(self) -> list[Words]:
        """What a worker needs first. It takes an effort by its number."""
        values = {n: EFFORTS.index(str(v)) if n == "effort" else v for n, v in self.options.items()}
        return [*(("set", *pair) for pair in values.items()), *self.setup]

    def flags(self) -> Words:
        return tuple(w for n, v in self.options.items() for w in (FLAGS.get(n, f"--{n}"), v))


def probe_folder(at: Galleries) -> Path:
    return at.scratch / "probes"


def method_options(method: str) -> Options:
    words = METHODS[method]
    return {flag.lstrip("-"): value for flag, value in zip(words[::2], words[1::2])}


def repeated(line: Words, command: Words = ()) -> list[Call]:
    return [Call(line, command or line)] * MOST_CALLS


def read(at: Galleries, name: str) -> Job:
    source = at.records("rolled") if name == "iso-2005" else at.sample(name)
    files = len(list(source.iterdir())) if source.is_dir() else 1
    calls = repeated(("read", source), ("convert", source, "--output", at.scratch / "out.iso"))
    traffic = Traffic(bytes_in(source), files=files)
    options = READ_OPTIONS.get(name, {})
    return Job(calls, lambda: traffic, options=options, output=at.scratch / "out.iso")


def train(at: Galleries, method: str) -> Job:
    source, output = at.training_prints(), at.scratch / "centroids"
    calls = repeated(("train",), ("train", output, source))
    traffic = Traffic(bytes_in(source))
    return Job(calls, lambda: traffic, [("load", source)], method_options(method), 0, output)


def build(at: Galleries, gallery: str, method: str) -> Job:
    source, manifest, output = at.records(gallery), at.manifest(), at.scratch / "built.fpi"
    start = "build", output, source

    def traffic() -> Traffic:
        return Traffic(bytes_in(source), bytes_in(at.index(gallery, method, made=output)), 3)

    calls = repeated((*start, manifest), (*start, "--manifest", manifest))
    return Job(calls, traffic, (), method_options(method), 0, output)


def opening(at: Galleries) -> Job:
    index = at.index("rolled")
    return Job(repeated(("open", index), ("info", index)), lambda: Traffic(PAGE, files=1))


def verify(at: Galleries) -> Job:
    index = at.index("rolled")
    return Job(repeated(("verify", index)), lambda: Traffic(bytes_in(index), files=1), threads=0)


def search(
    at: Galleries,
    probes: Callable[[], list[Probe]],
    options: Options,
    gallery: str = "rolled",
    method: str = "default",
    threads: int = 1,
) -> Job:
    """A probe of several prints is a subject."""
    index, folder, calls = at.index(gallery, method), probe_folder(at), []
    for probe in probes():
        if len(probe.records) > 1:
            calls.append(Call(("subject",), ("search", index, folder, "--one-subject"), probe))
        else:
            calls.append(Call(("search", 1), ("search", index, folder / "0.iso"), probe))
    traffic = Traffic(bytes_in(at.records(gallery)) / (10 if "tags_all" in options else 1))
    return Job(calls, lambda: traffic, [("use", index)], options, threads)


def compare(at: Galleries, pairs: list[Probe]) -> Job:
    command = "compare", probe_folder(at) / "0.iso", probe_folder(at) / "1.iso"
    size = sum(len(record) for pair in pairs for record in pair.records) / len(pairs)
    return Job([Call(("compare",), command, pair) for pair in pairs], lambda: Traffic(size))


def dedupe_one(at: Galleries, gallery: str) -> Job:
    """The prints come from the middle, so that each has about half of the gallery below it."""
    ids = at.size * 9 // 20 + evenly(max(at.size // 10, 1), MOST_CALLS)
    traffic = Traffic(bytes_in(at.records(gallery)) / 2)
    calls = [Call(("dedupe", id), ()) for id in ids]
    return Job(calls, lambda: traffic, [("use", at.index(gallery))])


def dedupe_all(at: Galleries) -> Job:
    traffic = Traffic(bytes_in(at.records("rolled")) * at.size / 2, files=1)
    command = "dedupe", at.index("rolled"), "--state", at.scratch / "state"
    return Job(repeated((), command), lambda: traffic, threads=0)


def add(at: Galleries, probes: list[Probe]) -> Job:
    line = "add", at.changed_copy()
    command = *line, probe_folder(at) / "0.iso"
    calls = [Call(line, command, probes[n % len(probes)]) for n in range(min(MOST_CALLS, at.size))]
    size = sum(len(probe.records[0]) for probe in probes) / len(probes)
    return Job(calls, lambda: Traffic(0, size, 1), repeatable=False)


def removals(at: Galleries, index: Path, most: int) -> list[Words]:
    return [("remove", index, next(at.removable)) for _ in range(min(most, at.size // 4 + 1))]


def remove(at: Galleries) -> Job:
    calls = [Call(line, line) for line in removals(at, at.changed_copy(), MOST_CALLS)]
    return Job(calls, lambda: Traffic(0, 8, 1), repeatable=False)


def rewriting(index: Path, files: int) -> Traffic:
    return Traffic(bytes_in(index), bytes_in(index), files)


def compact(at: Galleries) -> Job:
    """Each call has one removed print to erase."""
    line = "compact", (index := at.changed_copy())
    calls = [Call(line, line, prepare=removal) for removal in removals(at, index, 20)]
    return Job(calls, lambda: rewriting(index, 2), threads=0, repeatable=False)


def merge(at: Galleries) -> Job:
    output = at.scratch / "merged.fpi"
    calls = repeated(("merge", output, at.shard(0), at.shard(1)))
    return Job(calls, lambda: rewriting(output, 3), threads=0, output=output)
