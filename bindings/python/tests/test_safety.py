"""No order of closing, sharing, forking or interrupting may crash or mislead."""

import asyncio
import copy
import gc
import os
import pickle
import random
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from samples import ONE_THREAD, STEP, FolderCase, gallery, queries, shared_index

import fpindex
from fpindex import ClosedError, Index, InUseError, Prints, Query, Writer


def in_child(function):
    """The exit status of a forked child that runs it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
        child = os.fork()
    if not child:
        status = 1
        try:
            signal.alarm(60)
            function()
            status = 0
        finally:
            os._exit(status)
    return os.waitpid(child, 0)[1]


class Lifetimes(FolderCase):
    def handles(self):
        index = self.built()
        return [
            index,
            index.centroids,
            index.search(queries()[0]),
            fpindex.compare(*queries()[:2]),
            fpindex.Context(1),
            fpindex.Reader(fpindex.to_bytes(queries())),
            fpindex.Exporter(),
            Query(queries()[0]),
            Writer(self.path),
        ]

    def test_a_closed_handle_refuses_every_use(self):
        for handle in [*self.handles(), queries()]:
            handle.close()
            handle.close()
            repr(handle)
            self.assertRaises(ClosedError, handle.__enter__)
            for name in dir(handle):
                if isinstance(getattr(type(handle), name, None), property) and name != "closed":
                    self.assertRaises(ClosedError, getattr, handle, name)

    def test_handles_are_not_copied(self):
        for handle in self.handles():
            for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
                self.assertRaises(TypeError, duplicate, handle)

    def test_what_came_from_a_handle_outlives_it(self):
        self.built()
        probes, index = queries(), Index.from_bytes(bytearray(self.path.read_bytes()))
        view, minutiae = probes[1], probes[1].minutiae
        joined = Index.join([index.pin()])
        index.close()
        (found,) = joined.search_batch([view])
        ids, expected = found.ids, (minutiae.tolist(), found.ids.tolist())
        joined.close()
        probes.clear()
        self.assertRaises(IndexError, getattr, view, "label")
        self.assertRaises(ValueError, shared_index().search, view)
        probes.close()
        gc.collect()
        self.assertEqual(found.explain().candidate.label, f"print {STEP}")
        found.close()
        self.assertEqual((minutiae.tolist(), ids.tolist()), expected)

    def test_a_finaliser_finds_a_collected_handle_closed(self):
        seen = []

        class Owner:
            def __del__(self):
                seen.append(self.writer.closed)
                self.writer.close()

        writer, owner = Writer.create(self.path), Owner()
        owner.writer, owner.cycle = writer, owner
        del writer, owner
        gc.collect()
        self.assertEqual(seen, [True])

    def test_closing_during_a_call_lets_it_finish(self):
        self.built()
        context = fpindex.Context(2)
        index, probes = Index(self.path, context=context), queries()

        def close_all(*_):
            context.close()
            probes.close()
            with ThreadPoolExecutor() as other:
                other.submit(index.close)
            gc.collect()

        self.assertEqual(index.search_batch(probes, progress=close_all)[5][0].id, 5 * STEP)
        self.assertTrue(index.closed)

    def test_a_callback_cannot_change_what_the_call_uses(self):
        probes = queries()
        with self.assertRaises(InUseError):
            shared_index().search_batch(probes, progress=lambda *_: probes.clear())
        query = Query(probes[0], predicate=lambda *_: query.set_probe(probes[1]))
        self.assertRaises(InUseError, query.search, shared_index())
        writer = Writer.create(self.path, progress=lambda *_: writer.add(probes))
        with self.assertRaises(InUseError), writer:
            writer.add(gallery())
        self.assertEqual(os.listdir(self.folder), [])
        probes.clear()

    def test_exceptions_leave_callbacks(self):
        for name in ("progress", "predicate", "rescorer"):
            for error in (KeyError, KeyboardInterrupt, StopIteration, GeneratorExit):

                def fail(*_, error=error):
                    raise error

                self.assertRaises(error, shared_index().search_batch, queries(), **{name: fail})


class Threads(FolderCase):
    def test_a_query_and_a_writer_are_used_in_turn(self):
        index, query, probes = self.built(), Query(queries()[1]), queries()
        with ThreadPoolExecutor(4) as pool, Writer(self.path) as writer:
            self.assertEqual({f[0].id for f in pool.map(query.search, [index] * 20)}, {STEP})
            ids = [int(id) for (id,) in pool.map(writer.add, list(probes) * 4)]
        self.assertEqual(sorted(ids), list(range(60, 84)))

    def test_a_single_search_runs_on_the_threads_of_its_index(self):
        def threads():
            return set(os.listdir("/proc/self/task"))

        def wakings():
            status = Path("/proc/self/task", helper, "status").read_text()
            return status.split("voluntary_ctxt_switches:", 1)[1]

        before, context = threads(), fpindex.Context(2)
        (helper,) = threads() - before
        index = Index.from_prints(gallery(300), context=context)
        for search in (
            lambda: index.search(queries()[1]),
            lambda: Query(queries()[1]).search(index),
        ):
            while "(sleeping)" not in Path("/proc/self/task", helper, "status").read_text():
                time.sleep(0.01)
            asleep, end = wakings(), time.monotonic() + 30
            while wakings() == asleep and time.monotonic() < end:
                search()
            self.assertNotEqual(wakings(), asleep)

    def test_a_list_may_be_fought_over(self):
        source, shared = queries(), Prints()
        actions = (
            shared.clear,
            lambda: shared.extend(source),
            lambda: shared[0].minutiae,
            lambda: shared_index().search_batch(shared, effort="fast"),
            lambda: fpindex.to_bytes(shared),
        )

        def meddle(seed):
            for action in random.Random(seed).choices(actions, k=60):
                try:
                    action()
                except (InUseError, IndexError):
                    continue

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(meddle, range(4)))
        shared.clear()
        shared.extend(source)
        self.assertEqual(fpindex.to_bytes(shared), fpindex.to_bytes(source))

    def test_a_child_searches_and_leaves_its_parents_writer_alone(self):
        index, probes = self.built(), queries()
        with Writer.create(self.folder / "new.fpi") as new, Writer(self.path) as writer:
            new.add(probes)
            writer.remove([0])

            def child():
                self.assertEqual(index.search(probes[1])[0].id, STEP)
                self.assertRaises(ClosedError, writer.commit)
                new.close()

            self.assertEqual(in_child(child), 0)
            self.assertRaises(fpindex.BusyError, Writer, self.path, wait=0)
        self.assertEqual((len(index), len(Index(self.folder / "new.fpi"))), (59, 6))

    def test_a_child_gives_up_what_another_thread_was_using(self):
        inside, done = threading.Event(), threading.Event()

        def linger(ids, *_):
            inside.set()
            done.wait()
            return ids >= 0

        query = Query(queries()[0], predicate=linger)
        with ThreadPoolExecutor() as pool:
            found = pool.submit(query.search, shared_index())
            inside.wait()
            status = in_child(lambda: self.assertRaises(ClosedError, query.search, shared_index()))
            done.set()
        self.assertEqual((status, found.result()[0].id), (0, 0))


class Signals(FolderCase):
    """Each call here would take minutes. That another thread signals shows the GIL is free."""

    def setUp(self):
        super().setUp()
        self.handle(signal.default_int_handler)

    def handle(self, handler):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handler))

    def interrupted(self, function, error=KeyboardInterrupt):
        began = time.monotonic()
        with self.assertRaises(error):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            function()
        self.assertLess(time.monotonic() - began, 30)

    def long_search(self, **options):
        index = Index.from_prints(gallery(300)[list(range(300)) * 4], context=ONE_THREAD)
        probes = gallery()[list(range(60)) * 200]
        return lambda: index.search_batch(probes, effort="exhaustive", deadline=60, **options)

    def test_a_search_stops_with_or_without_callbacks(self):
        for options in ({}, {"progress": lambda *_: None}):
            self.interrupted(self.long_search(**options))
            self.assertEqual(shared_index().search(queries()[1])[0].id, STEP)

    def test_none_is_lost_among_tiny_calls(self):
        index, chance = shared_index(), random.Random(1)
        self.addCleanup(signal.signal, signal.SIGALRM, signal.getsignal(signal.SIGALRM))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for _ in range(500):
            with self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-4, 6e-4))
                while signal.getitimer(signal.ITIMER_REAL)[0]:
                    Prints()
                    index.ids(ids=[0], predicate=lambda ids, *_: ids >= 0)
                time.sleep(1)

    def test_a_query_works_again_after_a_stop(self):
        signals = [signal.SIGINT]

        def all_of(ids, *_):
            if signals:
                signal.raise_signal(signals.pop())
            return ids >= 0

        query = Query(queries()[1], predicate=all_of)
        self.assertRaises(KeyboardInterrupt, query.search, shared_index())
        self.assertEqual(query.search(shared_index())[0].id, STEP)

    def test_waiting_for_the_lock_stops(self):
        self.built()
        stop = fpindex.Cancellation()
        with Writer(self.path):
            self.interrupted(lambda: Writer(self.path, wait=60, cancellation=stop))
        self.assertFalse(stop.requested)

    def test_a_build_leaves_nothing(self):
        prints = gallery()[list(range(60)) * 500]
        self.interrupted(lambda: fpindex.build(self.path, prints, context=ONE_THREAD))
        self.assertEqual(os.listdir(self.folder), [])

    def test_the_programs_own_handler_decides(self):
        def raising(*_):
            raise SystemExit

        self.handle(raising)
        self.interrupted(self.long_search(), SystemExit)
        self.handle(lambda *_: None)
        signalling = {"progress": lambda *_: (signal.raise_signal(signal.SIGINT), time.sleep(0.01))}
        self.assertEqual(len(shared_index().search_batch(queries(), **signalling)), 6)

    def test_an_event_loop_misses_no_signal(self):
        async def main():
            arrived = asyncio.Event()
            asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, arrived.set)
            shared_index().verify(progress=lambda *_: signal.raise_signal(signal.SIGUSR1))
            await asyncio.wait_for(arrived.wait(), 30)

        asyncio.run(main())
