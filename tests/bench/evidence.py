"""Sections on what searches conclude: subjects, unsolved latents and false-alarm rates."""

import math
import time
from collections.abc import Iterator

import fpindex
import numpy as np
from bench import Bench, percent, print_table
from fit_inspector import loaded
from fit_prints import Print, simulated_latent
from folder import Numbers, Queries

UNSOLVED_LATENTS = 20_000
SAME_FINGER_RATE = 1e-12


def prints_of(queries: Queries) -> fpindex.Prints:
    return fpindex.read(b"".join(queries.records))


def enrolled(bench: Bench, ids: Numbers) -> fpindex.Prints:
    return fpindex.Index(bench.index("default", bench.folder).path).read(ids)


def subject_index(bench: Bench) -> tuple[fpindex.Index, Numbers]:
    """Every two prints make a subject: the real fingers in their order, then the others."""
    folder = bench.folder
    real = [folder.whole_sets[name].one_per_finger().mates for name in ("rolled", "plain")]
    order = np.concatenate([*real, folder.others()])
    subject_of = np.argsort(order) // 2
    path = bench.work / "subjects.fpi"
    if not (bench.reuse and path.exists()):
        with fpindex.Writer.create(path, replace=True) as writer:
            for prints in fpindex.Reader(folder.gallery):
                prints.subjects = subject_of[writer.next_id : writer.next_id + len(prints)]
                writer.add(prints)
    return fpindex.Index(path), subject_of


def subject_rows(bench: Bench) -> Iterator[list[str]]:
    index, subject_of = subject_index(bench)
    index.warm()
    for name, queries in bench.folder.whole_sets.items():
        by_finger = [np.flatnonzero(queries.fingers == n) for n in range(queries.fingers.max() + 1)]
        hands = zip(by_finger[::2], by_finger[1::2], strict=False)
        pairs = np.array([pair for a, b in hands for pair in zip(a, b, strict=False)])
        pairs = pairs[:: math.ceil(len(pairs) / (bench.folder.most_queries or len(pairs)))]
        probes, owners = prints_of(queries), subject_of[queries.mates]
        alone = index.search_batch(probes[pairs.ravel()], rotation=45)
        one = np.array([found.subjects[0] for found in alone]) != owners[pairs.ravel()]
        start = time.perf_counter()
        firsts = [
            index.search_subject(probes[list(pair)], rotation=45).subjects[0] for pair in pairs
        ]
        milliseconds = 1000 * (time.perf_counter() - start) / len(pairs)
        two = np.array(firsts) != owners[pairs[:, 0]]
        ratio = f"{two.mean() / one.mean():.2f}" if one.any() else "none"
        yield [name, str(len(pairs)), percent(one), percent(two), ratio, f"{milliseconds:.0f}"]


def subjects(bench: Bench) -> None:
    """Rank-1 error of two unlabelled fingers against one, at ±45° and on all cores."""
    heads = ["Queries", "Subject searches", "One finger", "Two fingers", "Ratio", "ms for two"]
    print_table(heads, subject_rows(bench))


def reverse_rows(bench: Bench) -> Iterator[list[str]]:
    latents, rng = bench.folder.whole_sets["latent"], np.random.default_rng(1)
    donors = enrolled(bench, bench.folder.others()[: UNSOLVED_LATENTS - len(latents)])
    gallery = prints_of(latents)
    whole = (Print(0, donor.to_array()[:, :4]) for donor in donors)
    gallery.extend(loaded([simulated_latent(one, rng) for one in whole]))
    index = fpindex.Index.from_prints(gallery, context=fpindex.Context(1))
    owners = bench.folder.limited(latents.one_per_finger()).mates
    for effort in fpindex.Effort:
        start = time.perf_counter()
        lists = index.search_batch(enrolled(bench, owners), effort=effort, top=100)
        milliseconds = 1000 * (time.perf_counter() - start) / len(owners)
        first, missing = [], []
        for owner, found in zip(owners, lists, strict=True):
            own = np.flatnonzero(latents.mates == owner)
            ahead = found.ids[: np.isin(found.ids, own).argmin()]
            first += np.isin(own, ahead).tolist()
            missing += np.isin(own, found.ids, invert=True).tolist()
        shares = percent(np.array(first)), percent(np.array(missing))
        yield [effort.name.lower(), f"{len(index):,}", *shares, f"{milliseconds:.1f}"]


def reverse(bench: Bench) -> None:
    """Rolled prints against enrolled simulated latents, at any rotation and on one thread."""
    heads = ["Effort", "Latents", "Above all strangers", "Missing from top 100", "ms"]
    print_table(heads, reverse_rows(bench))


def interval(count: int, total: int) -> str:
    """Wilson's, at 95%."""
    middle = (count + 1.92) / (total + 3.84)
    half = 1.96 * math.sqrt(count * (total - count) / total + 0.96) / (total + 3.84)
    return f"{count / total:.1%} ({max(middle - half, 0):.1%} to {middle + half:.1%})"


def false_alarm_rows(bench: Bench) -> Iterator[list[str]]:
    held_out = {
        name: queries.pick(np.flatnonzero(queries.fingers % 2))
        for name, queries in bench.folder.whole_sets.items()
    }
    ids = np.unique(np.concatenate([queries.mates for queries in held_out.values()]))
    gallery = enrolled(bench, ids)
    index = fpindex.Index.from_prints(gallery)
    same = index.search_batch(gallery, effort="exhaustive")
    twins = {
        int(id): found.ids[found.rates < SAME_FINGER_RATE].astype(np.int64)
        for id, found in zip(ids, same, strict=True)
    }
    print(f"({sum(len(group) > 1 for group in twins.values())} of {len(ids)} prints have a twin.)")
    for name, queries in held_out.items():
        for among, strangers in (("all", ids), ("rolled", np.unique(held_out["rolled"].mates))):
            rates = np.array(
                [
                    index.search(probe, ids=np.setdiff1d(strangers, [mate, *twins[mate]])).rates[0]
                    for probe, mate in zip(prints_of(queries), queries.mates, strict=True)
                ]
            )
            measured = [
                interval(int((rates <= stated).sum()), len(rates)) for stated in (0.1, 0.01)
            ]
            yield [name, str(len(rates)), f"{among} {len(strangers)}", *measured]


def false_alarms(bench: Bench) -> None:
    """Searches without a mate among the real fingers that no fit has seen, with 95% intervals."""
    heads = ["Queries", "Searches", "Gallery", "Stated 10%", "Stated 1%"]
    print_table(heads, list(false_alarm_rows(bench)))
