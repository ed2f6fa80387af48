from harness import CommandCase, record

FIRST = record([(300, 20, 64, 90), (5, 400, 255, 0)], [], impression=3)
SECOND = record([(7, 8, 0, 1)])


class Dump(CommandCase):
    def test_tsv_numbers_views_across_files_and_keeps_their_order(self):
        first = self.write("first.iso", FIRST)
        output, _ = self.fpindex("dump", first, "-", "--format=tsv", stdin=SECOND)
        expected = [
            "print x y angle type quality",
            "0 300.00 20.00 90.00 ending 90",
            "0 5.00 400.00 358.59 ending 0",
            "2 7.00 8.00 0.00 ending 1",
        ]
        self.assertEqual(output.splitlines(), [line.replace(" ", "\t") for line in expected])

    def test_json_keeps_a_print_with_no_minutiae(self):
        prints = self.json("dump", "-", stdin=FIRST + SECOND)
        self.assertEqual([len(each["minutiae"]) for each in prints], [2, 0, 1])
        self.assertEqual([each["impression"] for each in prints], [3, 3, 0])
        minutia = {"x": 7, "y": 8, "angle": 0, "type": "ending", "quality": 1}
        expected = {"print": 2, "finger": 2, "impression": 0, "minutiae": [minutia]}
        self.assertEqual(prints[2], expected)

    def test_the_table_is_aligned(self):
        header, first, second, remark = self.fpindex("dump", "-", stdin=FIRST)[0].splitlines()
        self.assertEqual({len(first), len(second)}, {len(header)})
        self.assertEqual(first.split(), ["0", "300.00", "20.00", "90.00", "ending", "90"])
        self.assertEqual(remark.split(), ["1", "no", "minutiae"])

    def test_numbering_goes_on_across_batches(self):
        rows = self.tsv("dump", "-", stdin=SECOND * 2500)
        self.assertEqual([int(row["print"]) for row in rows], list(range(2500)))

    def test_bad_input_is_named(self):
        cases = {
            f"bad.iso: record 1 at byte {len(FIRST)}: truncated": FIRST + SECOND[:-3],
            "bad.iso: record 0 at byte 0: the input is empty": b"",
            "found text": b"1 2 3\n",
            "no record of the input holds a finger view": record(),
        }
        for message, content in cases.items():
            with self.subTest(message):
                self.refused(message, "dump", self.write("bad.iso", content))
        self.refused("absent.iso: cannot open: No such file", "dump", "absent.iso")
        self.refused(". is a directory", "dump", ".")
