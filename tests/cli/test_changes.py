"""add, remove, compact, backup and list."""

import signal

from harness import CommandCase, allow_sigint, simulated, split, tenprint

PRINTS = split(simulated("plain", 8))
FOUR = b"".join(PRINTS[:4])


class Add(CommandCase):
    def add(self, prints, *options):
        return self.fpindex("add", "index", "-", *options, stdin=prints)[0]

    def test_an_empty_index_grows_and_ids_are_not_used_again(self):
        self.assertIn("empty index", self.fpindex("build", "index")[0])
        self.assertEqual((self.ids(), self.tsv("search", "index", "-", stdin=FOUR)), ([], []))
        self.assertIn("enrolled ids 0 to 3 ", self.add(FOUR, "--sequence=41"))
        self.fpindex("remove", "index", 3)
        self.assertIn("enrolled id 4 ", self.add(PRINTS[7]))
        self.assertEqual(self.json("add", "index", "-", stdin=PRINTS[5] * 2)["ids"], "5 to 6")
        self.assertEqual(self.best_ids(PRINTS[7] + PRINTS[1]), [4, 1])
        info = self.json("info", "index")
        self.assertEqual((info["prints"], info["next_id"], info["sequence"]), (6, 7, 41))

    def test_an_empty_index_keeps_its_first_id(self):
        self.fpindex("build", "index", "--first-id=500")
        self.assertEqual(self.ids(), [])
        self.assertIn("enrolled id 500 ", self.add(PRINTS[0]))

    def test_an_id_is_replaced_only_on_request(self):
        self.build(FOUR)
        words = ["add", "index", self.write("new.iso", PRINTS[7])]
        self.refused("--replace replaces it", *words, "--first-id=2")
        self.refused("--replace needs --first-id", *words, "--replace")
        self.fpindex(*words, "--first-id=2", "--replace")
        self.assertEqual((self.ids(), self.best_ids(PRINTS[7])), ([0, 1, 2, 3], [2]))

    def test_attributes_come_from_records_manifests_and_options(self):
        self.build(tenprint(*PRINTS[:2]))
        self.write("a.iso", PRINTS[2])
        self.write("m.csv", "file,id,subject,finger,tags,label\na.iso,20,7,left thumb,2,Ann\n")
        self.fpindex("add", "index", "--manifest=m.csv", "--impression=rolled")
        self.add(PRINTS[3], "--subject=8", "--finger=3", "--tags=0xf0", "--label=B", "--latent")
        names = ["id", "subject", "finger", "impression", "tags", "label"]
        card = str(9 * 10**18)
        expected = [
            [0, card, 1, 0, 0, "gallery.iso"],
            [1, card, 2, 0, 0, "gallery.iso"],
            [20, 7, 6, 1, 2, "Ann"],
            [21, 8, 3, 4, 240, "B"],
        ]
        listed = self.json("list", "index")
        self.assertEqual([[each[name] for name in names] for each in listed], expected)
        self.assertEqual(listed[3]["minutiae"], PRINTS[3][27])
        self.assertEqual(self.json("info", "index")["latents"], 1)

    def test_a_bad_record_commits_nothing_or_is_skipped_in_place(self):
        self.build(FOUR)
        self.write("a.iso", PRINTS[4] + PRINTS[5][:-9])
        words = ["add", "index", "a.iso", self.write("b.iso", PRINTS[6])]
        self.refused("a.iso: record 1", *words)
        output, errors = self.fpindex(*words, "--skip-bad")
        self.assertIn("skipped print 1: a.iso: record 1", errors)
        self.assertIn("ids 4, 6 (prints: 2, unsearchable: 0, skipped: 1)", output)
        self.assertEqual((self.ids(), self.best_ids(PRINTS[6])), ([0, 1, 2, 3, 4, 6], [6]))
        self.refused("every record", "add", "index", "-", "--skip-bad", stdin=PRINTS[5][:-9])
        self.refused("gallery.iso", "add", "gallery.iso", "b.iso")

    def test_a_writer_shuts_out_writers_only_and_ctrl_c_commits_nothing(self):
        self.build(FOUR)
        with self.start("add", "index", "-", preexec_fn=allow_sigint) as writer:
            writer.stdin.write(FOUR * 100)  # more than a pipe holds: it has the lock
            writer.stdin.flush()
            for words in ["add index gallery.iso", "remove index 0", "compact index"]:
                self.refused("index", *words.split(), "--wait=10ms", status=6)
            self.fpindex("backup", "index", "copy")
            self.assertEqual(self.best_ids(PRINTS[2], name="copy"), [2])
            with self.start("remove", "index", 0) as waiting:
                writer.send_signal(signal.SIGINT)
                writer.communicate()
                waiting.communicate()
        self.assertEqual((writer.returncode, waiting.returncode), (-signal.SIGINT, 0))
        self.assertEqual(self.ids(), [1, 2, 3])


class Remove(CommandCase):
    def setUp(self):
        super().setUp()
        rows = "".join(f"{i},{i // 2},Name{i}\n" for i in range(8))
        self.build(b"".join(PRINTS), "--manifest", self.write("m", "print,subject,label\n" + rows))

    def test_by_id_and_subject_then_erased_by_compact(self):
        words = ["remove", "index", 1, 1, "--subject=2", "--subject=3", "--sequence=9"]
        self.assertRegex(self.fpindex(*words)[0], "removed 5 of 8 .*compact` erases")
        self.assertEqual(self.ids(), [0, 2, 3])
        info = self.json("info", "index")
        self.assertEqual((info["removed"], info["sequence"]), (5, 9))
        self.assertIn(b"Name5", self.read("index"))
        self.fpindex("backup", "index", "copy")
        self.assertIn("prints: 3", self.fpindex("compact", "index")[0])
        self.assertEqual(set(self.files()), {"gallery.iso", "m", "index", "copy"})
        for name in ["index", "copy"]:
            self.assertNotIn(b"Name5", self.read(name))
            self.assertEqual(self.ids(name=name), [0, 2, 3])

    def test_a_failed_compaction_is_told_after_the_commit(self):
        labels = self.write("m", "print,label\n" + "".join(f"{i},Name{i}\n" for i in range(600)))
        self.fpindex("build", "large", "-", "--manifest", labels, stdin=FOUR * 150)
        self.write("large", (self.folder / "large").read_bytes().replace(b"Name123", b"Nine123"))
        _, errors = self.fpindex("remove", "large", *range(310, 600))
        self.assertIn("large: committed, but compacting it failed", errors)
        info = self.json("info", "large")
        self.assertEqual((info["prints"], bool(info["compaction_status"])), (310, True))

    def test_one_that_is_absent_keeps_all(self):
        self.refused("nothing was removed", "remove", "index", 1, 99)
        self.refused("nothing was removed", "remove", "index", 1, "--subject=99")

    def test_ids_are_read_however_the_file_was_saved(self):
        files = [
            "2\n3",
            "2\r\n3\r\n".encode("utf-16"),
            "\ufeff2\r\n\r\n 3 \r\n",
            '"2",\r"3",\r',
            'To erase, by Friday\n\nName;Subject;ID\nO\'Neil;1;2\n;;\n"Ng; Li";1;3.0\n',
            'id,note\n2,"see ""case""\n7"\n3,5" wide\n',
            "# a remark\nId\n3\n2\n",
            *(
                self.fpindex("list", "index", "--subject=1", "--format", f)[0]
                for f in ["table", "tsv"]
            ),
        ]
        for content in files:
            with self.subTest(content):
                self.assertEqual(self.ids("--ids", self.write("ids", content)), [2, 3])
        self.fpindex("remove", "index", "--ids=ids")
        self.assertEqual(self.ids(), [0, 1, 4, 5, 6, 7])

    def test_doubtful_ids_remove_nobody(self):
        faults = {
            "subject\n1\n2\n": "line 1 is neither a header",
            "1,2\n3,4\n": 'line 1: "1,2" is no id',
            "id\r\n1\r\n1.2E+18\r\n": 'line 3: the id "1.2E+18" is not exact',
            "name,id\nAnn\n": "line 2",
            "1\nsubject\n2\n": "line 2",
            "id\n1\0\n2\n": "binary",
            "\n": "lists no id",
        }
        for content, message in faults.items():
            self.refused(message, "remove", "index", "--ids", self.write("ids", content))

    def test_a_backup_replaces_only_an_index_and_only_by_force(self):
        self.refused("is also an input", "backup", "index", "./index", "--force")
        self.refused("does not hold an index", "backup", "index", "gallery.iso", "--force")
        self.fpindex("build", "copy")
        self.refused("--force replaces it", "backup", "index", "copy")
        self.fpindex("backup", "index", "copy", "--force")
        self.assertEqual(self.json("list", "copy"), self.json("list", "index"))
