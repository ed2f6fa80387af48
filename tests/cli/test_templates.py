"""Inputs as people have them, and dump, convert and export."""

import os
import pty
from itertools import chain

from harness import CommandCase, record, simulated, split

FIRST = record([(300, 20, 64, 90), (5, 400, 255, 0)], [], impression=3)
SECOND = record([(7, 8, 0, 1)])
THREE = simulated("plain", 3)


class TemplatesCase(CommandCase):
    def minutiae(self, *words, **options):
        return [each["minutiae"] for each in self.json("dump", *words, **options)]


class Dump(TemplatesCase):
    def test_tsv_numbers_views_across_files_and_keeps_their_order(self):
        first = self.write("first.iso", FIRST)
        output, _ = self.fpindex("dump", first, "-", "--format=tsv", stdin=SECOND)
        expected = [
            "print x y angle type quality",
            "0 300.00 20.00 90.00 ending 90",
            "0 5.00 400.00 358.593750 ending 0",
            "1     ",
            "2 7.00 8.00 0.00 ending 1",
        ]
        self.assertEqual([" ".join(line.split("\t")[:6]) for line in output.splitlines()], expected)

    def test_json_keeps_a_print_with_no_minutiae(self):
        prints = self.json("dump", self.write("a.iso", FIRST + SECOND))
        self.assertEqual([len(each["minutiae"]) for each in prints], [2, 0, 1])
        self.assertEqual([each["impression"] for each in prints], [3, 3, 0])
        minutia = {"x": 7, "y": 8, "angle": 0, "type": "ending", "quality": 1}
        expected = {"print": 2, "finger": 2, "impression": 0, "label": "a.iso"}
        self.assertEqual(prints[2], {**expected, "minutiae": [minutia]})

    def test_the_table_is_aligned(self):
        lines = self.fpindex("dump", "-", stdin=FIRST)[0].splitlines()
        self.assertEqual([len(line) for line in lines], [len(lines[0])] * 4)
        self.assertEqual(lines[1].split()[:6], ["0", "300.00", "20.00", "90.00", "ending", "90"])

    def test_it_reads_back(self):
        self.write("prints.iso", FIRST + SECOND + THREE)
        for name in ["table", "tsv"]:
            text, _ = self.fpindex("dump", "prints.iso", "--format", name)
            self.assertEqual(self.minutiae("-", stdin=text.encode()), self.minutiae("prints.iso"))

    def test_numbering_goes_on_across_batches(self):
        prints = self.json("dump", "-", stdin=SECOND * 2048)
        self.assertEqual([each["print"] for each in prints], list(range(2048)))


class Inputs(TemplatesCase):
    def test_a_folder_or_a_list_may_mix_formats(self):
        self.write("in/b.iso", SECOND)
        self.write("in/a.csv", "x;y;angle;convention\n1;2;3;iso\n")
        self.write("in/c d.iso", FIRST)
        expected = self.minutiae("in/a.csv", "in/b.iso", "in/c d.iso")
        self.assertEqual([len(each) for each in expected], [1, 1, 2, 0])
        self.assertEqual(self.minutiae("in"), expected)
        for paths in ["\ufeffin/b.iso\r\n\r\nin/c d.iso", "in/b.iso\0in/c d.iso\0"]:
            listed = self.minutiae("in/a.csv", "--files-from=-", stdin=paths.encode())
            self.assertEqual(listed, expected)
        self.refused("names no file", "build", "index", "--files-from", self.write("list", "\n"))
        self.refused("UTF-16", "dump", "--files-from=-", stdin="in/b.iso".encode("utf-16"))

    def test_options_say_what_a_file_does_not(self):
        def first(*words):
            return list(self.minutiae(*words)[0][0].values())[:3]

        self.write("a.xyt", "100 200 45 50\n10 20 30 50\n")
        self.refused("--convention", "dump", "a.xyt")
        self.assertEqual(first("a.xyt", "--convention=nbis-m1"), [100, 200, 90])
        self.assertEqual(first("a.xyt", "--convention=iso", "--resolution=1000"), [50, 100, 45])
        self.write("card", bytes([127, 254, 0x40 | 16]))
        self.assertEqual(first("card", "--input-format=iso-card-compact"), [250, 500, 90])
        self.refused("nonesuch", "dump", "card", "--input-format=nonesuch")

    def test_notes_of_the_reader_are_warnings(self):
        self.write("a.iso", SECOND)
        _, errors = self.fpindex("dump", "--manifest", self.write("m", "file,colour\na.iso,red\n"))
        self.assertRegex(errors, "^fpindex: m: .*colour")

    def test_bad_input_is_named(self):
        cases = {
            f"bad.iso: record 1 at byte {len(FIRST)}: truncated": FIRST + SECOND[:-3],
            "empty": b"",
            "finger view": record(),
        }
        for message, content in cases.items():
            with self.subTest(message):
                self.refused(message, "dump", self.write("bad.iso", content))
        self.refused("absent.iso: cannot open: No such file", "dump", "absent.iso")


class Writing(TemplatesCase):
    def test_convert_takes_the_format_from_the_name_or_the_option(self):
        expected = self.minutiae(self.write("prints.iso", THREE))
        outputs = {"a.ISO": "iso-2005", "a.ansi": "ansi-2004", "a.tsv": "tsv"}
        for name, kind in outputs.items():
            self.assertIn("prints: 3", self.fpindex("convert", "prints.iso", "-o", name)[0])
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)
            found = self.minutiae(name, "--input-format", kind)
            self.assertEqual(list(map(len, found)), list(map(len, expected)))
            for ours, theirs in zip(chain(*found), chain(*expected)):
                self.assertEqual({**ours, "angle": 0}, {**theirs, "angle": 0})
                self.assertLessEqual(abs((ours["angle"] - theirs["angle"] + 1) % 360 - 1), 1)
        with open(self.folder / "piped", "wb") as file:
            self.fpindex("convert", "prints.iso", "-o-", "--format=ansi", stdout=file)
        self.assertEqual(self.read("piped"), self.read("a.ansi"))

    def test_an_export_builds_the_same_gallery(self):
        self.build(THREE, "--first-id=5", "--subject=9", "--tags=0x10", "--label", "=1+1\t")
        self.fpindex("remove", "index", 6)
        self.fpindex("export", "index", "--output=all.tsv")
        self.assertEqual((self.folder / "all.tsv").stat().st_mode & 0o777, 0o600)
        self.fpindex("build", "again", "all.tsv")
        self.assertEqual(self.json("list", "again"), self.json("list", "index"))
        self.fpindex("export", "index", "--output=one.iso", "--ids=-", stdin=b"7")
        self.assertEqual(self.minutiae("one.iso"), self.minutiae("-", stdin=split(THREE)[2]))

    def test_nothing_is_written_over_by_accident(self):
        self.build(THREE, name="index.iso")
        self.write("old.iso", SECOND)
        self.write("in/a.iso", SECOND)
        self.write("m", "file\nold.iso\n")
        self.refused("--force replaces it", "convert", "gallery.iso", "-o", "old.iso")
        refusals = {
            "convert gallery.iso -o ./gallery.iso": "is also an input",
            "convert in -o in/a.iso": "is also an input",
            "convert --manifest m -o old.iso": "the manifest may name it",
            "convert gallery.iso -o index.iso": "holds an index",
            "convert gallery.iso m -o old.iso": "m: ",
            "export index.iso -o index.iso": "is also an input",
            "calibrate index.iso -o old.iso": "does not hold a calibration",
        }
        for words, message in refusals.items():
            self.refused(message, *words.split(), "--force")
        self.fpindex("convert", "gallery.iso", "-o", "old.iso", "--force")
        self.assertEqual(len(self.minutiae("old.iso")), 3)

    def test_records_stay_off_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.refused("terminal", "convert", "-", "-o-", "--format=iso", stdout=terminal, status=2)
