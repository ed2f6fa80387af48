import itertools
import os
import struct

from harness import (
    MCC_PAPER,
    TOO_FEW,
    TRIPLET_PAPER,
    CommandCase,
    record,
    simulated,
    split,
    tenprint,
)

GALLERY = simulated("rolled", 30)
QUERIES = simulated("plain", 4, take=1)


class Search(CommandCase):
    def test_each_profile_ranks_most_mates_first(self):
        for options in [(), MCC_PAPER, TRIPLET_PAPER]:
            with self.subTest(options):
                self.build(GALLERY, "--force", *options)
                best = self.best_ids(simulated("rolled", 12, take=1))
                self.assertGreaterEqual(sum(mate == found for mate, found in enumerate(best)), 9)

    def test_the_formats_agree_and_list_the_best_first(self):
        self.build(GALLERY)
        words = ["search", "index", self.write("queries.iso", QUERIES), "--effort=exhaustive"]
        rows = self.tsv(*words)
        self.assertEqual(list(rows[0])[:4], ["query", "rank", "id", "score"])
        lines = self.fpindex(*words)[0].splitlines()
        self.assertEqual(lines[1].split(), ["0", "from:", "queries.iso"])
        table = [line.split()[:4] for line in lines[2:] if not line.startswith("*")]
        self.assertEqual(table, [list(row.values())[:4] for row in rows])
        listed = []
        for answer in self.json(*words):
            scores = [each["score"] for each in answer["candidates"]]
            self.assertEqual(scores, sorted(scores, reverse=True))
            listed += [[answer["query"], *each.values()][:4] for each in answer["candidates"]]
        self.assertEqual(listed, [[float(cell) for cell in row] for row in table])

    def test_top_cuts_the_list(self):
        one = simulated("plain", 1)
        self.build(one * 25)
        for options, count in [((), 20), (("--top", 3), 3), (("--top", 2**32 - 1), 25)]:
            rows = self.tsv("search", "index", "-", *options, stdin=one)
            expected = [(str(i + 1), str(i)) for i in range(count)]
            self.assertEqual([(row["rank"], row["id"]) for row in rows], expected)

    def test_threads_and_simd_do_not_change_the_answer(self):
        self.build(simulated("plain", 6))
        words = ["search", "index", self.write("queries.iso", simulated("latent", 24, take=1))]
        plain = self.tsv(*words, "--threads=1", env={**os.environ, "FPINDEX_SIMD": "portable"})
        self.assertGreater(len(plain), 24)
        self.assertEqual(self.tsv(*words, "--threads=3"), plain)

    def test_rotation_limits_the_search(self):
        self.build(GALLERY)
        minutiae = self.json("dump", "gallery.iso")[9]["minutiae"]
        points = [(int(m["x"]), int(m["y"]), round(m["angle"] * 256 / 360)) for m in minutiae]
        turned = record([(y, 1024 - x, (angle + 64) % 256, 60) for x, y, angle in points])
        self.assertEqual(self.best_ids(turned), [9])
        self.assertEqual(self.best_ids(turned, "--rotation", 100), [9])
        free, limited = (
            self.tsv("search", "index", "-", "--rotation", degrees, stdin=turned)
            for degrees in [100, 30]
        )
        self.assertTrue(all(float(row["score"]) < float(free[0]["score"]) / 2 for row in limited))

    def test_the_ridge_counts_of_a_latent_are_ignored(self):
        minutiae = [(i * i * 7 % 190, i * 53 % 170, i * 40 % 256, 50) for i in range(15)]

        def counted(ridges, impression=0):
            pairs = itertools.combinations(range(1, 16), 2)
            triples = b"".join(bytes([*pair, ridges]) for pair in pairs)
            area = struct.pack(">HHx", 1, 5 + len(triples)) + triples
            return record(minutiae, impression=impression, extended=area)

        def found(query, *options):
            return [row["id"] for row in self.tsv("search", "index", "-", *options, stdin=query)]

        self.build(counted(2) + counted(6), *TRIPLET_PAPER)
        self.assertEqual(found(counted(6)), ["1"])
        self.assertEqual(found(counted(6), "--latent"), ["0", "1"])
        self.assertEqual(found(counted(6, impression=7)), ["0", "1"])

    def test_an_unsearchable_query_is_not_a_miss(self):
        self.build(GALLERY)
        words = ["search", "index", self.write("queries.iso", TOO_FEW + QUERIES)]
        table, errors = self.fpindex(*words, status=3)
        self.assertIn("queries.iso: query 0 is unsearchable: it has fewer than 3", errors)
        self.assertIn("0  NOT SEARCHED: it has fewer than 3", table)
        answers = self.json(*words, status=3)
        self.assertEqual([each["status"] for each in answers], ["unsearchable"] + ["ok"] * 4)
        self.assertIn("fewer than 3", answers[0]["reason"])
        self.assertEqual(answers[4]["candidates"][0]["id"], 3)

    def test_swapped_operands_are_pointed_out(self):
        self.build(GALLERY)
        self.refused("the index comes first", "search", "gallery.iso", "index")

    def test_large_ids_stay_exact(self):
        self.build(GALLERY, "--first-id", 2**53 - 2)
        self.assertEqual(self.best_ids(QUERIES), [2**53 - 2, 2**53 - 1, str(2**53), str(2**53 + 1)])
        self.build(QUERIES, "--first-id", 2**64 - 4, "--force")
        rows = self.tsv("search", "index", "gallery.iso", "--top=1")
        self.assertEqual([int(row["id"]) for row in rows], list(range(2**64 - 4, 2**64)))

    def test_a_skipped_query_keeps_its_number_and_is_not_a_miss(self):
        self.build(GALLERY)
        self.write("cut.iso", split(QUERIES)[0][:-9])
        words = ["search", "index", "cut.iso", self.write("queries.iso", QUERIES)]
        self.refused("cut.iso", *words)
        answers = self.json(*words, "--skip-bad", status=3)
        self.assertIn("cut.iso", answers[0]["reason"])
        self.assertEqual([each["candidates"][0]["id"] for each in answers[1:]], [0, 1, 2, 3])

    def test_statistics_and_the_shortlist(self):
        self.build(GALLERY)
        words = ["search", "index", self.write("query.iso", split(QUERIES)[2]), "--statistics"]
        (answer,) = self.json(*words, "--ids", self.write("ids", "1\n2\n3\n"))
        self.assertEqual(answer["eligible"], 3)
        self.assertGreater(answer["compared"] * answer["milliseconds"], 0)
        self.assertIn("30 eligible", self.fpindex(*words)[0])
        (answer,) = self.json(*words, "--shortlist")
        self.assertEqual({each["rate"] for each in answer["candidates"]}, {None})
        self.assertIn(2, [each["id"] for each in answer["candidates"]])


class Filters(CommandCase):
    def test_each_filter_narrows_the_search_and_the_list(self):
        one = simulated("plain", 1)
        rows = ["0,7,1,plain,1,a", "1,7,2,rolled,3,b", "2,8,7,inked rolled,4,c", "3,,0,latent,0,d"]
        self.write("manifest", "\n".join(["print,subject,finger,impression,tags,label", *rows]))
        self.build(one * 4, "--manifest", "manifest")
        self.write("ids", "3\n1\n99\n")
        filters = {
            "--fingers 2,6-7": [1, 2, 3],
            "--fingers Right": [0, 1, 3],
            "--impressions rolled": [1, 2],
            "--impressions latent,0": [0, 3],
            "--tags 3": [1],
            "--any-tags 0x6": [1, 2],
            "--no-tags 1": [2, 3],
            "--subject 7": [0, 1],
            "--ids ids": [1, 3],
            "--ids ids --subject 7": [1],
        }
        for words, expected in filters.items():
            with self.subTest(words):
                found = self.tsv("search", "index", "-", *words.split(), stdin=one)
                self.assertEqual(sorted(int(row["id"]) for row in found), expected)
                self.assertEqual(self.ids(*words.split()), expected)
        (row,) = self.tsv("search", "index", "-", "--subject=8", stdin=one)
        self.assertEqual((row["subject"], row["finger"], row["label"]), ("8", "7", "c"))

    def test_a_filter_that_passes_nobody_is_reported(self):
        self.build(GALLERY)
        one = simulated("plain", 1)
        for words in (["--tags=1"], ["--tags=1", "--one-subject"]):
            _, errors = self.fpindex("search", "index", "-", *words, stdin=one)
            self.assertIn("no print that passes the filters (searches: 1 of 1)", errors)
        self.assertEqual(self.fpindex("search", "index", "-", "--no-tags=1", stdin=one)[1], "")

    def test_an_empty_list_of_ids_never_ends_in_no_hit(self):
        self.build(GALLERY)
        for content in ("", "id\n"):
            words = "search", "index", "-", "--threshold=1%", "--ids", self.write("none", content)
            self.refused("none lists no id", *words, stdin=simulated("plain", 1))


class Subjects(CommandCase):
    def setUp(self):
        super().setUp()
        rows = "".join(f"{i},{100 + i // 2},{1 + i % 2}\n" for i in range(30))
        self.build(GALLERY, "--manifest", self.write("people", "print,subject,finger\n" + rows))
        self.fingers = split(simulated("plain", 6, take=1))

    def best(self, queries, *options):
        answers = self.json("search", "index", "-", *options, stdin=queries)
        return [(each["query"], each["candidates"][0]["subject"]) for each in answers]

    def test_one_subject_sums_its_fingers(self):
        words = ["search", "index", self.write("two.iso", self.fingers[2] + self.fingers[3])]
        singly = max(each["candidates"][0]["score"] for each in self.json(*words))
        (answer,) = self.json(*words, "--one-subject", "--explain")
        best = answer["candidates"][0]
        self.assertEqual(best["subject"], 101)
        self.assertGreater(best["score"], singly)
        pairs = [(each["probe"], each["matched_id"]) for each in best["matches"]]
        self.assertEqual(pairs, [(0, 2), (1, 3)])
        self.assertEqual(len(self.tsv(*words, "--one-subject", "--explain", "--top=1")), 2)

    def test_records_and_manifests_make_subjects(self):
        cards = tenprint(*self.fingers[4:6]) + self.fingers[2] + tenprint(*self.fingers[:2])
        self.assertEqual(self.best(cards, "--by-subject"), [(0, 102), (2, 101), (3, 100)])
        mixed = b"".join(self.fingers[i] for i in [4, 0, 5, 1])
        self.write("who", "print,subject\n0,9\n1,5\n2,9\n3,5\n")
        self.assertEqual(self.best(mixed, "--by-subject", "--manifest=who"), [(0, 102), (1, 100)])
        _, errors = self.fpindex("search", "index", "-", "--by-subject", stdin=mixed)
        self.assertIn("no two queries share a subject", errors)

    def test_swapped_fingers_are_found_unless_they_are_trusted(self):
        self.write("swapped.iso", tenprint(self.fingers[1], self.fingers[0]))
        words = ["search", "index", "swapped.iso", "--by-subject"]
        found = self.tsv(*words)[0]
        self.assertEqual(found["subject"], "100")
        for row in self.tsv(*words, "--trust-fingers"):
            self.assertLess(float(row["score"]), float(found["score"]) / 2)

    def test_a_subject_that_cannot_be_searched(self):
        words = ["search", "index", "-", "--one-subject"]
        self.assertEqual(self.best(TOO_FEW + self.fingers[2], "--one-subject"), [(0, 101)])
        (answer,) = self.json(*words, stdin=TOO_FEW * 2, status=3)
        self.assertEqual(answer["status"], "unsearchable")
        self.refused("has 33 prints", *words, stdin=self.fingers[0] * 33)


class Shards(CommandCase):
    def setUp(self):
        super().setUp()
        self.build(GALLERY, name="whole")
        for name, first in [("one", 0), ("two", 2)]:
            prints = b"".join(split(GALLERY)[first : 30 if first else 2])
            self.fpindex("build", name, "-", "--like=whole", "--first-id", first, stdin=prints)

    def answers(self, *words):
        rows = self.tsv("search", *words, "--effort=exhaustive", stdin=QUERIES)
        return [(row["query"], row["id"], row["score"], row["rate"]) for row in rows]

    def test_shards_and_their_merge_answer_as_one_index(self):
        expected = self.answers("whole", "-")
        self.assertEqual(self.answers("one", "-", "--shard", "two"), expected)
        self.assertIn("prints: 30", self.fpindex("merge", "out", "two", "one", "--memory=16M")[0])
        self.assertEqual(self.answers("out", "-"), expected)

    def test_clashes_are_refused_by_name(self):
        self.build(QUERIES, "--first-id=50", *MCC_PAPER, name="alien")
        for other in ["whole", "alien"]:
            self.refused(other, "search", "one", "gallery.iso", "--shard", other)
            self.refused(other, "merge", "out", "one", other)
        self.refused("OUT comes first", "merge", "one", "two")
        self.refused("is also an input", "merge", "one", "one", "two", "--force")

    def test_like_copies_the_settings_and_needs_ids(self):
        self.build(QUERIES, *MCC_PAPER, "--set=clusters=3", name="model")
        words = ["build", "new", "gallery.iso", "--like", "model"]
        self.refused("--first-id or a manifest", *words, status=2)
        self.write("labels", "file,label\ngallery.iso,x\n")
        self.refused("print 0 has none", *words, "--manifest=labels")
        self.refused(
            "is also an input", "build", "model", "--like=model", "--first-id=9", "--force"
        )
        self.write("ids", "print,id\n0,9\n1,7\n2,5\n3,6\n")
        self.assertIn("ids 9, 7, 5 to 6", self.fpindex(*words, "--manifest=ids")[0])
        self.assertIn("clusters=3", self.json("info", "new")["settings"])
