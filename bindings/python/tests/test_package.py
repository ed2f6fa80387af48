"""Installs the package as a user would, outside the checkout, and finds a mate with it."""

import os
import shutil
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from installation import PROJECT, run
from samples import STEP, simulated

PROGRAM = """
import fpindex
index = fpindex.build("gallery.fpi", "gallery.iso", progress=True)
print(index.search(fpindex.read("plain.iso")[1])[0].id)
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libfpindex" in line})
"""


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.home = Path(scratch.name).resolve()
        cls.gallery, cls.plain = simulated("rolled", 20, 1, 0), simulated("plain", 2, STEP, 1)
        for name in ("FPINDEX_LIBRARY", "LD_LIBRARY_PATH", "PYTHONPATH"):
            os.environ.pop(name, None)
        # A repository of the files as they are now, committed or not.
        cls.source = cls.home / "source"
        shutil.copytree(PROJECT, cls.source, ignore=cls.ignored)
        identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
        for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
            run("git", *words, cwd=cls.source)

    @staticmethod
    def ignored(folder, names):
        return [n for n in names if Path(folder) == PROJECT and n.startswith((".", "build"))]

    def installs_and_finds_a_mate(self, name, package):
        folder = self.home / name
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        python, command = folder / "bin/python", folder / "bin/fpindex"
        run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", package)
        (folder / "gallery.iso").write_bytes(self.gallery)
        (folder / "plain.iso").write_bytes(self.plain)
        (library,) = folder.glob("lib/**/libfpindex*")
        found = run(python, "-c", PROGRAM, cwd=folder).split()
        self.assertEqual(found, [str(STEP), str(library)])
        self.assertEqual(command.read_bytes()[:4], b"\x7fELF")  # a script would start slowly
        words = "search gallery.fpi plain.iso --top 1 --format tsv"
        listed = run(command, *words.split(), cwd=folder)
        self.assertIn(str(STEP), listed.splitlines()[-1].split())
        with self.assertRaisesRegex(RuntimeError, "install the extra `cluster`"):
            run(python, "-c", "import fpindex.cluster", cwd=folder)

    def test_a_wheel(self):
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", self.home, self.source)
        (wheel,) = self.home.glob("fpindex-*.whl")
        version = wheel.name.split("-")[1]
        with zipfile.ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if ".dist-info/" not in name]
        self.assertEqual(
            sorted(name.removeprefix("fpindex/") for name in names if not name.endswith(".py")),
            [
                f"fpindex-{version}.data/scripts/fpindex",
                "libfpindex.so",
                "py.typed",
                "report/style.css",
            ],
        )
        self.installs_and_finds_a_mate("wheel", wheel)

    def test_a_git_url(self):
        self.installs_and_finds_a_mate("git", f"git+{self.source.as_uri()}")
