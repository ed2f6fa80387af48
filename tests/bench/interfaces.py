"""Starts the programs in workers/, which time one call for each line that they are sent.

A worker first says "ready". A line is a verb and its operands, with tabs between. The answer is the
call's nanoseconds and a value, which is the same in every language.

    set NAME VALUE    an option for later calls    use INDEX     opens and warms what is searched
    load PRINTS       the prints of later calls    read PRINTS   streams them
    train             on the loaded prints         build INDEX PRINTS MANIFEST
    search TIMES      for the first of them        add INDEX     commits the loaded prints
    batch, subject    for all of them              remove INDEX ID
    compare           the first two                merge INDEX SHARD SHARD
    dedupe ID         against lower ids            open INDEX, verify INDEX, compact INDEX

The C worker has two more. `run PROGRAM WORD...` gives a program's peak memory. `syncs on` and
`syncs off` give the nanoseconds spent in syncs since the last, and have later ones made or skipped.
"""

import contextlib
import os
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bench import kernel_figure

sys.path.append(str(Path(__file__).resolve().parents[1]))
from installation import compile_program, use_install

LANGUAGES = {"C": "c", "C++": "cpp", "Go": "go", "Python": "py"}
SAMPLING_SECONDS = 0.01


class Answer(NamedTuple):
    milliseconds: float
    value: int


@cache
def program(build: Path, language: str) -> tuple[Path, ...]:
    use_install(build / "install")
    source = Path(__file__).with_name("workers") / f"worker.{LANGUAGES[language]}"
    if language == "Python":
        return Path(sys.executable), source
    home = build / "workers" / LANGUAGES[language]
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    return (compile_program(source, home / "worker", ["-O2", "-D_GNU_SOURCE"]),)


class Worker:
    """Knows the peak memory of its calls, or of the programs that they ran."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.home = Path(f"/proc/{process.pid}/task/{process.pid}")
        self.peak_bytes = self.heap_bytes = 0

    def ask(self, *words: object) -> Answer:
        """The kernel keeps no peak of the heap alone, so it is sampled."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write("\t".join(map(str, words)).encode() + b"\n")
        while not select.select([self.process.stdout], [], [], SAMPLING_SECONDS)[0]:
            self.sample(of_child=words[0] == "run")
        answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError(f"the worker failed at `{' '.join(map(str, words))}`")
        nanoseconds, value = map(int, answer.split())
        return Answer(nanoseconds / 1e6, value)

    def sample(self, of_child: bool = False) -> None:
        ids = (self.home / "children").read_text().split() if of_child else [self.process.pid]
        for status in (Path(f"/proc/{id}/status") for id in ids):
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                self.peak_bytes = max(self.peak_bytes, kernel_figure(status, "VmHWM"))
                self.heap_bytes = max(self.heap_bytes, kernel_figure(status, "RssAnon"))


@contextlib.contextmanager
def started(build: Path, language: str, threads: int = 1, simd: str = "") -> Iterator[Worker]:
    command = [*map(str, program(build, language)), str(threads)]
    variables = {**os.environ, **({"FPINDEX_SIMD": simd} if simd else {})}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, env=variables) as process:
        if not process.stdout or process.stdout.readline() != b"ready\n":
            raise RuntimeError(f"the {language} worker did not start")
        yield Worker(process)
