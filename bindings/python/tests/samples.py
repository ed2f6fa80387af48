"""Simulated prints, and a folder for each test."""

import functools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import fpindex

ONE_THREAD = fpindex.Context(1)
STEP = 7  # query n has the mate 7 n


@functools.cache
def simulated(kind: str, count: int, step: int, take: int) -> bytes:
    command = [os.environ["FPINDEX_SIMULATE"], kind, str(count), str(step), str(take)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def gallery(count: int = 60) -> fpindex.Prints:
    """Print n has the subject 1 + n // 4, the finger 1 + n % 4 and the tags n % 8."""
    prints = fpindex.read(simulated("rolled", count, 1, 0))
    prints.subjects = [1 + n // 4 for n in range(count)]
    prints.fingers = [1 + n % 4 for n in range(count)]
    prints.tags = [n % 8 for n in range(count)]
    prints.labels = [f"print {n}" for n in range(count)]
    return prints


def queries(kind: str = "plain", count: int = 6, step: int = STEP) -> fpindex.Prints:
    return fpindex.read(simulated(kind, count, step, 1))


@functools.cache
def shared_index() -> fpindex.Index:
    return fpindex.Index.from_prints(gallery(), context=ONE_THREAD)


def figures(match: fpindex.Match) -> tuple[object, ...]:
    verdict = match.score, match.rate, match.flags, match.decision
    return *verdict, match.rotation, match.shift, match.pairs.tolist(), match.candidate.id


class FolderCase(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.path = self.folder / "gallery.fpi"

    def built(self) -> fpindex.Index:
        shared_index().save(self.path)
        return fpindex.Index(self.path, context=ONE_THREAD)
