"""Builds shards of a gallery, and searches them on Ray.

On this machine alone:    search.py SHARDS gallery.iso latents.iso
On a cluster that runs:   search.py SHARDS gallery.iso latents.iso --address HEAD:6379
"""

import argparse
import sys
from pathlib import Path

import fpindex
from fpindex import cluster


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="for the shards; every node must see it")
    parser.add_argument("gallery", type=Path, help="read only if the folder does not exist yet")
    parser.add_argument("queries", type=Path)
    parser.add_argument("--shards", type=int, default=2)
    parser.add_argument("--address", help="of a Ray cluster; without it, one starts on loopback")
    return parser.parse_args()


def show(number: int, found: cluster.ClusterResults) -> None:
    best = f", id {found[0].id} at a false-alarm rate of {found[0].rate:.2g}" if found else ""
    print(f"query {number}: {found.reason or found.decision.text}{best}")


def main() -> None:
    arguments = parse_arguments()
    probes = fpindex.read(arguments.queries)
    with cluster.Session(arguments.address):  # one Ray for both the build and the searches
        if not arguments.folder.exists():
            cluster.build(
                arguments.folder, arguments.gallery, shards=arguments.shards, progress=True
            )
        with cluster.Cluster(arguments.folder) as gallery:
            print(f"{len(gallery)} prints on {gallery.shards} shards")
            for number, found in enumerate(gallery.search_batch(probes, threshold=0.01)):
                show(number, found)


if __name__ == "__main__":
    try:
        main()
    except (fpindex.Error, ConnectionError) as error:
        sys.exit(f"search.py: {error}")
