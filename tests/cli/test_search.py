import itertools
import os
import struct

from harness import MCC_PAPER, TOO_FEW, TRIPLET_PAPER, CommandCase, record, simulated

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
        self.assertEqual(list(rows[0]), ["query", "rank", "id", "score"])
        table = [line.split() for line in self.fpindex(*words)[0].splitlines()]
        self.assertEqual(table[1:], [list(row.values()) for row in rows])
        listed = []
        for answer in self.json(*words):
            scores = [each["score"] for each in answer["candidates"]]
            self.assertEqual(scores, sorted(scores, reverse=True))
            listed += [[answer["query"], *each.values()] for each in answer["candidates"]]
        self.assertEqual(listed, [[float(cell) for cell in row] for row in table[1:]])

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
        self.assertIn("0  NOT SEARCHED", table)
        answers = self.json(*words, status=3)
        self.assertEqual([each["status"] for each in answers], ["unsearchable"] + ["ok"] * 4)
        self.assertEqual(answers[4]["candidates"][0]["id"], 3)

    def test_large_ids_stay_exact(self):
        self.build(GALLERY, "--first-id", 2**53 - 2)
        self.assertEqual(self.best_ids(QUERIES), [2**53 - 2, 2**53 - 1, str(2**53), str(2**53 + 1)])
        self.build(QUERIES, "--first-id", 2**64 - 4, "--force")
        rows = self.tsv("search", "index", "gallery.iso", "--top=1")
        self.assertEqual([int(row["id"]) for row in rows], list(range(2**64 - 4, 2**64)))
