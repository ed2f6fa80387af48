"""The galleries of one size, and their indexes. Each file is made when a row first needs it."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from bench import METHODS, Bench, run_program
from folder import evenly, read_records, write_manifest

from .formats import write_sample
from .prints import Probe, count_of, patch

COPIES = 5000
TRAINING_PRINTS = 20_000
SAMPLE_PRINTS = 2000  # of each format
LARGEST_FRESH_COPY = 2**29  # bytes; the rows that change a larger index share one copy


def bytes_in(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def write_records(path: Path, records: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(records)


@dataclass
class Galleries:
    bench: Bench
    size: int
    scratch: Path
    removable: Iterator[int] = field(init=False)  # ids that the changed copy still has

    @property
    def command(self) -> Path:
        return self.bench.build / "install/bin/fpindex"

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        """The file gets its name once it is whole, so that --reuse never takes half of one."""
        path = self.bench.work / f"features-{self.size}-{name}"
        if not self.bench.has(path):
            write(self.scratch / path.name)
            if path.is_dir():
                shutil.rmtree(path)
            (self.scratch / path.name).rename(path)
            self.bench.built.add(path)
        return path

    def rolled(self) -> Iterator[bytes]:
        """The folder's prints, of which up to a tenth are mates."""
        folder = self.bench.folder
        mates = folder.mates()
        mates = mates[evenly(len(mates), max(self.size // 10, 1))]
        ranked = np.concatenate([mates, folder.others(), np.setdiff1d(folder.mates(), mates)])
        ids = set(ranked[: self.size].tolist())
        return (record for n, record in enumerate(read_records(folder.gallery)) if n in ids)

    def cut_to(self, kind: str) -> Iterator[bytes]:
        """Patches with as many minutiae as the queries of that kind have."""
        random, models = np.random.default_rng(3), self.bench.folder.whole_sets[kind].records
        for record, like in zip(read_records(self.records("rolled")), cycle(models)):
            yield patch(record, like, count_of(like), random)

    def copied_latents(self) -> list[Probe]:
        """Those of the finger that the gallery of copies repeats."""
        latents = self.bench.folder.whole_sets["latent"]
        numbers = np.flatnonzero(latents.mates == latents.mates[0])
        return [Probe(f"latent {number}", (latents.records[number],)) for number in numbers]

    def original(self) -> bytes:
        mate = self.bench.folder.whole_sets["latent"].mates[0]
        return next(islice(read_records(self.bench.folder.gallery), mate, None))

    def original_probe(self) -> list[Probe]:
        return [Probe("the copied print", (self.original(),))] * 20

    def with_copies(self) -> Iterator[bytes]:
        original, places = self.original(), set(evenly(self.size, min(COPIES, self.size // 2)))
        for place, record in enumerate(read_records(self.records("rolled"))):
            yield original if place in places else record

    def records(self, gallery: str) -> Path:
        if gallery == "rolled" and self.size == self.bench.folder.size:
            return self.bench.folder.gallery
        sources = {"rolled": self.rolled, "copies": self.with_copies}
        source = sources.get(gallery, lambda: self.cut_to(gallery))
        return self.kept(f"{gallery}.iso", lambda path: write_records(path, source()))

    def first(self, count: int) -> list[bytes]:
        return list(islice(read_records(self.records("rolled")), count))

    def manifest(self) -> Path:
        return self.kept("manifest.tsv", lambda path: write_manifest(path, self.size))

    def training_prints(self) -> Path:
        return self.kept("train.iso", lambda path: write_records(path, self.first(TRAINING_PRINTS)))

    def sample(self, name: str) -> Path:
        build = self.bench.build
        return self.kept(
            f"sample.{name}",
            lambda path: write_sample(build, path, name, self.first(SAMPLE_PRINTS)),
        )

    def index(self, gallery: str, method: str = "default", made: Path | None = None) -> Path:
        """`made` is such an index, which saves building one."""

        def build(path: Path) -> None:
            inputs = self.records(gallery), "--manifest", self.manifest()
            run_program(self.command, "build", path, *inputs, *METHODS[method])

        name = f"{gallery}-{method.replace(', ', '-')}.fpi"
        return self.kept(name, made.rename if made else build)

    def shard(self, half: int) -> Path:
        def build(path: Path) -> None:
            first, end = (self.size * part // 2 for part in (half, half + 1))
            source = self.scratch / "half.iso"
            write_records(source, islice(read_records(self.records("rolled")), first, end))
            options = "--like", self.index("rolled"), "--first-id", str(first)
            run_program(self.command, "build", path, source, *options)
            source.unlink()

        return self.kept(f"half-{half}.fpi", build)

    def changed_copy(self) -> Path:
        index, copy = self.index("rolled"), self.scratch / "changed.fpi"
        if not copy.exists() or bytes_in(index) <= LARGEST_FRESH_COPY:
            shutil.copyfile(index, copy)
            with copy.open("rb") as file:
                os.fsync(file.fileno())
            self.removable = iter(np.random.default_rng(4).permutation(self.size))
        return copy
