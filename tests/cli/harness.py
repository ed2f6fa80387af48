"""Runs the command as a user would, in a scratch folder."""

import csv
import json
import os
import signal
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["FPINDEX_COMMAND"]
DATA = Path(os.environ.get("FPINDEX_DATA", os.environ["FPINDEX_DEFAULT_DATA"])).resolve()
MCC_PAPER = ("--backend", "mcc-cluster", "--profile", "paper")
TRIPLET_PAPER = ("--backend", "triplet-hash", "--profile", "paper")


def simulated(kind, count, take=0):
    """Records of the generated fingers 0 to count - 1."""
    command = [os.environ["FPINDEX_SIMULATE"], kind, str(count), "1", str(take)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def split(records):
    """The single records of what simulated() gives."""
    parts = []
    while records:
        size = int.from_bytes(records[8:12], "big")
        parts.append(records[:size])
        records = records[size:]
    return parts


def tenprint(*records):
    """One record of the views of several, as the fingers 1, 2 and so on."""
    body = b"".join(bytes([finger]) + each[25:] for finger, each in enumerate(records, 1))
    size = struct.pack(">I", 24 + len(body))
    return records[0][:8] + size + records[0][12:22] + bytes([len(records), 0]) + body


def allow_sigint():
    """A shell ignores it for jobs in the background."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def record(*views, impression=0, extended=b""):
    """One record. A view lists (x, y, angle byte, quality); every minutia is an ending."""
    body = b""
    for view in views:
        body += struct.pack(">4B", 2, impression, 80, len(view))
        body += b"".join(struct.pack(">HHBB", 0x4000 | x, *rest) for x, *rest in view)
        body += struct.pack(">H", len(extended)) + extended
    header = struct.pack(">I5HBx", 24 + len(body), 0, 500, 500, 197, 197, len(views))
    return b"FMR\0 20\0" + header + body


TOO_FEW = record([(10, 10, 0, 50), (90, 40, 0, 50)])
COINCIDENT = record([(10, 10, angle, 50) for angle in range(9)])
COLLINEAR = record([(10 * i, 20 * i, 0, 50) for i in range(9)])


class CommandCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def data(self, relative):
        if not (DATA / relative).exists():
            self.skipTest(f"{DATA / relative} is absent; set FPINDEX_DATA")
        return DATA / relative

    def start(self, *words, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [COMMAND, *map(str, words)], cwd=self.folder, **{**pipes, **options}
        )

    def fpindex(self, *words, status=0, stdin=b"", **options):
        """Checks the exit status, and returns standard output and standard error."""
        with self.start(*words, **options) as process:
            output, errors = ((text or b"").decode() for text in process.communicate(stdin))
        self.assertEqual(process.returncode, status, f"{words}: {errors}")
        self.assertNotIn("Sanitizer", errors)
        return output, errors

    def refused(self, message, *words, status=1, **options):
        """The command fails with the message, and touches no file."""
        before = self.files()
        output, errors = self.fpindex(*words, status=status, **options)
        self.assertIn(message, errors)
        self.assertEqual(output, "")
        self.assertTrue(self.files() == before, "files changed")

    def json(self, *words, **options):
        return json.loads(self.fpindex(*words, "--format", "json", **options)[0])

    def tsv(self, *words, **options):
        output, _ = self.fpindex(*words, "--format", "tsv", **options)
        return list(csv.DictReader(output.splitlines(), delimiter="\t"))

    def build(self, gallery, *options, name="index"):
        self.fpindex("build", name, self.write("gallery.iso", gallery), *options)

    def ids(self, *options, name="index"):
        return [each["id"] for each in self.json("list", name, *options)]

    def best_ids(self, queries, *options, name="index"):
        answers = self.json("search", name, "-", *options, stdin=queries)
        return [answer["candidates"][0]["id"] for answer in answers]
