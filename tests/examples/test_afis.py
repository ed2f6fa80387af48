"""The C example: its day's work, and what is left when it is killed."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import fpindex
from installation import run
from scratch import ScratchCase

AFIS = os.environ["FPINDEX_AFIS"]
GALLERY, DATABASE = Path("day/gallery.fpi"), Path("day/database")


def contents():
    index = fpindex.Index(GALLERY)
    index.verify()
    prints = index.read(index.ids())
    return index.info.sequence, [(p.id, p.subject, p.minutiae.tobytes()) for p in prints]


def subjects():
    return {subject for _, subject, _ in contents()[1]}


class Afis(ScratchCase):
    def start(self, folder="day"):
        process = subprocess.Popen([AFIS, folder], stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def kill(self, process):
        process.kill()
        self.assertEqual(process.wait(), -signal.SIGKILL)

    def recover(self):
        """Afterwards the index equals one that is rebuilt from the database alone."""
        replayed = int(run(AFIS, "day", "--recover").split(":")[1])
        recovered = contents()
        GALLERY.unlink()
        self.assertEqual(run(AFIS, "day", "--recover"), f"Changes replayed: {recovered[0]}\n")
        self.assertTrue(contents() == recovered)
        return replayed

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def test_the_whole_round(self):
        said = run(AFIS, "day")
        for story in (
            r"Refused person 8: 10 prints are known",
            r"Latent left by person 2: candidate for an examiner\n  person 2, finger 2:",
            r"Latent left by person 7: no hit\n(  .*\n)*Kept it as latent 70\n",
            r"Enrolled person 7\nReverse search with finger 2: candidate .*\n  latent 70:",
        ):
            self.assertRegex(said, story)
        self.assertEqual(len(re.findall("Reverse", said)), 1)
        self.assertEqual(subjects(), {1, 2, 4, 5, 6, 7, None})
        self.assertEqual(fpindex.Index(GALLERY).info.removed, 0)
        size = DATABASE.stat().st_size // 9
        self.assertEqual(DATABASE.read_bytes()[2 * size : 3 * size].rstrip(b"\0"), b"\3")
        self.assertEqual({path.stat().st_mode & 0o777 for path in Path("day").iterdir()}, {0o600})
        self.assertEqual(self.recover(), 0)

    def test_a_change_that_reached_only_the_database_is_replayed(self):
        self.recover()
        with fpindex.Writer(GALLERY):  # holds the example up between its two writes
            process = self.start()
            self.wait_until(lambda: DATABASE.stat().st_size)
            self.kill(process)
        self.assertEqual(subjects(), set())
        with DATABASE.open("ab") as database:
            database.write(b"half of the next change")
        self.assertEqual(self.recover(), 1)
        self.assertEqual(subjects(), {1})

    def test_an_erasure_that_was_cut_short_is_completed(self):
        run(AFIS, "day")
        erasure = DATABASE.read_bytes()[-(DATABASE.stat().st_size // 9) :]
        for subject, removed in (4, False), (5, True):  # before the removal, or the compaction
            with DATABASE.open("ab") as database:
                database.write(bytes([subject]) + erasure[1:])
            if removed:
                with fpindex.Writer(GALLERY) as writer:
                    writer.remove_subject(subject)
            self.assertEqual(run(AFIS, "day", "--recover"), "Changes replayed: 1\n")
            self.assertEqual(fpindex.Index(GALLERY).info.removed, 0)
        self.assertEqual(subjects(), {1, 2, 6, 7, None})

    def test_whoever_was_reported_enrolled_survives_a_kill(self):
        enrolled = set()
        for lines, delay in (2, 0), (3, 0.03), (2, 0.06):
            process = self.start()
            said = "".join(process.stdout.readline() for _ in range(lines))
            time.sleep(delay)
            self.kill(process)
            enrolled |= set(map(int, re.findall(r"Enrolled person (\d+)", said)))
            self.recover()
            self.assertLessEqual(enrolled, subjects())
        self.assertEqual(len(enrolled), 4)

    def test_an_index_ahead_of_its_database_is_refused(self):
        self.recover()
        with fpindex.Writer(GALLERY) as writer:
            writer.sequence = 5
        self.assertRaisesRegex(RuntimeError, "newer than the database", run, AFIS, "day")
