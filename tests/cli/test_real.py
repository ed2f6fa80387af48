"""Public templates and real fingers, which are kept outside the project."""

import csv
import json
from collections import defaultdict

from harness import MCC_PAPER, TRIPLET_PAPER, CommandCase, record, simulated

# Each view's finger, its minutiae, and the first one's x, y and angle. Without the image's height,
# y is None.
ISO_EXAMPLE = [(7, 27, 100, 14, 112.5), (2, 22, 40, 93, 0)]
ANSI_EXAMPLE = [(7, 27, 100, 14, 112), (2, 22, 40, 93, 0)]
SAMPLES = {
    "iso2005/fmr.iso2005": ISO_EXAMPLE,
    "iso2005/Appendix-C2_Example.raw": ISO_EXAMPLE,
    "iso2005/iso19794p2v2005-sample.dat": ISO_EXAMPLE,
    "iso2005/iso-probe.dat": [(0, 38, 78, 13, 42.19)],
    "iso2005/iso-nonmatching.dat": [(0, 39, 116, 9, 30.94)],
    "iso2005/101_1.iso": [(0, 25, 165, 48, 150.47)],
    "iso2005/101_2.iso": [(0, 16, 143, 37, 136.41)],
    "iso2005/102_1.iso": [(0, 45, 130, 20, 18.28)],
    "iso2011/iso19794p2v2011-sample.dat": ISO_EXAMPLE,
    "ansi2004/ansi378v2004-sample.dat": [(7, 27, 100, 14, 160), (2, 22, 40, 93, 0)],
    "ansi2004/Appendix-B2_Example.raw": ANSI_EXAMPLE,
    "ansi2004/fmr.ansi2004": [*ANSI_EXAMPLE, (3, 28, 26, 216, 68)],
    "ansi2009/ansi378v2009-sample.dat": ANSI_EXAMPLE,
    "ansi2009/ansi378v2009am1-sample.dat": ANSI_EXAMPLE,
    "an2k-standard/type-9-14-std.an2": [(8, 48, 432.09, 368.39, 281)],
    "an2k-standard/type9-13.an2k": [(0, 28, 25.98, 216.45, 68)],
    "an2k-standard/type9.an2k": [(0, 28, 25.98, None, 68)],
    "an2k-standard/valid1.14.an2": [(10, 1, 492.13, None, 180)],
    "an2k-iafis/type-9-4-iafis.an2": [(8, 48, 432.09, 367.91, 281)],
    "an2k-m1/type-9-13-9-14-m1.an2": [(8, 48, 492, 260, 274), (8, 48, 432, 368, 280)],
    "an2k-m1/pass-type-9-14-m1.an2": [(8, 48, 432, 368, 280)],
    "an2k-efs/type9-efs.an2k": [
        (8, 60, 1096.26, 8.07, 186),
        (5, 35, 1357.87, 3.94, 196),
        (3, 68, 438.58, 152.95, 190),
        (10, 37, 12.99, 172.83, 11),
        (9, 54, 705.51, 25, 304),
        (7, 48, 1191.14, 386.61, 202),
        (2, 53, 469.69, 498.62, 359),
        (4, 59, 900.39, 16.93, 336),
    ],
    "xyt/1_1.xyt": [(0, 37, 14, None, 67)],
    "xyt/1_2.xyt": [(0, 47, 12, None, 56)],
    "xyt/nist-print.xyt": [(0, 193, 50, None, 56)],
    "xyt/nist-print-m1.xyt": [(0, 193, 50, 263, 56)],
    "min/nist-print.min": [(0, 193, 50, 263, 56.25)],
}
REFERENCE_PRINT = [
    "an2k-standard/type-9-14-std.an2",
    "an2k-iafis/type-9-4-iafis.an2",
    "an2k-m1/pass-type-9-14-m1.an2",
]


class Samples(CommandCase):
    def test_each_sample_gives_its_published_values(self):
        for name, views in SAMPLES.items():
            with self.subTest(name):
                options = ["--convention=nbis-m1"] if name.endswith("m1.xyt") else []
                prints = self.json("dump", self.data("samples") / name, *options)
                self.assertEqual(len(prints), len(views))
                for found, (finger, count, *first) in zip(prints, views):
                    self.assertEqual((found["finger"], len(found["minutiae"])), (finger, count))
                    for ours, theirs in zip(found["minutiae"][0].values(), first):
                        self.assertAlmostEqual(
                            ours, ours if theirs is None else theirs, delta=0.011
                        )

    def test_the_encodings_of_one_print_agree_and_find_each_other(self):
        paths = [self.data("samples") / name for name in REFERENCE_PRINT]
        first, *others = (each["minutiae"] for each in self.json("dump", *paths))
        for one, other in zip(first * 2, others[0] + others[1]):
            self.assertLessEqual(max(abs(one["x"] - other["x"]), abs(one["y"] - other["y"])), 1)
            self.assertLessEqual(abs((one["angle"] - other["angle"] + 180) % 360 - 180), 1)
        for path in paths:
            self.fpindex("build", "index", path, "-", "--force", stdin=simulated("rolled", 20))
            rows = self.tsv("search", "index", *paths, "--top=1")
            self.assertEqual([row["id"] for row in rows], ["0"] * 3)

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

    def test_files_without_finger_minutiae_say_so(self):
        messages = {
            "an2k-no-minutiae/valid1.1.an2": "extractor",
            "an2k-no-minutiae/sign_vec.an2": "no minutiae",
            "an2k-standard/valid1.15.an2": "palm",
            "xyt/nist-print-m1.xyt": "--convention",
        }
        for name, message in messages.items():
            self.refused(message, "dump", self.data("samples") / name)
        self.refused("PNG image", "dump", min(self.data("samples/images").glob("*.png")))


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
