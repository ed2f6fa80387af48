"""The installed build, and a folder of simulated prints outside the checkout."""

import os
import tempfile
import unittest
from pathlib import Path

from installation import install, simulate

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["FPINDEX_BUILD"])
STEP = 7  # probe q has the mate q * STEP


def write_prints(folder: Path) -> None:
    simulate(BUILD, folder / "gallery.iso", "rolled", 240, 1, 0)
    simulate(BUILD, folder / "latents.iso", "latent", 4, STEP, 1)
    simulate(BUILD, folder / "plain.iso", "plain", 4, STEP, 2)
    simulate(BUILD, folder / "hand.iso", "plain", 3, 1, 1)
    plain = (folder / "plain.iso").read_bytes()
    first = plain[: int.from_bytes(plain[8:12], "big")]
    two_minutiae = first[:8] + (42).to_bytes(4, "big") + first[12:27] + b"\2" + first[28:40]
    (folder / "mixed.iso").write_bytes(first + two_minutiae + b"\0\0" + first)
    (folder / "truncated.iso").write_bytes(first + first[:50])


class InstalledCase(unittest.TestCase):
    root: Path
    scratch: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.root = install(BUILD)
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name)

    @classmethod
    def folder_of_prints(cls, name: str) -> Path:
        folder = cls.scratch / name
        folder.mkdir()
        write_prints(folder)
        return folder
