"""fpindex.cluster on a real Ray, on loopback."""

import contextlib
import ipaddress
import itertools
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

# Read on import. A stray call must fail, and not start a Ray that reaches beyond loopback.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

import numpy as np
import psutil
import ray
from installation import PROJECT, run
from samples import STEP, FolderCase, figures, gallery, queries, simulated

import fpindex
from fpindex import Decision, cluster, report
from fpindex.cluster import _changes

SHARDS = 3
EXACT = {"effort": "exhaustive"}  # so that shards and one index verify the same prints

# `ray`, without the process that calls out even when usage reporting is off.
RAY_COMMAND = """
import ray._private.services, ray.scripts.scripts
assert ray._private.services.start_api_server
ray._private.services.start_api_server = lambda *arguments, **keywords: ("", None)
ray.scripts.scripts.main()
"""


def setUpModule():
    """Keeps Ray out of the user's home."""
    home = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(home.cleanup)
    os.environ.update(HOME=home.name, RAY_AUTH_TOKEN=secrets.token_hex())


def write_inputs(folder):
    """Records of four fingers each, a broken one, and then copies without a subject."""
    fpindex.write(folder / "a.iso", gallery())
    (folder / "b.iso").write_bytes(simulated("rolled", 1, 1, 0)[:-5])
    (folder / "c.iso").write_bytes(simulated("rolled", 1, 1, 0) * 6)
    return [folder / name for name in ("a.iso", "b.iso", "c.iso")]


def subject_on(shard):
    return next(s for s in itertools.count(100) if cluster.owners([s], SHARDS)[0] == shard)


def spanning(first):
    """New fingers, one for each shard."""
    prints = queries("rolled", first + SHARDS, 1000)[first:]
    prints.subjects = [subject_on(shard) for shard in range(SHARDS)]
    return prints


class Local(unittest.TestCase):
    """Each test leaves the gallery as it was, but for ids that are used up."""

    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.folder, cls.files = cls.home / "shards", write_inputs(cls.home)
        stack.enter_context(cluster.Session())
        cls.faults = cluster.build(cls.folder, cls.files, shards=SHARDS, skip_bad=True)
        cls.single = fpindex.build(cls.home / "one.fpi", fpindex.Reader(cls.files, skip_bad=True))
        cls.cluster = stack.enter_context(cluster.Cluster(cls.folder, wait=300))
        cls.other = stack.enter_context(cluster.Cluster(cls.folder, wait=300))

    def tearDown(self):
        self.cluster.remove(np.setdiff1d(self.cluster.ids(), self.single.ids()))

    def shard(self, number):
        return fpindex.Index(self.folder / f"shard-{number}.fpi")

    def holders(self, id):
        return [number for number in range(SHARDS) if id in self.shard(number)]

    @contextlib.contextmanager
    def frozen(self, shard):
        """Gives a function that stops the shard's worker until the block ends."""
        worker = self.cluster.process_ids()[shard]
        try:
            with mock.patch.object(self.cluster._crew, "patience", 3):
                yield lambda: os.kill(worker, signal.SIGSTOP)
        finally:
            os.kill(worker, signal.SIGCONT)
            self.cluster.process_ids()

    def test_ray_stays_on_loopback(self):
        self.cluster.warm()
        listening = []
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                self.assertNotIn("dashboard.py", " ".join(process.cmdline()[:3]))
                for link in process.net_connections("inet"):
                    listening += [link] * (link.status == "LISTEN")
                    for end in filter(None, (link.laddr, link.raddr)):
                        address = ipaddress.ip_address(end.ip.removeprefix("::ffff:"))
                        self.assertTrue(address.is_loopback, link)
        self.assertGreater(len(listening), SHARDS)

    def test_the_build_numbers_as_one_index_does(self):
        ids = self.single.ids()
        self.assertEqual((self.cluster.ids().tolist(), list(self.faults)), (ids.tolist(), [60]))
        ours, theirs = self.cluster.read(ids[::-1]), self.single.read(ids[::-1])
        self.assertEqual(
            fpindex.to_bytes(ours, format="tsv"), fpindex.to_bytes(theirs, format="tsv")
        )
        self.assertEqual(len(set(ours.subjects)), 16)
        for print in ours:
            key = print.id if print.subject is None else print.subject
            self.assertEqual(self.holders(print.id), cluster.owners([key], SHARDS).tolist())
        self.assertEqual(cluster.owners([0x9E3779B97F4A7C15], 2**32), 0x7B1DCDAF)

    def test_a_failed_build_leaves_nothing(self):
        clashing = gallery()[:8]
        clashing.ids = [0, 1, 2, 3, 4, 5, 6, 7]
        clashing.subjects = subject_on(0)
        fpindex.write(self.home / "first.tsv", clashing, format="tsv")
        clashing.subjects = subject_on(1)
        fpindex.write(self.home / "second.tsv", clashing[5], format="tsv")
        before = set(self.home.iterdir())
        with self.assertRaisesRegex(fpindex.DuplicateIdError, "id 5"):
            cluster.build(self.home / "new", self.home.glob("*.tsv"), shards=SHARDS)
        self.assertRaises(FileExistsError, cluster.build, self.folder, self.files, shards=2)
        self.assertEqual(set(self.home.iterdir()), before)

    def test_answers_are_those_of_one_index(self):
        probes = fpindex.Prints([*queries(), *queries("latent")])  # the first ties seven times
        probes.append(fpindex.Print(probes[0].minutiae[:2]))
        for options in (
            {},
            {"top": 5, "threshold": 0.01},
            {"fingers": {2, 3}, "threshold": 0.01},
            {"ids": range(5, 30), "predicate": lambda ids, *_: ids % 2 == 0},
            {"ids": []},
        ):
            answers = (
                g.search_batch(probes, **EXACT, **options) for g in (self.cluster, self.single)
            )
            for ours, theirs in zip(*answers):
                self.assertEqual(list(ours), list(theirs))
                self.assertEqual((ours.decision, ours.status), (theirs.decision, theirs.status))
                self.assertEqual(ours.statistics.eligible, theirs.statistics.eligible)
        self.assertRaises(fpindex.UnsearchableError, self.cluster.search, probes[-1])
        with self.assertRaises(ZeroDivisionError):
            self.cluster.search(probes[0], partial=True, predicate=lambda *_: 1 / 0)

    def test_subjects_and_explanations(self):
        hand = queries(count=8, step=1)[4:]
        for search, probe in (
            (lambda gallery: gallery.search(hand[1], top=1), 0),
            (lambda gallery: gallery.search_subject(hand, top=1, threshold=0.01), 2),
        ):
            ours, theirs = search(self.cluster), search(self.single)
            self.assertEqual((list(ours), ours.decision), (list(theirs), theirs.decision))
            self.assertEqual(figures(ours.explain(0, probe)), figures(theirs.explain(0, probe)))

    def test_a_search_can_be_stopped(self):
        def slowly(ids, *_):
            time.sleep(1)
            return ids >= 0

        with self.assertRaises(fpindex.DeadlineError):
            self.cluster.search(queries()[1], partial=True, predicate=slowly, deadline=0.1)
        stop = fpindex.Cancellation()
        with self.assertRaises(fpindex.CancelledError):
            self.cluster.search(queries()[1], cancellation=stop, progress=lambda *_: stop.request())

    def test_changes_go_to_the_owner(self):
        prints = spanning(1)
        ids = self.cluster.add(prints).tolist()
        self.assertEqual(list(map(self.holders, ids)), [[0], [1], [2]])
        found = self.other.search(prints[0])
        with self.assertRaises(fpindex.DuplicateIdError):
            self.other.add(prints[1:], [10**6, ids[0]])
        self.assertRaises(fpindex.NotFoundError, self.other.remove, [ids[0], 10**6])
        self.assertRaises(KeyError, self.other.remove_subject, fpindex.SUBJECT_NONE)
        self.other.replace(prints[1], [ids[0]])
        self.assertEqual(list(map(self.holders, [*ids, 10**6])), [[1], [1], [2], []])
        self.assertRaises(fpindex.NotFoundError, found.explain)
        self.other.remove_subject(subject_on(1))
        self.other.compact()
        self.assertEqual(list(map(self.holders, ids)), [[], [], [2]])
        self.assertEqual([info.removed for info in self.cluster.info], [0] * SHARDS)
        self.assertGreater(self.cluster.add(prints[0])[0], ids[-1])

    def test_a_moving_print_is_always_found_once(self):
        prints = queries("rolled", 2, 1000)[[1] * SHARDS]
        prints.subjects = [subject_on(shard) for shard in range(SHARDS)]
        ids = self.cluster.add(prints[0])
        with ThreadPoolExecutor() as pool:
            moving = pool.submit(lambda: [self.other.replace(p, ids) for p in list(prints) * 5])
            while not moving.done():
                self.assertEqual(self.cluster.search(prints[0]).ids.tolist().count(ids[0]), 1)
            moving.result()

    def test_a_lost_shard_is_never_passed_over_in_silence(self):
        (home,) = self.holders(STEP)
        with self.frozen(home) as freeze:
            freeze()
            with self.assertRaises(cluster.UnreachableError) as caught:
                self.cluster.search(queries()[1])
            self.assertEqual(list(caught.exception.missing), [home])
            found = self.cluster.search(queries()[1], partial=True, threshold=0.001)
            self.assertEqual((list(found.missing), found.decision), ([home], Decision.NONE))
            self.assertNotEqual(found.status, fpindex.Status.OK)
            report.write_search(page := self.folder.parent / "partial.html", found, pictured=0)
            for words in ("incomplete", f"shard {home}", f"<td>{found[0].id}<"):
                self.assertIn(words, page.read_text())
            self.assertRaises(cluster.UnreachableError, self.cluster.add, queries())
        found = self.cluster.search(queries()[1], partial=True, threshold=0.001)
        self.assertEqual((found.missing, found.decision, found[0].id), ({}, Decision.HIT, STEP))
        self.assertEqual(len(self.cluster), len(self.single))

    def test_another_client_finishes_a_change_and_a_retry_repeats_nothing(self):
        store = _changes.store
        with (
            self.frozen(1) as freeze,
            mock.patch.object(_changes, "store", lambda *both: (store(*both), freeze())),
            self.assertRaises(cluster.UnfinishedError) as caught,
        ):
            self.cluster.add(spanning(1))
        ids, pending = caught.exception.ids, self.folder / "pending.json"
        self.assertEqual(pending.stat().st_mode & 0o777, 0o600)
        keyed = self.other.add(spanning(4), key="case 1").tolist()
        self.assertEqual((list(map(self.holders, ids)), pending.exists()), ([[0], [1], [2]], False))
        self.assertEqual(self.cluster.add(spanning(1)).tolist(), ids)
        self.assertEqual(self.cluster.add(spanning(4), key="case 1").tolist(), keyed)
        self.assertEqual(len(self.cluster), len(self.single) + 2 * SHARDS)

    def test_an_interrupted_enrolment_that_was_erased_can_be_made_again(self):
        with (
            mock.patch.object(_changes.Changes, "apply", side_effect=KeyboardInterrupt),
            self.assertRaises(KeyboardInterrupt),
        ):
            self.cluster.add(spanning(1))
        self.other.remove_subject(subject_on(0))
        self.assertEqual(list(map(self.holders, self.cluster.add(spanning(1)))), [[0], [1], [2]])

    def test_a_late_repeat_does_not_undo_an_erasure(self):
        crew = self.cluster._crew
        with mock.patch.object(crew, "ask", wraps=crew.ask) as ask:
            ids = self.cluster.add(spanning(1))
        self.other.remove(ids)
        crew.ask(*ask.call_args.args)
        self.assertEqual(len(self.cluster), len(self.single))

    def test_workers_are_killed_during_searches_and_enrolments(self):
        probes, prints, stop = queries(), spanning(1), threading.Event()
        known = {"ids": self.single.ids(), "top": 3, **EXACT}
        expected = list(map(list, self.single.search_batch(probes, **known)))
        searches, acknowledged = [], []

        def search():
            while not stop.wait(0.01):
                searches.append(list(map(list, self.cluster.search_batch(probes, **known))))

        def enrol(client):
            while not stop.wait(0.01):
                acknowledged.extend(client.add(prints).tolist())

        def await_progress():
            done = len(searches), len(acknowledged)
            while len(searches) < done[0] + 2 or len(acknowledged) < done[1] + 3 * SHARDS:
                if any(job.done() for job in jobs):
                    return
                time.sleep(0.01)

        with ThreadPoolExecutor(3) as pool:
            jobs = [
                pool.submit(search),
                *(pool.submit(enrol, c) for c in (self.cluster, self.other)),
            ]
            try:
                for shard in (0, 2, 0):
                    await_progress()
                    victim = self.cluster.process_ids()[shard]
                    os.kill(victim, signal.SIGKILL)
                    await_progress()
                    self.assertNotEqual(self.cluster.process_ids()[shard], victim)
            finally:
                stop.set()
        for job in jobs:
            job.result()
        self.assertEqual(searches, [expected] * len(searches))
        added = np.setdiff1d(self.cluster.ids(), self.single.ids()).tolist()
        self.assertEqual(added, sorted(acknowledged))
        self.assertEqual(len(self.cluster), len(self.single) + len(acknowledged))
        self.cluster.verify()


class Joined(FolderCase):
    def start_head(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        scratch = tempfile.TemporaryDirectory(dir="/tmp")  # short enough for a socket's name
        self.addCleanup(scratch.cleanup)
        words = "start --head --block --include-dashboard=false --disable-usage-stats --num-cpus=1"
        head = subprocess.Popen(
            [
                sys.executable,
                "-c",
                RAY_COMMAND,
                *words.split(),
                f"--port={port}",
                f"--temp-dir={scratch.name}",
            ],
            env={**os.environ, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(head.communicate)
        self.addCleanup(head.terminate)
        self.assertTrue(any("Ray runtime started" in line for line in head.stdout))
        return f"127.0.0.1:{port}"

    def test_the_example_joins_it_and_leaves_it_running(self):
        address, shards = self.start_head(), self.folder / "shards"
        files = self.folder / "gallery.iso", self.folder / "plain.iso"
        for path, prints in zip(files, (gallery(), queries())):
            fpindex.write(path, prints)
        example = PROJECT / "examples/cluster/search.py"
        said = run(sys.executable, example, shards, *files, "--address", address)
        self.assertIn(f"query 1: hit, id {STEP} ", said)
        with cluster.Cluster(shards, address=address) as joined:
            self.assertEqual((ray.get_runtime_context().gcs_address, len(joined)), (address, 60))
            self.assertRaises(ValueError, cluster.Session, "local")
        self.assertRaises(fpindex.ClosedError, joined.search, queries()[1])
        self.assertRaises(fpindex.ClosedError, joined.process_ids)
        self.assertFalse(ray.is_initialized())
