"""Times calls through the Python package: interfaces.py gives the protocol."""

import sys
import time
from typing import Any

import fpindex


def checksum(found: fpindex.Results) -> int:
    ids, _ = found.ids, found.scores
    return sum(ids.tolist())


class Worker:
    used: fpindex.Index
    loaded: fpindex.Prints

    def __init__(self, threads: int) -> None:
        self.context = fpindex.Context(threads)
        self.options: dict[str, Any] = {}

    def opened(self, path: str) -> fpindex.Index:
        return fpindex.Index(path, context=self.context)

    def set(self, name: str, value: str) -> None:
        self.options[name] = int(value) if value.isdigit() else value

    def use(self, path: str) -> None:
        self.used = self.opened(path)
        self.used.warm()

    def load(self, path: str) -> int:
        self.loaded = fpindex.read(path)
        return len(self.loaded)

    def read(self, path: str) -> int:
        with fpindex.Reader(path, **self.options) as reader:
            return sum(map(len, reader))

    def train(self) -> None:
        fpindex.Centroids.train(self.loaded, context=self.context, **self.options).close()

    def build(self, path: str, source: str, manifest: str) -> None:
        with fpindex.Writer.create(path, context=self.context, **self.options) as writer:
            writer.add(fpindex.Reader(source, manifest=manifest))

    def add(self, path: str) -> None:
        with fpindex.Writer(path, context=self.context) as writer:
            writer.add(self.loaded)

    def remove(self, path: str, id: str) -> None:
        with fpindex.Writer(path, context=self.context) as writer:
            writer.remove([int(id)])

    def compact(self, path: str) -> None:
        fpindex.compact(path, context=self.context)

    def merge(self, path: str, *shards: str) -> None:
        fpindex.Index.join(map(self.opened, shards)).save(path)

    def verify(self, path: str) -> None:
        self.opened(path).verify()

    def open(self, path: str) -> None:
        self.opened(path).close()

    def search(self, times: str) -> int:
        probe = self.loaded[0]
        return sum(checksum(self.used.search(probe, **self.options)) for _ in range(int(times)))

    def batch(self) -> int:
        return sum(map(checksum, self.used.search_batch(self.loaded, **self.options)))

    def subject(self) -> int:
        return checksum(self.used.search_subject(self.loaded, **self.options))

    def compare(self) -> int:
        probe, candidate = self.loaded[0], self.loaded[1]
        return len(fpindex.compare(probe, candidate, context=self.context, **self.options).pairs)

    def dedupe(self, id: str) -> int:
        return len(self.used.duplicates([int(id)], **self.options))


def main() -> None:
    worker = Worker(int(sys.argv[1]))
    print("ready", flush=True)
    for line in sys.stdin:
        verb, *words = line.rstrip("\n").split("\t")
        start = time.perf_counter_ns()
        value = getattr(worker, verb)(*words)
        print(time.perf_counter_ns() - start, value or 0, flush=True)


if __name__ == "__main__":
    main()
