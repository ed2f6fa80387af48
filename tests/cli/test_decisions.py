"""Thresholds, calibration, explanations and compare."""

import cmath
import math

from harness import TOO_FEW, CommandCase, record, simulated, split

GALLERY = simulated("rolled", 20)
MATE, *_, STRANGER = split(simulated("rolled", 21, take=1))
POINTS = [(100 + i * i * 7 % 290, 100 + i * 53 % 270, i * 40 % 256, 50) for i in range(30)]
# Turned by 90 degrees, shifted, and listed backwards.
MOVED = [(y + 10, 600 - x, (angle + 64) % 256, 50) for x, y, angle, _ in reversed(POINTS)]


class Threshold(CommandCase):
    def test_each_query_gets_a_decision(self):
        self.build(GALLERY)
        words = ["search", "index", self.write("queries.iso", MATE + STRANGER + TOO_FEW)]
        answers = self.json(*words, "--threshold=0.1%", status=3)
        self.assertEqual([each["decision"] for each in answers], ["hit", "no hit", "not searched"])
        for each in answers[0]["candidates"] + answers[1]["candidates"]:
            self.assertEqual(each["passes"], each["rate"] <= 0.001)
            self.assertEqual(each["decision"], "hit" if each["passes"] else "no hit")
        self.assertEqual(self.json(*words, "--threshold=0.001", status=3), answers)
        table, _ = self.fpindex(*words, "--threshold=0.1%", status=3)
        self.assertRegex(table, r"(?s)0  hit\n.* 1  no hit\n.* 2  NOT SEARCHED")
        self.assertTrue(answers[0]["candidates"][0]["extrapolated"])
        self.assertRegex(table, r"(?s)\d\* +yes .*\n\* extrapolated")
        self.assertNotIn("decision", self.json(*words, status=3)[0])

    def test_so_does_one_with_no_candidates(self):
        self.fpindex("build", "index")
        words = ["search", "index", self.write("queries.iso", MATE + TOO_FEW), "--threshold=1%"]
        rows = [(r["query"], r["id"], r["query_decision"]) for r in self.tsv(*words, status=3)]
        self.assertEqual(rows, [("0", "", "no hit"), ("1", "", "not searched")])
        self.assertIn("0  no hit", self.fpindex(*words, status=3)[0])

    def test_a_latent_on_either_side_is_for_an_examiner(self):
        self.build(GALLERY)
        self.build(GALLERY, "--latent", name="cases")
        self.write("mate.iso", MATE)
        for words in [
            "search index mate.iso --latent",
            "search cases mate.iso",
            "compare mate.iso gallery.iso --latent",
        ]:
            for name in ["table", "tsv", "json"]:
                output, _ = self.fpindex(*words.split(), "--threshold=0.01%", "--format", name)
                self.assertIn("examiner", output)
                self.assertNotIn("hit", output.replace("no hit", ""))

    def test_a_hit_does_not_make_one_of_a_latent_beside_it(self):
        self.build(GALLERY)
        self.fpindex("add", "index", "-", "--latent", stdin=split(GALLERY)[0])
        words = ["search", "index", self.write("mate.iso", MATE), "--threshold=1%", "--top=2"]
        decisions = {row["id"]: row["decision"] for row in self.tsv(*words)}
        self.assertEqual(decisions["0"], "hit")
        self.assertIn("examiner", decisions["20"])
        self.assertRegex(self.fpindex(*words)[0], r" 20 .*\n.*a latent: .*examiner")


class Calibrate(CommandCase):
    def test_own_rates_replace_the_built_in_ones(self):
        def rates(*options):
            rows = self.tsv("search", "index", "-", *options, stdin=STRANGER)
            return [row["rate"] for row in rows]

        self.build(simulated("plain", 60))
        self.assertIn(
            "latents keep the built-in", self.fpindex("calibrate", "index", "-o", "own")[0]
        )
        self.assertNotEqual(rates("--calibration=own"), rates())
        self.assertEqual(rates("--calibration=own", "--latent"), rates("--latent"))
        self.write("mates", "".join(f"{i} {i}\n" for i in range(60)))
        words = [
            "calibrate",
            "index",
            self.write("l.iso", simulated("latent", 60, 1)),
            "-o",
            "own",
        ]
        self.refused("--force replaces it", *words)
        output, _ = self.fpindex(*words, "--mates=mates", "--force")
        self.assertIn(f"with a latent: {60 * 59},", output)
        self.assertNotEqual(rates("--calibration=own", "--latent"), rates("--latent"))

    def test_mistakes(self):
        self.build(MATE * 2)
        self.refused("too few strangers", "calibrate", "index", "-o", "own")
        self.refused("gallery.iso", "search", "index", "-", "--calibration=gallery.iso")


class Explain(CommandCase):
    def check(self, match):
        self.assertEqual(sorted(match["pairs"]), [[i, 29 - i] for i in range(30)])
        turn = cmath.rect(1, -math.radians(match["rotation"]))  # y grows downwards
        for probe, candidate in match["pairs"]:
            moved = complex(*POINTS[probe][:2]) * turn + complex(match["shift_x"], match["shift_y"])
            self.assertLess(abs(moved - complex(*MOVED[candidate][:2])), 1.5)

    def test_a_search_and_compare_give_the_same_match(self):
        self.build(GALLERY + record(MOVED))
        words = ["search", "index", self.write("a.iso", record(POINTS)), "--explain", "--top=1"]
        (candidate,) = self.json(*words)[0]["candidates"]
        self.check(candidate["matches"][0])
        compare = ["compare", "a.iso", self.write("b.iso", record(MOVED))]
        (match,) = self.json(*compare, "--threshold=0.01%")
        self.check(match)
        self.assertEqual((match["score"], match["decision"]), (candidate["score"], "hit"))
        self.assertLess(match["rate"], candidate["rate"])
        pairs = " ".join(f"{probe}={other}" for probe, other in match["pairs"])
        self.assertEqual(self.tsv(*compare)[0]["pairs"], pairs)
        self.assertEqual(len(self.tsv(*words)), 1)
        for each in [words, compare]:
            self.assertRegex(self.fpindex(*each)[0], r"rotation 90.0, shift .*, 30 pairs: \d+=\d+")

    def test_a_mirrored_match_says_so(self):
        self.build(GALLERY + record(POINTS))
        rows = (f"{500 - x},{y},{(180 - a * 360 / 256) % 360},iso,2\n" for x, y, a, _ in POINTS)
        self.write("markup.csv", "x,y,angle,convention,mirroring\n" + "".join(rows))
        words = ["search", "index", "markup.csv", "--top=1"]
        (row,) = self.tsv(*words)
        self.assertEqual((row["id"], row["mirrored"]), ("20", "1"))
        self.assertIn("mirror image", self.fpindex(*words)[0])
        self.assertIn("mirrored, rotation", self.fpindex(*words, "--explain")[0])

    def test_each_print_meets_each(self):
        self.write("a.iso", MATE + STRANGER)
        self.write("b.iso", split(GALLERY)[0] + TOO_FEW)
        rows = self.json("compare", "a.iso", "b.iso", "--threshold=0.01%", status=3)
        expected = [(0, 0, "hit"), (0, 1, "not compared"), (1, 0, "no hit"), (1, 1, "not compared")]
        self.assertEqual([(row["a"], row["b"], row["decision"]) for row in rows], expected)
        self.refused("absent", "compare", "a.iso", "absent")
