"""The library beside other open matchers, on the same prints and queries."""

import math
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np
from bench import Bench, Outcome, print_table, run_program
from folder import Folder, minutiae_of, read_records, with_minutiae
from searches import EFFORTS, Candidates, Search

HERE = Path(__file__).parent
SOURCEAFIS_PRINTS = 2_000
FAISS_PRINTS = 20_000
MINUTIA_LIMITS = (255, 100, 70)  # SourceAFIS ignores quality, so its input is filtered for it


def peer_folder(bench: Bench, usual_size: int) -> Folder:
    size = min(bench.peer_prints or usual_size, bench.folder.size)
    folder = bench.folder.resized(bench.work / f"peers-{size}", size)
    print(f"{folder.size:,} prints, one thread.\n")
    return folder


def write_best_minutiae(source: Path, target: Path, most: int) -> Path:
    with target.open("wb") as file:
        for record in read_records(source):
            minutiae = minutiae_of(record)
            # Records are sorted by position, so equal qualities are cut at random.
            minutiae = minutiae[np.random.default_rng(1).permutation(len(minutiae))]
            order = np.argsort(-minutiae["quality"].astype(int), kind="stable")
            file.write(with_minutiae(record, minutiae[order[:most]]))
    return target


def run_sourceafis(folder: Folder, name: str, most_minutiae: int, jars: Path) -> Outcome:
    files = [
        write_best_minutiae(
            folder.path / f"{stem}.iso", folder.path / f"best-{stem}.iso", most_minutiae
        )
        for stem in ("gallery", name)
    ]
    output = run_program("java", "-cp", jars / "*", HERE / "SourceAfisPeer.java", *files)
    numbers = np.frombuffer(output, ">f8").astype(np.float64)
    ids = np.arange(folder.size)
    lists = [Candidates(ids, scores) for scores in numbers[:-1].reshape(-1, folder.size)]
    return Outcome(folder.sets[name], lists, numbers[-1])


def sourceafis(bench: Bench) -> None:
    """SourceAFIS and the default on the same minutiae, both with no rotation limit."""
    jars = bench.build / "jars"
    fetch = ("dependency:copy-dependencies", f"-DoutputDirectory={jars}")
    run_program("mvn", "--batch-mode", "--quiet", "--file", HERE / "pom.xml", *fetch)
    folder = peer_folder(bench, SOURCEAFIS_PRINTS)

    def outcomes(name: str) -> Iterator[tuple[str, Outcome]]:
        yield "default", bench.measure("default", folder.sets[name], Search(rotation=180), folder)
        for most in MINUTIA_LIMITS:
            yield f"SourceAFIS, best {most} minutiae", run_sourceafis(folder, name, most, jars)

    cut = math.ceil(folder.size / 100)
    rows = (
        [name, method, outcome.first(), outcome.missing(cut), outcome.time()]
        for name in folder.sets
        for method, outcome in outcomes(name)
    )
    print_table(("Queries", "Method", "Mate first", "Error at 1%", "ms"), rows)


def faiss(bench: Bench) -> None:
    """Faiss's binary indexes and mcc-cluster, on the same cylinder codes of latents."""
    faiss_peer = import_module("faiss_peer")  # needs Faiss, which only this section installs
    folder = peer_folder(bench, FAISS_PRINTS)

    def rows() -> Iterator[list[str]]:
        for effort in EFFORTS[:-1]:
            outcome = bench.measure("mcc-cluster", folder.sets["latent"], Search(effort), folder)
            yield ["mcc-cluster", effort, outcome.first(), outcome.missing(), outcome.time()]
        measured = faiss_peer.run(folder.path, bench.build / "release", folder.path)
        for method, setting, first, missing, milliseconds in measured:
            yield [method, setting, f"{first:.1f}%", f"{missing:.1f}%", f"{milliseconds:.1f}"]

    print_table(("Method", "Setting", "Mate first", "Missing from top 100", "ms"), rows())
