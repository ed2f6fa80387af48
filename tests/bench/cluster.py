"""Ray's workers against the threads of one process."""

import shutil
import time
from collections.abc import Callable, Sequence
from functools import partial

import fpindex
import numpy as np
from bench import Bench, percent, print_table
from folder import Queries
from searches import Search

WORKERS, ROUNDS = 2, 3

Batch = Callable[..., Sequence[fpindex.Ranking]]


def compared(name: str, queries: Queries, one: Batch, other: Batch) -> list[str]:
    """They take turns, and each keeps its best round. The first also warms them."""
    probes = fpindex.read(b"".join(queries.records))
    searches = [partial(search, probes, **Search().options()) for search in (one, other)]
    rates, firsts = [0.0, 0.0], ["", ""]
    for _ in range(ROUNDS):
        for side, search in enumerate(searches):
            start = time.perf_counter()
            tops = [found.ids[:1].tolist() for found in search()]
            rates[side] = max(rates[side], len(probes) / (time.perf_counter() - start))
            hits = [top == [mate] for top, mate in zip(tops, queries.mates, strict=True)]
            firsts[side] = percent(np.array(hits))
    return [name, *(f"{rate:.1f}" for rate in rates), f"{rates[1] / rates[0]:.0%}", *firsts]


def cluster(bench: Bench) -> None:
    """Batches on two one-thread Ray workers, against two threads on the single index."""
    import fpindex.cluster  # only this section needs Ray

    folder, single = bench.work / "cluster", bench.index("default", bench.folder).path
    with fpindex.cluster.Session():
        if not bench.has(folder):
            shutil.rmtree(folder, ignore_errors=True)
            centroids = fpindex.Index(single).centroids
            fpindex.cluster.build(folder, bench.folder.gallery, shards=WORKERS, centroids=centroids)
        with fpindex.cluster.Cluster(folder, threads=1) as workers:
            index = bench.searcher.warm_index(single, threads=WORKERS)
            workers.warm()
            rows = (
                compared(name, queries, index.search_batch, workers.search_batch)
                for name, queries in bench.folder.sets.items()
            )
            speed = "Threads, searches/s", "Workers, searches/s", "Share"
            print_table(("Queries", *speed, "Mate first, threads", "Mate first, workers"), rows)
