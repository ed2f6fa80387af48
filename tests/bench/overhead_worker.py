"""Does the jobs that the overhead benchmark times, through the Python package."""

import sys
from pathlib import Path

import fpindex
import numpy as np

CALLS = 200


def checksum(found: fpindex.Results) -> int:
    ids, _ = found.ids, found.scores
    return sum(ids.tolist())


def main(gallery: Path, queries: Path, folder: Path) -> None:
    context = fpindex.Context(1)

    def enrol(name: str = "enrolled.fpi") -> int:
        prints = fpindex.read(gallery)
        with fpindex.Writer.create(folder / name, context=context, replace=True) as writer:
            return len(writer.add(prints, np.arange(len(prints))))

    enrol("gallery.fpi")
    index = fpindex.Index(folder / "gallery.fpi", context=context)
    small = fpindex.Index.from_prints(fpindex.Reader(gallery).read(10), context=context)
    probes = fpindex.read(queries)
    probe = probes[0]

    def search() -> int:
        return sum(map(checksum, index.search_batch(probes, top=20)))

    def call() -> int:
        return sum(checksum(small.search(probe, top=5)) for _ in range(CALLS))

    jobs = {job.__name__: job for job in (enrol, search, call)}
    print("ready", flush=True)
    for line in sys.stdin:
        print(jobs[line.strip()](), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
