"""The HTML reports, read back as a browser would."""

import base64
import json
import os
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import fpindex
import numpy as np
import wsq  # noqa: F401
from fpindex import report
from installation import run
from PIL import Image
from scratch import COMMAND, ScratchCase, simulated

HOSTILE = '"><script>alert(1)</script> $x^$ & \u202e\n'
SHOWN = '"><script>alert(1)</script> $x^$ & \\u202e\\n'
GALLERY, LATENTS = simulated("rolled", 12), simulated("latent", 14, take=1)


class Page(HTMLParser):
    def __init__(self, path="page.html"):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = "".join(self.words)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.words.append(data)

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    def marks(self):
        """For each picture, the tip and the root of each paired minutia's tail."""
        pictures = []
        for (before, _), (tag, attributes) in zip(self.tags, self.tags[1:]):
            if tag == "figure":
                pictures.append([])
            if (before, tag) == ("title", "path"):
                pictures[-1].append(re.findall(r"-?[\d.]+", attributes["d"])[:4])
        return [np.array(picture, float) for picture in pictures]


def command(*words, stdin=""):
    return run(sys.executable, "-m", "fpindex.report", *words, stdin=stdin)


class Search(ScratchCase):
    def setUp(self):
        super().setUp()
        self.prints = GALLERY[:]
        self.prints.subjects = np.arange(12) // 3
        self.prints.labels = [f"{number}.iso" for number in range(12)]
        self.index = fpindex.build("index", self.prints)

    def page(self, results, **options):
        report.write_search("page.html", results, replace=True, **options)
        return Page()

    def test_a_latent_is_a_candidate_and_a_full_print_a_hit(self):
        for probe, wording in (LATENTS[5], "candidate for an examiner"), (GALLERY[5], "hit"):
            results = self.index.search(probe, top=4, threshold=0.001)
            page = self.page(results, pictured=2)
            self.assertEqual(page.words.count(wording), 3)
            self.assertEqual("hit" in page.words, wording == "hit")
            self.assertNotIn("identif", page.text.lower())
            self.assertEqual((len(page.all("tr")), len(page.all("figcaption"))), (5, 4))
            self.assertEqual(len(page.marks()[0]), len(results.explain(0).pairs))

    def test_the_probe_and_its_image_are_moved_onto_the_candidate(self):
        rows = GALLERY[3].to_array()
        for mirrored in False, True:
            x, y, angle = rows[:, 1] + 30, 1100 - rows[:, 0], rows[:, 2] + 90
            moved = np.c_[1200 - x, y, 180 - angle] if mirrored else np.c_[x, y, angle]
            probe = fpindex.Print(moved, convention="iso", resolution=500, mirroring=2)
            results = self.index.search(probe, top=1)
            page = self.page(results, probe_images=lambda _: Image.new("L", (9, 9)))
            left, right, *_ = page.marks()
            self.assertGreater(len(left), 30)
            np.testing.assert_allclose(np.median(abs(left - right)), 0, atol=1)
            self.assertEqual("mirrored" in page.words, mirrored)

            transform = page.all("use")[0]["transform"]
            dx, dy, degrees = map(float, re.findall(r"-?[\d.]+", transform)[:3])
            places = moved[:, 0] * (-1 if "scale(-1 1)" in transform else 1) + 1j * moved[:, 1]
            places = places * np.exp(1j * np.radians(degrees)) + complex(dx, dy)
            np.testing.assert_allclose(places, rows[:, 0] + 1j * rows[:, 1], atol=2)

    def test_a_subject_is_shown_with_each_of_its_fingers(self):
        empty = fpindex.Print([], convention="iso", resolution=500)
        page = self.page(self.index.search_subject([LATENTS[6], empty, LATENTS[8]], top=1))
        self.assertIn("1. Subject 2", page.words)
        self.assertEqual(
            [w for w in page.words if re.match(r"Print \d", w)], ["Print 6", "Print 8"]
        )

    def test_a_search_that_did_not_run_is_no_miss(self):
        empty = fpindex.Print([], convention="iso", resolution=500)
        page = self.page(self.index.search_batch([empty], threshold=0.01))
        self.assertIn("not searched", page.words)
        self.assertNotIn("no hit", page.text)
        page = self.page(self.index.search(LATENTS[0], ids=[], threshold=0.01))
        self.assertIn("no hit", page.words)
        self.assertIn("not known", self.page(self.index.search(LATENTS[0], shortlist=True)).words)

    def test_labels_stay_text_and_nothing_is_fetched(self):
        self.prints.labels = [HOSTILE + os.fsdecode(b"\xff")] * 12
        results = fpindex.build("hostile", self.prints).search(self.prints[0], top=2)
        image = Image.new("L", (9, 9))
        page = self.page(results, title=HOSTILE, images=lambda _: image)
        self.assertEqual(page.all("script"), [])
        self.assertEqual(page.text.count(SHOWN), 9)
        self.assertEqual(len(page.all("image")), 1)
        self.assertGreaterEqual(len(page.all("use")), 2)
        for _, attributes in page.tags:
            self.assertRegex(attributes.get("href", "#"), "^(#|data:)")

    def test_the_file_is_private_and_written_whole_or_not_at_all(self):
        results, path = self.index.search(LATENTS[0], top=1), Path("page.html")
        path.write_text("old")
        path.chmod(0o644)
        self.assertRaises(fpindex.ExistsError, report.write_search, path, results)
        self.assertRaises(ZeroDivisionError, self.page, results, images=lambda _: 1 / 0)
        self.assertEqual((path.read_text(), len(os.listdir())), ("old", 2))
        self.page(results)
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        os.mkfifo("pipe")
        self.assertRaises(fpindex.ExistsError, report.write_search, "pipe", results, replace=True)

    def test_the_shell_finds_images_by_label(self):
        fpindex.write("mark.iso", LATENTS[4])
        os.makedirs("scans/deeper")
        Image.new("L", (60, 40), 9).save("scans/deeper/4.TIF", dpi=(1000, 1000))
        Image.new("L", (50, 50), 9).save("scans/mark.png", dpi=(500, 500))
        words = "search", "index", "mark.iso", "--output", "page.html", "--query-images", "scans"
        command(*words, "--images", "scans")
        self.assertEqual([image["width"] for image in Page().all("image")], ["50", "30"])
        self.assertRaisesRegex(RuntimeError, "page.html: it exists", command, *words)
        find, self.prints[5].label = report.images_in("scans"), "4.xyt"
        find(self.prints[4])
        self.assertRaisesRegex(ValueError, "several prints", find, self.prints[5])
        Path("scans/4.png").touch()
        self.assertRaisesRegex(ValueError, "both", report.images_in("scans"), self.prints[4])
        self.assertRaises(FileNotFoundError, report.images_in, "scams")


class Images(ScratchCase):
    def test_every_kind_of_file_gives_the_same_picture(self):
        ridges = (127.5 + 127.5 * np.sin(np.arange(300) / 1.5)).round() * np.ones((260, 1))
        grey, usual = Image.fromarray(ridges.astype(np.uint8)), {"dpi": (500, 500)}
        grey.save("plain.png", **usual)
        grey.convert("RGB").save("colour.tif", compression="tiff_lzw", **usual)
        grey.convert("P").save("palette.png", **usual)
        grey.resize((600, 260), Image.Resampling.LANCZOS).save("oblong.tif", dpi=(1000, 500))
        Image.fromarray((ridges * 16).astype(np.uint16)).save("deep.png", **usual)
        Image.merge("LA", [grey.point(lambda _: 0), grey.point(lambda v: 255 - v)]).save(
            "clear.png", **usual
        )
        grey.save("packed.wsq")
        for name in os.listdir():
            with self.subTest(name):
                self.assertLess(abs(np.asarray(report.read_image(name)) - ridges).mean(), 4)

    def test_doubtful_files_are_refused_by_name(self):
        image = Image.effect_noise((300, 300), 50)
        image.save("screen.png", dpi=(72, 72))
        image.save("silent.png")
        image.save("pages.tif", dpi=(500, 500), save_all=True, append_images=[image])
        Path("cut.png").write_bytes(Path("screen.png").read_bytes()[:999])
        Path("cut.wsq").write_bytes(b"\xff\xa0\xff\xa2")
        Path("text.png").write_text("no image")
        causes = {"screen": "72 dpi", "silent": "states no", "pages": "several", "text": "no PNG"}
        for path in Path().iterdir():
            with self.assertRaisesRegex(fpindex.Error, f"{path}: .*{causes.get(path.stem, '')}"):
                report.read_image(path)
        self.assertEqual(report.read_image("screen.png", 1000).size, (150, 150))


class Evaluation(ScratchCase):
    def test_the_figures_of_the_command_are_plotted(self):
        fpindex.build("index", GALLERY)
        fpindex.write("marks.iso", LATENTS)
        Path("mates.tsv").write_text("query\tid\n" + "".join(f"{n}\t{n}\n" for n in range(12)))
        said = run(
            COMMAND, "eval", "index", "marks.iso", "--mates", "mates.tsv", "--format", "json"
        )
        Path(HOSTILE.replace("/", "")).write_text(said, encoding="utf-16")
        command("eval", "-", HOSTILE.replace("/", ""), "--output", "page.html", stdin=said)
        page, figures = Page(), json.loads(said)
        self.assertEqual(page.all("script"), [])
        self.assertEqual(page.text.count(SHOWN.replace("/", "")), 4)
        self.assertIn(f"{figures['hit_rate_1']:.1f}%", page.text)
        self.assertEqual(Path("page.html").stat().st_mode & 0o777, 0o600)
        plots = [base64.b64decode(image["src"].split(",")[1]).decode() for image in page.all("img")]
        self.assertEqual(len(plots), 3)
        for plot in plots:
            self.assertEqual(len(re.findall(r"stroke: #(1d5c96|d55e00); stroke-width: 2", plot)), 2)

        figures["curves"]["fnir"] = []
        report.write_evaluation("page.html", {"shortlist": figures}, replace=True)
        self.assertIn("This was not measured", Page().text)
        self.assertRaisesRegex(ValueError, "need a name", report.write_evaluation, "x", figures)
        for wrong in [], {"curves": {}}, None:
            with self.assertRaisesRegex(fpindex.FormatError, "a.json: not the output"):
                report.write_evaluation("x", {"a.json": wrong})
