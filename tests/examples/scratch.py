"""What the tests of the examples and the reports share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import fpindex

COMMAND = os.environ["FPINDEX_COMMAND"]


def simulated(kind: str, count: int, take: int = 0) -> fpindex.Prints:
    command = [os.environ["FPINDEX_SIMULATE"], kind, str(count), "1", str(take)]
    return fpindex.read(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


class ScratchCase(unittest.TestCase):
    """Runs in an empty folder."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
