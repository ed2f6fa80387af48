"""Each part of the package, as a user calls it."""

import contextlib
import copy
import errno
import io
import math
import os
import pickle
import unittest

import numpy as np
from samples import ONE_THREAD, STEP, FolderCase, figures, gallery, queries, shared_index, simulated

import fpindex
from fpindex import Decision, Index, Print, Prints, Writer

ROWS = np.array([[10, 20, 90, 50], [200, 40, 180, 60], [90, 300, 270, 70]])
ISO = {"convention": "iso", "resolution": 500}
DETAILS = {
    "id": 2**64 - 1,
    "subject": 2**63,
    "finger": 3,
    "impression": fpindex.Impression.LATENT,
    "tags": 2**63 + 1,
    "label": "Zoë \udcff",
    "possible_fingers": {2, 10},
    "tilt": 15,
    "tilt_uncertainty": 20,
    "mirroring": fpindex.Mirroring.POSSIBLY,
    "width": 400,
    "height": 500,
}
PARTS = {
    "ridge_counts": [(0, 1, 5)],
    "cores": [(5, 6, 45, 1)],
    "deltas": [(7, 8, (10, 20, 30), 1)],
    "region": [(0, 0), (300, 0), (0, 400)],
}


class Templates(FolderCase):
    def test_rows_are_converted(self):
        self.assertEqual(Print(ROWS, **ISO).to_array()[:, :4].tolist(), ROWS.tolist())
        fine = Print(ROWS[:, :3] * [2, 2, -1], convention="top-left,degrees,cw", resolution=1000)
        self.assertEqual(fine.to_array()[:, :3].tolist(), ROWS[:, :3].tolist())
        self.assertEqual(Print(fine.minutiae).minutiae.tolist(), fine.minutiae.tolist())
        many = Prints.from_arrays([ROWS, [], np.asfortranarray(ROWS[::-2])], **ISO)
        self.assertEqual([p.minutiae["x"].tolist() for p in many], [[10, 200, 90], [], [90, 10]])

    def test_rows_that_could_be_misread_are_refused(self):
        for make in (
            lambda: Print(ROWS),
            lambda: Print(ROWS, convention="iso"),
            lambda: Print(ROWS, convention="iso", resolution=0),
            lambda: Print(ROWS[:, :2], **ISO),
            lambda: Print(ROWS * math.nan, **ISO),
            lambda: Prints.from_rows(ROWS, [4], **ISO),
            lambda: Prints.from_rows(ROWS, [2**64 - 1, 4], **ISO),
        ):
            self.assertRaises(fpindex.ArgumentError, make)

    def test_details_survive_copying_and_pickling(self):
        made = Print(ROWS, **ISO, **DETAILS, **PARTS)
        for each in (made, copy.deepcopy(made), pickle.loads(pickle.dumps(Prints([made])))[0]):
            self.assertEqual({name: getattr(each, name) for name in DETAILS}, DETAILS)
            for name, rows in PARTS.items():
                part = getattr(each, name)
                self.assertEqual(part.tobytes(), np.array(rows, part.dtype).tobytes())
        bare = pickle.loads(pickle.dumps(Print(ROWS, **ISO)))
        self.assertEqual((bare.id, bare.subject, bare.defect, bare.fault), (None,) * 4)

    def test_an_item_is_a_view_and_a_slice_a_copy(self):
        prints = gallery()
        prints[-1].finger = 9
        prints[:1][0].finger = 9
        self.assertEqual(prints[prints.fingers == 9].labels, ("print 59",))
        prints.extend(prints[[2, 1]])
        prints.append(prints[0])
        self.assertEqual(prints.tags[60:].tolist(), [2, 1, 0])
        with self.assertRaises(ValueError):
            prints.tags[0] = 1  # would change only a copy

    def test_files_are_written_and_read(self):
        prints, path = gallery(), self.folder / "out.iso"
        fpindex.write(path, prints)
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        self.assertEqual(fpindex.to_bytes(prints), path.read_bytes())
        self.assertRaises(FileExistsError, fpindex.write, path, prints)
        with fpindex.Reader([path, str(path)]) as reader:
            self.assertEqual([len(reader.read(70)), *map(len, reader)], [70, 50])
            self.assertEqual((reader.offset, reader.size), (2 * path.stat().st_size,) * 2)
        again = fpindex.read(fpindex.to_bytes(prints, format="tsv"))
        self.assertEqual(again[59].minutiae.tolist(), prints[59].minutiae.tolist())

    def test_manifests_and_mates(self):
        (self.folder / "a.iso").write_bytes(simulated("rolled", 1, 1, 0))
        (self.folder / "list.csv").write_text("file,id,subject\na.iso,12,5\n")
        (read,) = fpindex.read(manifest=self.folder / "list.csv")
        self.assertEqual((read.id, read.subject), (12, 5))
        (self.folder / "mates.tsv").write_text("query\tid\n0\t7\n")
        self.assertEqual(fpindex.read_mates(self.folder / "mates.tsv").tolist(), [[0, 7]])
        self.assertEqual(fpindex.read_ids(self.folder / "mates.tsv").tolist(), [7])
        self.assertEqual(fpindex.label_to_cell("=1\t"), "'=1\\x09")

    def test_enrolling_radians_warns(self):
        wrong = [Print(gallery()[0].to_array()[:, :3] * [1, 1, np.pi / 180], **ISO)]
        for enrol in (Index.from_prints, lambda prints: fpindex.build(self.path, prints)):
            self.assertWarnsRegex(fpindex.InputWarning, "1 of these .* radians", enrol, wrong)

    def test_a_failed_compaction_is_told_after_the_commit(self):
        index = fpindex.build(self.path, gallery()[list(range(60)) * 10], segment_prints=300)
        with self.path.open("r+b") as file:
            file.seek(index.info.bytes // 4)
            file.write(b"damage")
        warned = self.assertWarnsRegex(RuntimeWarning, "committed, but")
        with warned, fpindex.Writer(self.path) as writer:
            writer.remove(range(310, 600))
        self.assertEqual((len(index), index.info.compaction_status), (310, fpindex.Status.DAMAGED))

    def test_a_bad_record_fails_or_leaves_a_gap(self):
        data = simulated("rolled", 2, 1, 0)[:-5]
        with self.assertRaisesRegex(fpindex.FormatError, "upload"):
            fpindex.read(data, name="upload")
        self.assertEqual(list(fpindex.read(data, skip_bad=True).faults), [1])

    def test_errors_are_built_in_ones_too(self):
        with self.assertRaisesRegex(FileNotFoundError, "gallery.fpi") as caught:
            Index(self.path)
        passed = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((passed.errno, str(passed)), (errno.ENOENT, str(caught.exception)))
        self.assertRaises(KeyError, shared_index().read, [999])


class Searching(FolderCase):
    def test_every_way_of_searching_agrees(self):
        index, probes = shared_index(), queries()
        batch = index.search_batch(probes, top=3)
        self.assertEqual([found[0].id for found in batch], list(range(0, 6 * STEP, STEP)))
        query = fpindex.Query(probes[0], top=1)
        query.set_options(top=3)
        for probe, found in zip(probes, batch):
            query.set_probe(probe)
            self.assertEqual(list(query.search(index)), list(found))
            self.assertEqual(list(index.search(probe, top=3)), list(found))

    def test_a_candidate_and_its_explanation(self):
        probe = queries()[1]
        found = shared_index().search(probe, threshold=0.01, effort="thorough")
        self.assertEqual(found[0][4:], (2, 4, 7, "print 7"))
        self.assertIn(fpindex.Flag.PASSES, found[0].flags)
        self.assertEqual((found.decision, found.statistics.eligible), (Decision.HIT, 60))
        match = found.explain()
        self.assertEqual(match.score, found.scores[0])
        compared = fpindex.compare(probe, shared_index().read([7])[0], threshold=0.01)
        self.assertEqual(figures(compared), figures(match))
        ours, theirs = (p.to_array()[:, :2] @ [1, 1j] for p in (match.probe, match.candidate))
        moved = ours * np.exp(-1j * np.radians(match.rotation)) + complex(*match.shift)
        self.assertLess(np.median(abs(moved[match.pairs[:, 0]] - theirs[match.pairs[:, 1]])), 15)

    def test_filters(self):
        index, every = shared_index(), np.arange(60)
        for filters, kept in (
            ({"fingers": [1, 3]}, every % 2 == 0),
            ({"impressions": [fpindex.Impression.LATENT, 200]}, every < 0),
            ({"tags_all": 3, "tags_none": 4}, every % 8 == 3),
            ({"tags_any": 1}, every % 2 == 1),
            ({"subject": 2}, every // 4 == 1),
            ({"ids": {3, 99}}, every == 3),
            ({"ids": []}, every < 0),
            ({"predicate": lambda ids, subjects, tags: subjects + tags < 3}, every < 2),
        ):
            self.assertEqual(index.ids(**filters).tolist(), every[kept].tolist())
            self.assertEqual(index.count(**filters), kept.sum())
            found = index.search(queries()[0], **filters)
            self.assertLessEqual(set(found.ids), set(every[kept]))

    def test_a_rescorer_may_keep_what_it_sees(self):
        seen = []

        def by_id(probe, candidates):
            seen.append((probe, candidates))
            return candidates.ids

        found = shared_index().search(queries()[2], rescorer=by_id, rescored=5, top=5)
        ((probe, candidates),) = seen
        self.assertEqual(found.ids.tolist(), sorted(candidates.ids, reverse=True))
        self.assertEqual(probe.minutiae.tolist(), queries()[2].minutiae.tolist())

    def test_subjects_and_unsearchable_probes(self):
        found = shared_index().search_subject(queries(count=8, step=1)[4:])
        self.assertEqual((found[0].subject, found.explain(0, 2).candidate.id), (2, 6))
        bare = Print(ROWS[:2], **ISO)
        self.assertRaises(fpindex.UnsearchableError, shared_index().search, bare)
        (found,) = shared_index().search_batch([bare], threshold=0.1)
        self.assertEqual((found.status.name, found.decision), ("UNSEARCHABLE", Decision.NONE))
        self.assertIn(bare.defect, found.reason)

    def test_calibration(self):
        index = Index.from_prints(gallery(300), context=ONE_THREAD)
        probes = queries(count=40)
        index.calibrate(probes, [(n, STEP * n) for n in range(40)]).save(self.path)
        calibration = pickle.loads(pickle.dumps(fpindex.Calibration.load(self.path)))
        self.assertEqual((calibration.full_pairs > 0, calibration.latent_pairs), (True, 0))
        own, usual = (index.search(probes[0], calibration=c) for c in (calibration, None))
        self.assertNotEqual(own.rates.tolist(), usual.rates.tolist())

    def test_progress(self):
        stages, bars = [], io.StringIO()
        shared_index().search_batch(queries(), progress=lambda *report: stages.append(report))
        self.assertEqual(stages[-1][0], "searching")
        with contextlib.redirect_stderr(bars):
            shared_index().search_batch(queries(), progress=True)
        self.assertIn("searching:", bars.getvalue())

    def test_cancellation_and_deadline(self):
        stop = fpindex.Cancellation()
        with self.assertRaises(fpindex.CancelledError):
            shared_index().search_batch(
                queries(), cancellation=stop, progress=lambda *_: stop.request()
            )
        self.assertRaises(fpindex.CancelledError, shared_index().verify, cancellation=stop)
        with self.assertRaises(TimeoutError):
            shared_index().search_batch(gallery(), effort="exhaustive", deadline=0)


class Changing(FolderCase):
    def test_a_transaction(self):
        index = self.built()
        pinned = index.pin()
        with Writer(self.path) as writer:
            self.assertEqual(writer.next_ids(queries()[:2]).tolist(), [60, 61])
            self.assertEqual(writer.add(queries()[:2]).tolist(), [60, 61])
            writer.replace(queries()[2], [5])
            writer.remove([0])
            writer.remove_subject(3)
            writer.sequence = 2**64 - 1
            self.assertEqual((writer.count, writer.next_id, len(index)), (57, 62, 60))
            self.assertRaises(fpindex.BusyError, Writer, self.path, wait=0)
        self.assertEqual((len(index), index.info.sequence), (57, 2**64 - 1))
        self.assertEqual((61 in index, 61 in pinned, 0 in index), (True, False, False))
        fpindex.compact(self.path)
        index.warm()
        index.verify()
        self.assertEqual(index.info.removed, 0)
        self.assertEqual(index.duplicates([60, 61])[["id", "other"]].tolist(), [(61, 7)])
        self.assertEqual(index.duplicates_of(queries()[3:4], [99])["other"].tolist(), [21])

    def test_a_failure_commits_nothing_and_frees_the_lock(self):
        index = self.built()
        with self.assertRaises(ZeroDivisionError), Writer(self.path) as writer:
            writer.remove([1])
            raise ZeroDivisionError
        with self.assertRaisesRegex(fpindex.ClosedError, "nothing"), Writer(self.path) as writer:
            writer.remove([1])
            try:
                writer.add(queries()[0], [2])
            except fpindex.DuplicateIdError:
                Writer(self.path, wait=0).close()  # while the traceback is alive
        stop = fpindex.Cancellation()
        with self.assertRaises(fpindex.CancelledError), Writer(self.path) as writer:
            writer.remove([1])
            writer.set_control(cancellation=stop)
            stop.request()
        self.assertEqual(len(index), 60)

    def test_files_are_streamed(self):
        source = self.folder / "gallery.iso"
        source.write_bytes(simulated("rolled", 60, 1, 0))
        for count in (59, 61):
            self.assertRaises(ValueError, fpindex.build, self.path, source, range(count))
        self.assertEqual(os.listdir(self.folder), [source.name])
        index = fpindex.build(self.path, source, range(100, 160))
        self.assertEqual(index.search(queries()[1])[0][::7], (107, "gallery.iso"))

    def test_shards_and_images(self):
        prints, centroids = gallery(), shared_index().centroids
        halves = [
            Index.from_prints(prints[n::2], range(n, 60, 2), centroids=centroids) for n in (0, 1)
        ]
        Index.join(halves).save(self.path)
        found = Index.from_bytes(self.path.read_bytes()).search(queries()[1], top=1)
        self.assertEqual(list(found), list(shared_index().search(queries()[1], top=1)))


class Research(FolderCase):
    def test_cylinders_and_centres(self):
        prints = gallery()[:10]
        trained = fpindex.Centroids.train(
            prints, backend="mcc-cluster", profile="paper", settings={"clusters": 4}
        )
        trained.save(self.path)
        centroids = fpindex.Centroids.load(self.path)
        self.assertEqual((centroids.backend, centroids.profile), ("mcc-cluster", "paper"))
        self.assertEqual(centroids.settings["clusters"], "4")
        codes, masks, minutiae = centroids.cylinders(prints[1])
        self.assertEqual((codes.shape, masks.shape), ((len(minutiae), 160),) * 2)
        self.assertTrue(codes.any() and not (codes & ~masks).any())
        self.assertEqual(centroids.cluster_centres().shape, (4, 1280))
        self.assertRaises(fpindex.BackendError, centroids.triplets, prints[1])

    def test_triplets(self):
        prints = gallery()[:10]
        triplets = fpindex.Centroids.train(prints, profile="paper").triplets(prints[1])
        self.assertEqual(triplets.shape[1], 5)
        self.assertEqual(triplets[:, :3].max(), len(prints[1].minutiae) - 1)

    def test_a_plugin(self):
        context = fpindex.Context(2, plugins=[os.environ["FPINDEX_PLUGIN"]])
        self.assertEqual(context.threads, 2)
        self.assertIn(context.simd, ("portable", "neon", "avx2", "avx512"))
        index = fpindex.build(self.path, gallery(), backend="mcc-lsh", context=context)
        self.assertEqual(index.search(queries()[1])[0].id, STEP)
        self.assertRaisesRegex(fpindex.BackendError, "mcc-lsh", Index, self.path)


class Arguments(unittest.TestCase):
    def test_integers_are_never_wrapped(self):
        index, probe = shared_index(), queries()[0]
        found = index.search(probe)
        for bad in (-1, 2**64, 2**64 + 1):
            for use in (
                lambda n: index.search(probe, top=n),
                lambda n: index.count(subject=n),
                lambda n: index.count(tags_all=n),
                lambda n: index.count(fingers=[n]),
                lambda n: index.read([n]),
                lambda n: index.read(np.array([n])),
                lambda n: setattr(probe, "id", n),
                lambda n: setattr(gallery(), "tags", n),
                lambda n: Print(ROWS, **ISO, ridge_counts=[(0, 1, n)]),
                found.explain,
                fpindex.Context,
            ):
                self.assertRaises(fpindex.ArgumentError, use, bad)
        self.assertRaises(fpindex.ArgumentError, fpindex.Context, 2**32 + 1)

    def test_what_would_be_misread_is_refused(self):
        index, probe = shared_index(), queries()[0]
        for error, use in (
            (TypeError, lambda: index.read([1.5])),
            (TypeError, lambda: index.read(b"12345678")),
            (TypeError, lambda: index.count(ids=np.ones(60, bool))),
            (TypeError, lambda: index.search(probe, finger=1)),
            (TypeError, lambda: index.search(queries())),
            (TypeError, lambda: index.search(probe, calibration=index)),
            (TypeError, lambda: Index.join([queries()])),
            (TypeError, fpindex.Results),
            (ValueError, lambda: index.count(fingers=[])),
            (ValueError, lambda: index.search(probe, latent="no")),
            (ValueError, lambda: index.search(probe, effort="quick")),
            (ValueError, lambda: index.count(predicate=lambda *_: [True])),
            (ValueError, lambda: Index("gallery.fpi\0.old")),
            (ValueError, lambda: Index.from_prints(queries(), [1])),
        ):
            self.assertRaises(error, use)
