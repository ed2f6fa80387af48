from harness import TOO_FEW, TRIPLET_PAPER, CommandCase, simulated

THREE = simulated("plain", 3)


class EvalCase(CommandCase):
    def evaluate(self, queries, mates, *options):
        self.write("queries.iso", queries)
        self.write("mates.csv", mates)
        return self.json("eval", "index", "queries.iso", "--mates", "mates.csv", *options)


class Measures(EvalCase):
    def test_the_curves_follow_from_the_candidate_lists(self):
        self.build(simulated("plain", 200), *TRIPLET_PAPER)
        mates = "".join(f"{i}\t{i}\n" for i in range(40))
        report = self.evaluate(simulated("latent", 40, take=1), mates, "--threads", 2)
        ranks = []
        for answer in self.json("search", "index", "queries.iso", "--top", 200):
            scores = {each["id"]: each["score"] for each in answer["candidates"]}
            mate = scores.get(answer["query"])
            ranks.append(999 if mate is None else sum(score >= mate for score in scores.values()))
        self.assertGreater(len(set(ranks)), 3)
        for rank in [1, 2, 5, 10, 20, 50, 100]:
            self.assertEqual(report[f"hit_rate_{rank}"], 2.5 * sum(r <= rank for r in ranks))
        for percent in [0.5, 1, 5, 30, 100]:
            self.assertEqual(report[f"error_{percent}"], 2.5 * sum(r > 2 * percent for r in ranks))
        self.assertIsNone(report["error_0.01"])
        self.assertEqual((report["top"], report["queries"], report["threads"]), (200, 40, 2))
        self.assertIn(report["simd"], ["portable", "neon", "avx2", "avx512"])
        self.assertGreater(report["ms_per_query"], 0)

    def test_ties_count_against(self):
        self.build(THREE * 5)
        report = self.evaluate(THREE, "0 0\n1 1\n2 2\n")
        self.assertEqual((report["hit_rate_2"], report["hit_rate_5"]), (0, 100))
        for top, rate in [(1, 0), (2, 0), (5, 100)]:
            report = self.evaluate(THREE, "0 0\n1 1\n2 2\n", "--top", top)
            self.assertEqual(report[f"hit_rate_{top}"], rate)

    def test_other_mates_are_no_rivals(self):
        self.build(THREE * 2)
        report = self.evaluate(THREE, "0 3\n1 1\n0 0\n")
        self.assertEqual((report["queries"], report["mated_queries"]), (3, 2))
        self.assertEqual((report["hit_rate_1"], report["hit_rate_2"]), (50, 100))

    def test_a_tie_that_the_list_cuts_counts_against(self):
        self.build(THREE * 3)
        self.assertEqual(self.evaluate(THREE, "0 0\n0 3\n", "--top", 1)["hit_rate_1"], 0)

    def test_an_unsearchable_query_is_a_miss(self):
        self.build(THREE)
        report = self.evaluate(THREE + TOO_FEW, "0 0\n1 1\n2 2\n3 0\n")
        self.assertEqual((report["unsearchable"], report["hit_rate_1"]), (1, 75))
        self.assertEqual(report["error_100"], 25)

    def test_penetrations_beyond_the_list_are_not_measured(self):
        self.build(simulated("plain", 200))
        report = self.evaluate(THREE, "0 0\n")
        self.assertEqual((report["top"], report["error_50"], report["error_100"]), (100, 0, None))
        words = ["eval", "index", "queries.iso", "--mates", "mates.csv", "--top", 10]
        table, _ = self.fpindex(*words)
        self.assertRegex(table, r"\n +5% +10 +0.00%\n +10% +20 +not measured: beyond --top 10\n")
        rows = {row["name"]: row["value"] for row in self.tsv(*words)}
        self.assertEqual((rows["error_5"], rows["error_10"]), ("0.00", ""))
        self.assertNotIn("hit_rate_20", rows)


class MatesFile(EvalCase):
    def setUp(self):
        super().setUp()
        self.build(THREE, "--first-id", 10)

    def test_it_is_read_however_it_was_saved(self):
        files = [
            "query\tid\n0\t10\n2\t12",
            "\ufeffQuery;ID\r\n0;10\r\n;\r\n\r\n2;12\r\n",
            "query,id\r0,10\r2,12\r",
            '"id","note","query"\n"10","worn, cut","0"\n"12",,"2"\n',
            "Mates, 2 January\n\nsep=;\nMate ID;Query ID;\n10;0;\n12;2;\n",
            "  query   id\n      0   10\n      2   12\n",
            "# query id\n0 10\n# a remark\n2 12\n",
            ",query,id\n0,0,10.0\n1,2,12.0\n",
            "query | id\n0 | 10\nquery | id\n2 | 12\n",
            "\ufeff0, 10\n2, 12\n",
            "Mates of the trial\n2\t12\n0\t10\n0\t10\n",
        ]
        for content in files:
            with self.subTest(content):
                report = self.evaluate(THREE, content)
                self.assertEqual((report["mated_queries"], report["hit_rate_1"]), (2, 100))

    def test_faults_name_the_line_and_the_cause(self):
        faults = {
            "query,id\n0,10\n\n1,x\n": 'line 4: the id "x" is not',
            "query;id\r\n0;1.010\r\n": 'line 2: the id "1.010" is not',
            "query,id\n0,1.2E+18\n": 'line 2: the id "1.2E+18" is not',
            "query,id\n-1,10\n": 'line 2: the query "-1" is not',
            "query,id\n0,18446744073709551616\n": "below 2^64",
            "query,id\n#N/A,10\n": 'line 2: the query "#N/A" is not',
            "query,id\n0\n": "line 2: the id is missing",
            "query,id\n0,10,11\n": "line 2: 3 columns in a table of 2",
            "query,id\n1,10\n3,11\n": "line 3: there is no query 3; they run from 0 to 2",
            "person,mark\n10,0\n": "line 1 is neither a header",
            "query,id,mate\n0,10,11\n": "line 1 is neither a header",
            "0,1O\n2,12\n": "line 1 is neither a header",
            "query,id\n": "lists no mates",
            "query,id\n0,10\n".encode("utf-16"): "save it as UTF-8",
            "x" * 20000: "line 1 is longer",
        }
        for content, message in faults.items():
            with self.subTest(message):
                mates = self.write("mates.csv", content)
                self.refused(message, "eval", "index", "gallery.iso", "--mates", mates)
        self.refused("absent: cannot open", "eval", "index", "gallery.iso", "--mates", "absent")
