"""Labels and file names stay text."""

import os

from harness import TOO_FEW, CommandCase, simulated

ONE = simulated("plain", 1)
# A label, and how a table, TSV and JSON show it.
LABELS = [
    ("Zoë 中.iso".encode(), "Zoë 中.iso", "Zoë 中.iso", "Zoë 中.iso"),
    (b"101_1.iso", "101_1.iso", "101_1.iso", "101_1.iso"),
    (b"a\x1b[2J\x7f", r"a\x1b[2J\x7f", r"'a\x1b[2J\x7f", "a\x1b[2J\x7f"),
    (b"a\tb\r\nc", r"a\x09b\x0d\x0ac", r"'a\x09b\x0d\x0ac", "a\tb\r\nc"),
    ("a\x9b\u202e".encode(), r"a\xc2\x9b\xe2\x80\xae", r"'a\xc2\x9b\xe2\x80\xae", "a\x9b\u202e"),
    (b"a\xe9\xc0\xaf\xe2", r"a\xe9\xc0\xaf\xe2", r"'a\xe9\xc0\xaf\xe2", "a" + "\ufffd" * 4),
    (b'=A1&"\\x41"', r'=A1&"\x41"', r"'=A1&\x22\x5cx41\x22", r'=A1&"\x41"'),
    (b"a,@b", "a,@b", r"'a\x2c@b", "a,@b"),
    (b"007", "007", "'007", "007"),
]


class Text(CommandCase):
    def test_labels_in_each_format(self):
        self.fpindex("build", "index")
        for label, *_ in LABELS:
            self.fpindex("add", "index", "-", "--label", os.fsdecode(label), stdin=ONE)
        _, in_table, in_tsv, in_json = map(list, zip(*LABELS))
        self.assertEqual([each["label"] for each in self.json("list", "index")], in_json)
        for words in [("list", "index"), ("search", "index", self.write("one.iso", ONE))]:
            self.assertEqual([row["label"] for row in self.tsv(*words)], in_tsv)
            table, _ = self.fpindex(*words)
            for text in in_table:
                self.assertIn(f"  {text}\n", table)
        self.write(
            "listed", self.fpindex("list", "index", "--format=tsv")[0].replace("id", "print", 1)
        )
        self.build(ONE * len(LABELS), "--manifest=listed", name="again")
        self.assertEqual([row["label"] for row in self.tsv("list", "again")], in_tsv)

    def test_file_names_in_messages(self):
        name = os.fsdecode(b"a\x1b\xff\n")
        output, errors = self.fpindex("build", name, self.write(name + ".iso", TOO_FEW + ONE))
        self.assertRegex(output, r"^a\\x1b\\xff\\x0a: enrolled")
        self.assertRegex(errors, r"^fpindex: a[ -~]+\.iso: id 0 is unsearchable[ -~]*\n$")
        self.assertRegex(self.fpindex("info", name + "?", status=1)[1], r"^[ -~]*\n$")
