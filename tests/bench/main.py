"""Prints Markdown tables of accuracy and speed for a benchmark folder."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import capacity
import cluster
import evidence
import fpindex
import live
import overhead
import peers
import sections
import shards
from bench import PLUGIN, Bench
from features.section import features
from folder import Folder
from searches import Searcher

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "default": sections.default,
    "features": features,
    "rotation": sections.rotation,
    "no-mates": sections.no_mates,
    "threads": sections.threads,
    "exhaustive": sections.exhaustive,
    "small": sections.small,
    "papers": sections.papers,
    "live": live.live,
    "filters": live.filters,
    "subjects": evidence.subjects,
    "reverse": evidence.reverse,
    "false-alarms": evidence.false_alarms,
    "shards": shards.shards,
    "cluster": cluster.cluster,
    "cold": capacity.cold,
    "overhead": overhead.overhead,
    "sourceafis": peers.sourceafis,
    "faiss": peers.faiss,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/bench/run",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="sections:\n" + "\n".join(f"  {n:12}{s.__doc__}" for n, s in SECTIONS.items()),
    )
    add = parser.add_argument
    add("folder", type=Path, help="holds gallery.iso, and NAME.iso and NAME-mates.tsv of each set")
    add("sections", nargs="*", metavar="section", help="see below; `default` if none is named")
    add("--queries", type=positive, metavar="N", help="use at most N of each set, evenly spaced")
    add(
        "--rows",
        default="",
        metavar="REGEX",
        help="of `default` or `papers`, such as 'default fast', or of `features`, whose rows are "
        "called 'SIZE GALLERY FEATURE INTERFACE', such as '^10000 rolled search .* C$'",
    )
    add(
        "--sizes",
        type=lambda text: sorted(map(positive, text.split(","))),
        default=[100, 10_000, 100_000, 1_000_000],
        metavar="N,N",
        help="of the galleries of `features`; none is larger than the folder's",
    )
    add(
        "--patience",
        type=float,
        default=1,
        metavar="FACTOR",
        help="multiplies the time that a row of `features` or `overhead` may take; above 1, "
        "`features` also dedupes the whole of a gallery of 10,000",
    )
    add("--peer-prints", type=positive, metavar="N", help="the size of the peers' galleries")
    add("--work", type=Path, metavar="FOLDER", help="keep the indexes here")
    add("--reuse", action="store_true", help="take the indexes that an earlier run kept in --work")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"no section is called {name}; there are {', '.join(SECTIONS)}")
    if arguments.reuse and not arguments.work:
        parser.error("--reuse needs --work")
    return arguments


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GiB; fpindex {fpindex.__version__} at SIMD level {fpindex.Context(1).simd}"
    )


def main() -> None:
    arguments = parse_arguments()
    folder = Folder.load(arguments.folder, arguments.queries)
    counts = ", ".join(f"{len(queries)} {name}" for name, queries in folder.sets.items())
    print(f"{folder.size:,} prints. Queries: {counts}. The latents are simulated.\n")
    print(f"Hardware: {hardware()}.\n", flush=True)
    with tempfile.TemporaryDirectory(dir=arguments.build) as temporary:
        # Indexes of different galleries never meet, so --reuse cannot take the wrong one.
        work = (arguments.work or Path(temporary)) / folder.label()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(
            Searcher([arguments.build / PLUGIN]),
            folder,
            arguments.build,
            work,
            arguments.reuse,
            arguments.peer_prints,
            arguments.rows,
            arguments.sizes,
            arguments.patience,
        )
        for name in arguments.sections or ["default"]:
            print(f"## {name}\n\n{SECTIONS[name].__doc__}\n", flush=True)
            SECTIONS[name](bench)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, fpindex.Error) as error:
        sys.exit(f"tests/bench/run: {error}")
