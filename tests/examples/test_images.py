"""The example that works from images, with a stand-in extractor and with the real one."""

import contextlib
import importlib.util
import io
import math
import os
import re
import runpy
import types
from pathlib import Path
from unittest import mock

import fpindex
import numpy as np
from installation import PROJECT
from PIL import Image
from scratch import ScratchCase, simulated

DATA = Path(os.environ.get("FPINDEX_DATA", os.environ["FPINDEX_DEFAULT_DATA"])).resolve()
MAIN = runpy.run_path(str(PROJECT / "examples/afis/afis.py"))["main"]


def afis(*words):
    with contextlib.redirect_stdout(io.StringIO()) as said:
        MAIN(["bureau", *map(str, words)])
    return said.getvalue()


class StandIn(ScratchCase):
    """Each image is one shade of grey, which tells the stand-in which generated print to give."""

    def setUp(self):
        super().setUp()
        self.minutiae = {}
        for name, kind, take in (
            ("card", "rolled", 0),
            ("again", "rolled", 1),
            ("mark", "latent", 1),
        ):
            for number, one in enumerate(simulated(kind, 4, take)):
                self.draw(f"{name}{number}.png", one.to_array())
        self.draw("blank.png", [])
        extractor = types.SimpleNamespace(run=lambda pixels: self.minutiae[pixels[0, 0]])
        patch = mock.patch.dict(MAIN.__globals__, extractor=lambda: extractor)
        patch.start()
        self.addCleanup(patch.stop)

    def draw(self, name, rows):
        shade = len(self.minutiae)
        Image.new("L", (80, 80), shade).save(name, dpi=(500, 500))
        self.minutiae[shade] = [
            types.SimpleNamespace(
                x=x,
                y=y,
                direction=math.radians(angle - 360 * (angle > 180)),
                quality=q / 100,
                type="E",
            )
            for x, y, angle, q, _ in rows
        ]

    def refused(self, message, *words):
        before = {path: path.read_bytes() for path in Path().rglob("*.*")}
        self.assertRaisesRegex(SystemExit, message, afis, *words)
        self.assertTrue(before == {path: path.read_bytes() for path in Path().rglob("*.*")})

    def test_the_whole_round(self):
        afis("enrol", "card0.png", "card1.png", "--subject", 7, "--fingers", "2,3")
        afis("enrol", "card2.png", "--subject", 8)
        self.refused("'again1.png' repeats print 1", "enrol", "card3.png", "again1.png")
        self.assertIn("'again2.png': hit\n  print 2 of subject 8", afis("search", "again2.png"))
        self.assertIn(": hit\n", afis("verify", "again0.png", "--subject", 7))
        self.assertIn(": no hit\n", afis("verify", "again0.png", "--subject", 8))

        said = afis("search", "mark1.png", "mark3.png", "--latent", "--keep", "--report", "a.html")
        self.assertIn("'mark1.png': candidate for an examiner\n  print 1 of", said)
        self.assertEqual(re.findall("Enrolled.*", said), ["Enrolled 'mark3.png' as print 3"])
        self.assertEqual(Path("a.html").read_text().count("<image "), 5)
        said = afis("enrol", "card3.png", "--report", "b.html")
        self.assertIn(
            "Reverse search with 'card3.png': candidate for an examiner\n  print 3,", said
        )
        modes = {path.stat().st_mode & 0o077 for path in Path().rglob("*.*[il]")}
        self.assertEqual(modes | {Path("bureau/images/0.png").stat().st_mode & 0o077}, {0})

        afis("erase", "--subject", 7)
        afis("erase", "--prints", 3)
        self.assertEqual(sorted(os.listdir("bureau/images")), ["2.png", "4.png"])
        self.assertNotIn(b"card0", Path("bureau/gallery.fpi").read_bytes())
        self.assertIn(": no hit\n", afis("search", "again0.png"))

    def test_mistakes_are_named_and_change_nothing(self):
        self.refused("gallery.fpi", "search", "card0.png")
        afis("enrol", "card0.png")
        Image.new("L", (80, 80)).save("unknown.tif")
        self.refused("unknown.tif: the file states no resolution", "enrol", "unknown.tif")
        self.refused("blank.png: ", "enrol", "card1.png", "blank.png")
        self.refused("absent.png", "enrol", "absent.png")
        self.refused("one position for each", "enrol", "card1.png", "--fingers", "1,2")
        self.refused("subject 9 is not enrolled", "verify", "card1.png", "--subject", 9)
        self.refused("card2.png: it exists", "enrol", "card1.png", "--report", "card2.png")
        self.assertIn(": hit", afis("search", "unknown.tif", "--resolution", 1000))


class Real(ScratchCase):
    def setUp(self):
        super().setUp()
        self.images = DATA / "samples/images"
        if not self.images.exists():
            self.skipTest(f"{self.images} is absent; set FPINDEX_DATA")
        if not importlib.util.find_spec("pyfing"):
            self.skipTest("pyfing is absent; it comes with the package's extra `images`")

    def test_each_second_impression_finds_its_mate(self):
        firsts, seconds = (sorted(self.images.glob(f"*_{take}.png")) for take in (1, 2))
        self.assertGreater(len(firsts), 1)
        afis("enrol", *firsts)
        # A turned image shows whether the angles run the right way.
        Image.open(seconds[-1]).transpose(Image.Transpose.ROTATE_90).save(
            "turned.tif", dpi=(500, 500)
        )
        best = re.findall(r": hit\n  print (\d+),", afis("search", *seconds, "turned.tif"))
        self.assertEqual(list(map(int, best)), [*range(len(firsts)), len(firsts) - 1])

    def test_angles_agree_with_a_record_from_another_extractor(self):
        record = DATA / "samples/an2k-standard/type-9-14-std.an2"
        theirs = fpindex.read(record)[0].to_array()
        pixels = np.frombuffer(record.read_bytes()[-1 - 800 * 768 : -1], np.uint8).reshape(768, 800)
        ours = MAIN.__globals__["extract"](Image.fromarray(pixels)).to_array()
        gaps = np.linalg.norm(ours[:, None, :2] - theirs[None, :, :2], axis=2)
        near = np.nonzero(gaps < 8)
        turns = abs((ours[near[0], 2] - theirs[near[1], 2] + 180) % 360 - 180)
        self.assertGreater(np.sum(turns < 25), 0.6 * len(theirs))
