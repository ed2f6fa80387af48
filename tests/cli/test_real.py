"""Public templates and real fingers, which are kept outside the project."""

import csv
import json
from collections import defaultdict

from harness import MCC_PAPER, TRIPLET_PAPER, CommandCase, record

# Minutiae in each view, and the first one's x, y and angle.
STANDARD_EXAMPLE = [(27, 100, 14, 112.5), (22, 40, 93, 0)]
SAMPLES = {
    "fmr.iso2005": STANDARD_EXAMPLE,
    "Appendix-C2_Example.raw": STANDARD_EXAMPLE,
    "iso19794p2v2005-sample.dat": STANDARD_EXAMPLE,
    "iso-probe.dat": [(38, 78, 13, 42.19)],
    "iso-nonmatching.dat": [(39, 116, 9, 30.94)],
    "101_1.iso": [(25, 165, 48, 150.47)],
    "101_2.iso": [(16, 143, 37, 136.41)],
    "102_1.iso": [(45, 130, 20, 18.28)],
}


class Samples(CommandCase):
    def test_iso_samples_singly_and_concatenated(self):
        paths = [self.data("samples/iso2005") / name for name in SAMPLES]
        prints = self.json("dump", *paths)
        views = [each["minutiae"] for each in prints]
        found = [(len(view), view[0]["x"], view[0]["y"], view[0]["angle"]) for view in views]
        self.assertEqual(found, [view for sample in SAMPLES.values() for view in sample])
        joined = b"".join(path.read_bytes() for path in paths)
        self.assertEqual(self.json("dump", "-", stdin=joined), prints)

    def test_every_minutia_agrees_with_an_independent_parser(self):
        path = self.data("samples/iso2005/iso19794p2v2005-sample.dat")
        views = json.loads(path.with_suffix(".json").read_text())["fingerprints"]
        expected = [minutia for view in views for minutia in view["minutiae"]]
        found = [minutia for each in self.json("dump", path) for minutia in each["minutiae"]]
        self.assertEqual(len(found), len(expected))
        for ours, theirs in zip(found, expected):
            self.assertEqual((ours["x"], ours["y"]), (theirs["positionX"], theirs["positionY"]))
            self.assertAlmostEqual(ours["angle"], theirs["angle"] * 360 / 256, delta=0.006)
            self.assertEqual(ours["type"], theirs["type"].lower().replace("other", "unknown"))
            self.assertEqual(ours["quality"], theirs["quality"])

    def test_other_formats_are_named(self):
        kinds = {
            "ansi*/*": "ANSI INCITS 378",
            "iso2011/*": "ISO 19794-2:2011",
            "an2k*/*": "ANSI/NIST",
            "images/001*": "PNG image",
            "xyt/*": "text",
        }
        for pattern, kind in kinds.items():
            paths = [path for path in self.data("samples").glob(pattern) if path.suffix != ".json"]
            self.assertTrue(paths)
            for path in paths:
                self.refused(kind, "dump", path)


class RealFingers(CommandCase):
    def pairs(self, count):
        """The first two impressions of the first fingers that have two, as records."""
        fingers = defaultdict(lambda: defaultdict(list))
        with self.data("benchmark/data/plain-minex3.csv").open() as file:
            for finger, take, x, y, angle, quality in list(csv.reader(file))[1:]:
                minutia = (int(x), int(y), round(int(angle) * 256 / 360) % 256, int(quality))
                fingers[finger][take].append(minutia)
        takes = [list(each.values()) for each in fingers.values() if len(each) > 1][:count]
        return [[record(each[take][:255]) for each in takes] for take in [0, 1]]

    def test_most_mates_are_in_the_top_20_of_100(self):
        gallery, queries = self.pairs(100)
        self.write("queries.iso", b"".join(queries))
        self.write("mates", "".join(f"{i} {i}\n" for i in range(100)))
        rates = {}
        for options in [MCC_PAPER, TRIPLET_PAPER, ()]:
            self.build(b"".join(gallery), "--force", *options)
            report = self.json("eval", "index", "queries.iso", "--mates", "mates")
            self.assertEqual((report["prints"], report["mated_queries"]), (100, 100))
            rates[options] = report["hit_rate_20"]
        self.assertGreaterEqual(min(rates.values()), 75, rates)
        self.assertEqual(rates[()], max(rates.values()), rates)
