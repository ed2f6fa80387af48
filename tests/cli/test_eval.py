from harness import TOO_FEW, TRIPLET_PAPER, CommandCase, record, simulated, split, tenprint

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
        steps = sorted({1, 200, *ranks} - {999})
        hits = [2.5 * sum(r <= step for r in ranks) for step in steps]
        curves = {name: [list(p.values()) for p in each] for name, each in report["curves"].items()}
        self.assertEqual(curves["hit_rate"], [[step, hit] for step, hit in zip(steps, hits)])
        self.assertEqual(curves["error"], [[s / 2, 100 - hit] for s, hit in zip(steps, hits)])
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

    def test_a_subject_is_a_mate_by_any_of_its_prints(self):
        def cards(take):
            fingers = split(simulated("plain", 8, take))
            return b"".join(tenprint(*fingers[i : i + 2]) for i in range(0, 8, 2))

        self.build(cards(0))
        report = self.evaluate(cards(1), "0 0\n3 2\n4 7\n", "--by-subject")
        self.assertEqual((report["subjects"], report["queries"]), (4, 4))
        self.assertEqual((report["mated_queries"], report["hit_rate_1"]), (3, 66.67))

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


class Thresholds(EvalCase):
    def setUp(self):
        super().setUp()
        self.build(simulated("plain", 20))
        # With so few minutiae, some mates fall among the strangers.
        prints = self.json("dump", "-", stdin=simulated("latent", 40, take=1))
        rows = [
            [(int(m["x"]), int(m["y"]), int(m["angle"] / 1.41), 50) for m in each["minutiae"]]
            for each in prints
        ]
        self.queries = b"".join(record(each[:8], impression=4) for each in rows)

    def check_curve(self, report, mated):
        """Each point is what its threshold does to the candidate lists."""
        answers = self.json("search", "index", "queries.iso")
        curve = report["curves"]["fnir"]
        self.assertGreater(len(curve), 2)
        self.assertEqual(curve[0]["fpir"], 0)
        for point in curve:
            limit = (point["threshold"] or 0) * (1 + 1e-8)
            passing = [{c["id"] for c in a["candidates"] if c["rate"] <= limit} for a in answers]
            missed = [query not in passing[query] for query in range(mated)]
            wrong = passing[mated:] or [ids - {query} for query, ids in enumerate(passing)]
            self.assertAlmostEqual(point["fnir"], 100 * sum(missed) / mated, 5)
            self.assertAlmostEqual(point["fpir"], 100 * sum(map(bool, wrong)) / len(wrong), 5)
        self.assertEqual(report["fnir_10"], min(p["fnir"] for p in curve if p["fpir"] <= 10))
        self.assertIsNone(report["fnir_1"])

    def test_queries_that_the_file_leaves_out_give_the_fpir(self):
        mates = "".join(f"{i} {i}\n" for i in range(20))
        report = self.evaluate(self.queries, mates, "--threshold=30%")
        self.assertEqual(report["fpir_from"], "queries without a mate")
        self.assertEqual((report["mated_queries"], report["nonmated_searches"]), (20, 20))
        self.check_curve(report, 20)
        answers = self.json("search", "index", "queries.iso", "--threshold=0.3")
        alarms = sum(each["decision"] != "no hit" for each in answers[20:])
        found = sum(c["passes"] for a in answers for c in a["candidates"] if c["id"] == a["query"])
        self.assertEqual((report["fpir"], report["fnir"]), (5 * alarms, 100 - 5 * found))

    def test_otherwise_the_best_non_mates_do(self):
        mates = "".join(f"{i} {i}\n" for i in range(20))
        report = self.evaluate(b"".join(split(self.queries)[:20]), mates)
        self.assertEqual((report["fpir_from"], report["nonmated_searches"]), ("best non-mates", 20))
        self.check_curve(report, 20)

    def test_a_shortlist_has_ranks_but_no_rates(self):
        report = self.evaluate(THREE, "0 0\n", "--shortlist", "--statistics")
        self.assertEqual((report["hit_rate_1"], report["curves"]["fnir"]), (100, []))
        self.assertEqual(report["eligible"], 20)


class MatesFile(EvalCase):
    def setUp(self):
        super().setUp()
        self.build(THREE, "--first-id", 10)
        self.words = ["eval", "index", "gallery.iso", "--mates", "mates.csv"]

    def test_it_may_come_from_a_spreadsheet_in_any_order(self):
        report = self.evaluate(THREE, "\ufeffTrial\r\nID;Query\r\n12;2\r\n\r\n10;0\r\n10;0\r\n")
        self.assertEqual((report["mated_queries"], report["hit_rate_1"]), (2, 100))

    def test_a_mate_that_is_not_enrolled_is_a_miss_with_a_warning(self):
        self.assertEqual(self.evaluate(THREE, "0 10\n1 1\n")["hit_rate_1"], 50)
        self.assertIn("id 1, a mate of query 1, is not enrolled", self.fpindex(*self.words)[1])

    def test_faults_are_named(self):
        faults = {
            "query,id\n0,10\n\n1,x\n": 'line 4: the id "x" is not',
            "query,id\n1,10\n3,11\n": "there is no query 3; they run from 0 to 2",
            "query,id\n": "no mates",
        }
        for content, message in faults.items():
            self.write("mates.csv", content)
            self.refused(message, *self.words)
        self.refused("absent: cannot open", *self.words[:-1], "absent")
