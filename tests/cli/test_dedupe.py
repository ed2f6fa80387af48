"""dedupe, and add --check-duplicates."""

import os
import resource
import signal
import time

from harness import CommandCase, allow_sigint, simulated, split

FIRST, SECOND = (split(simulated("rolled", 12, take)) for take in [0, 1])
# Fingers 0 to 11, then four of them again.
GALLERY = b"".join(FIRST + [SECOND[i] for i in [3, 0, 9, 5]])
PAIRS = [(12, 3), (13, 0), (14, 9), (15, 5)]
ENTRY = 32  # bytes in the saved progress, as in its header


class DedupeCase(CommandCase):
    def pairs(self, *words, **options):
        return [(each["id"], each["other"]) for each in self.json(*words, **options)]


class Dedupe(DedupeCase):
    def setUp(self):
        super().setUp()
        self.build(GALLERY)

    def stop_at(self, size):
        """Leaves the progress as a death at that byte would."""

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        output, errors = self.fpindex("dedupe", "index", status=1, preexec_fn=limit)
        self.assertEqual((output, len(self.read("index.dedupe"))), ("", size))
        self.assertIn("Run the same command again", errors)

    def test_it_lists_each_pair_once_and_leaves_no_file(self):
        self.assertEqual(self.pairs("dedupe", "index"), PAIRS)
        self.assertEqual(set(self.files()), {"gallery.iso", "index"})
        self.assertEqual(self.tsv("dedupe", "index")[0]["other_label"], "gallery.iso")
        self.assertIn("checked 16 prints (pairs: 4)", self.fpindex("dedupe", "index")[0])
        self.assertEqual(self.pairs("dedupe", "index", "--threshold=1e-300"), [])

    def test_no_pair_is_lost_or_repeated_wherever_it_stopped(self):
        for size in [ENTRY * 3, *range(ENTRY * 13, ENTRY * 17, ENTRY - 8)]:
            self.stop_at(size)
            self.assertEqual(self.pairs("dedupe", "index"), PAIRS)
        self.stop_at(ENTRY * 18)
        self.assertIn("going on after 14 of 16 prints", self.fpindex("dedupe", "index")[1])

    def test_the_gallery_may_change_between_runs(self):
        self.stop_at(ENTRY * 18)
        self.fpindex("remove", "index", 3)
        self.fpindex("add", "index", "-", "--first-id=7", "--replace", stdin=SECOND[10])
        self.fpindex("add", "index", "-", stdin=SECOND[1])
        self.assertEqual(self.pairs("dedupe", "index"), [(10, 7), *PAIRS[1:], (16, 1)])

    def test_a_print_may_leave_for_one_run(self):
        self.stop_at(ENTRY * 12)
        self.fpindex("remove", "index", 3)
        self.stop_at(ENTRY * 18)
        self.fpindex("add", "index", "-", "--first-id=3", stdin=FIRST[3])
        self.assertEqual(self.pairs("dedupe", "index"), PAIRS)

    def test_other_options_and_other_files_are_refused(self):
        self.stop_at(ENTRY * 5)
        self.refused("a run with other options", "dedupe", "index", "--threshold=1%")
        for name in ["index", "gallery.iso"]:
            self.refused("will not be replaced", "dedupe", "index", "--state", name)
        self.assertEqual(self.pairs("dedupe", "index", "--state=elsewhere", "--effort=fast"), PAIRS)


class Interrupted(DedupeCase):
    def test_ctrl_c_a_kill_and_a_deadline_lead_to_the_same_pairs(self):
        self.build(simulated("plain", 150) + simulated("plain", 10, take=1))
        words = ["dedupe", "index", "--effort=exhaustive", "--threads=1"]
        state = self.folder / "index.dedupe"
        for number in [signal.SIGINT, signal.SIGKILL]:
            size = state.stat().st_size if state.exists() else ENTRY
            with self.start(*words, preexec_fn=allow_sigint) as process:
                while process.poll() is None and not (
                    state.exists() and state.stat().st_size > size
                ):
                    time.sleep(0.001)
                os.kill(process.pid, number)
                output, _ = process.communicate()
            self.assertEqual((process.returncode, output), (-number, b""))
        self.assertEqual(self.fpindex(*words, "--deadline=5ms", status=4)[0], "")
        resumed = self.pairs(*words)
        self.assertGreater(len(resumed), 5)
        self.assertEqual(resumed, self.pairs(*words))


class OnTheWayIn(DedupeCase):
    def test_duplicates_are_listed_and_nothing_is_committed(self):
        self.build(b"".join(FIRST[:8]))
        before = self.read("index")
        self.write("new.iso", FIRST[10] + SECOND[2] + SECOND[10])
        words = ["add", "index", "new.iso", "--check-duplicates"]
        self.assertEqual(self.pairs(*words, status=5), [(9, 2), (10, 8)])
        output, errors = self.fpindex(*words, status=5)
        self.assertIn("new.iso  gallery.iso", output)
        self.assertIn("nothing was enrolled", errors)
        self.assertEqual(self.read("index"), before)

    def test_new_fingers_and_replacements_go_in(self):
        self.build(b"".join(FIRST[:8]))
        words = ["add", "index", "-", "--check-duplicates"]
        self.assertIn("ids 8 to 9", self.fpindex(*words, stdin=FIRST[8] + FIRST[9])[0])
        self.fpindex(*words, "--first-id=2", "--replace", stdin=SECOND[2])
        self.assertEqual(self.ids(), list(range(10)))
