"""A benchmark folder: a gallery and three query sets, as ISO 19794-2:2005 records of one view."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

HEADER_BYTES = 28
MINUTIA = np.dtype([("x", ">u2"), ("y", ">u2"), ("angle", "u1"), ("quality", "u1")])


def read_records(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while head := file.read(12):
            length = int.from_bytes(head[8:], "big")
            if head[:4] != b"FMR\0" or length < HEADER_BYTES:
                raise RuntimeError(f"{path}: no ISO record at byte {file.tell() - len(head)}")
            yield head + file.read(length - len(head))


def minutiae_of(record: bytes) -> NDArray[Any]:
    return np.frombuffer(record, MINUTIA, record[HEADER_BYTES - 1], HEADER_BYTES).copy()


def with_minutiae(record: bytes, minutiae: NDArray[Any]) -> bytes:
    rest = record[12 : HEADER_BYTES - 1] + bytes([len(minutiae)]) + minutiae.tobytes() + b"\0\0"
    return record[:8] + (12 + len(rest)).to_bytes(4, "big") + rest


def turned(record: bytes, steps: int) -> bytes:
    """The print turned by so many 256ths of a turn, about the middle of its image."""
    minutiae = minutiae_of(record)
    width, height = np.frombuffer(record, ">u2", 2, 14)
    points = minutiae["x"] + 1j * minutiae["y"]
    points = (points - points.mean()) * np.exp(-2j * np.pi * steps / 256)
    minutiae["x"] = np.rint(points.real + max(width / 2, -points.real.min()))
    minutiae["y"] = np.rint(points.imag + max(height / 2, -points.imag.min()))
    minutiae["angle"] += np.uint8(steps)
    return with_minutiae(record, minutiae)


def write_manifest(path: Path, size: int) -> None:
    """Every ten prints make a subject, and one of them has tag 1."""
    with path.open("w") as file:
        file.write("print\tsubject\ttags\n")
        file.writelines(f"{n}\t{n // 10}\t{1 << n % 10}\n" for n in range(size))


def evenly(count: int, most: int | None) -> Numbers:
    kept = min(count, most or count)
    return np.arange(kept, dtype=np.int64) * count // kept


@dataclass(frozen=True)
class Queries:
    records: list[bytes]
    mates: Numbers
    fingers: Numbers  # numbered as their mates first appear

    @staticmethod
    def load(folder: Path, name: str) -> "Queries":
        records = list(read_records(folder / f"{name}.iso"))
        path = folder / f"{name}-mates.tsv"
        pairs = np.loadtxt(path, dtype=np.int64, skiprows=1, ndmin=2)
        if pairs[:, 0].tolist() != list(range(len(records))):
            raise RuntimeError(f"{path}: expected one line for each of {len(records)} queries")
        order: dict[int, int] = {}
        fingers = [order.setdefault(mate, len(order)) for mate in pairs[:, 1]]
        return Queries(records, pairs[:, 1], np.array(fingers))

    def __len__(self) -> int:
        return len(self.records)

    def pick(self, numbers: Numbers) -> "Queries":
        records = [self.records[number] for number in numbers]
        return Queries(records, self.mates[numbers], self.fingers[numbers])

    def one_per_finger(self) -> "Queries":
        return self.pick(np.unique(self.fingers, return_index=True)[1])

    def at_random_angles(self) -> "Queries":
        steps = np.random.default_rng(1).integers(256, size=len(self))
        return replace(self, records=list(map(turned, self.records, steps)))


@dataclass(frozen=True)
class Folder:
    path: Path
    size: int
    whole_sets: dict[str, Queries]
    most_queries: int | None

    @staticmethod
    def load(path: Path, most_queries: int | None) -> "Folder":
        size = sum(1 for _ in read_records(path / "gallery.iso"))
        sets = {name: Queries.load(path, name) for name in ("latent", "rolled", "plain")}
        return Folder(path, size, sets, most_queries)

    @property
    def gallery(self) -> Path:
        return self.path / "gallery.iso"

    @property
    def sets(self) -> dict[str, Queries]:
        return {name: self.limited(queries) for name, queries in self.whole_sets.items()}

    def limited(self, queries: Queries) -> Queries:
        return queries.pick(evenly(len(queries), self.most_queries))

    def label(self) -> str:
        identity = f"{self.gallery.resolve()} {self.gallery.stat().st_mtime_ns}"
        return f"{self.size}-{zlib.crc32(identity.encode()):08x}"

    def mates(self) -> Numbers:
        return np.unique(np.concatenate([queries.mates for queries in self.whole_sets.values()]))

    def others(self) -> Numbers:
        return np.setdiff1d(np.arange(self.size), self.mates())

    def subset(self, path: Path, ids: Iterable[int], sets: dict[str, Queries]) -> "Folder":
        """Writes a folder of those prints, numbered afresh. A mate that is left out becomes -1."""
        places = {old: new for new, old in enumerate(sorted(ids))}
        path.mkdir(exist_ok=True)
        with (path / "gallery.iso").open("wb") as file:
            file.writelines(r for old, r in enumerate(read_records(self.gallery)) if old in places)
        renumbered = {}
        for name, queries in sets.items():
            mates = np.array([places.get(mate, -1) for mate in queries.mates])
            renumbered[name] = replace(queries, mates=mates)
            (path / f"{name}.iso").write_bytes(b"".join(queries.records))
            lines = "".join(f"{query}\t{mate}\n" for query, mate in enumerate(mates))
            (path / f"{name}-mates.tsv").write_text("query\tid\n" + lines)
        return Folder(path, len(places), renumbered, self.most_queries)

    def resized(self, path: Path, size: int) -> "Folder":
        """Every mate, and other prints up to `size`."""
        mates = self.mates()
        return self.subset(path, [*mates, *self.others()[: max(size - len(mates), 0)]], self.sets)
