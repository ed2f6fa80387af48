"""Writes the HTML report of a search, or of the figures of `fpindex eval --format json`."""

from __future__ import annotations

import argparse
import json
import pathlib
import sys
from typing import Any

from .. import Calibration, Context, Effort, Error, FormatError, Index, read
from . import images_in, write_evaluation, write_search
from ._page import visible


def _search(given: argparse.Namespace, page: dict[str, Any]) -> None:
    index = Index(given.index, context=Context(plugins=given.plugin))
    probes = read(given.query, convention=given.convention, resolution=given.resolution)
    options = {
        key: vars(given)[key] for key in ("top", "threshold", "latent", "rotation", "effort")
    }
    if given.calibration:
        options["calibration"] = Calibration.load(given.calibration)
    probe_images, images = (
        images_in(folder, given.image_resolution) if folder else None
        for folder in (given.query_images, given.images)
    )
    write_search(
        given.output,
        (index.search_subject if given.one_subject else index.search_batch)(probes, **options),
        probe_images=probe_images,
        images=images,
        pictured=given.pictured,
        **page,
    )


def _figures(name: str) -> Any:
    try:
        return json.loads(
            sys.stdin.buffer.read() if name == "-" else pathlib.Path(name).read_bytes()
        )
    except ValueError as error:
        raise FormatError(
            f"{name}: not the output of fpindex eval --format json: {error}"
        ) from None


def _evaluate(given: argparse.Namespace, page: dict[str, Any]) -> None:
    runs = {"standard input" if name == "-" else name: _figures(name) for name in given.figures}
    write_evaluation(given.output, runs, **page)


def _parser() -> argparse.ArgumentParser:
    page = argparse.ArgumentParser(add_help=False)
    page.add_argument("--output", required=True, metavar="FILE", help="the page to write")
    page.add_argument("--force", action="store_true", help="replace the page if it exists")
    page.add_argument("--title", metavar="TEXT", help="its heading")
    parser = argparse.ArgumentParser("python -m fpindex.report", description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")

    search = commands.add_parser("search", parents=[page], help="search, and draw the candidates")
    search.set_defaults(run=_search)
    add = search.add_argument
    add("index")
    add("query", nargs="+", help="template files or folders")
    add("--top", type=int, default=10, metavar="K", help="candidates for each query (10)")
    add("--pictured", type=int, metavar="K", help="how many of them to draw (all)")
    add("--threshold", type=float, metavar="RATE", help="the false-alarm rate that passes")
    add("--calibration", metavar="FILE", help="rates from fpindex calibrate")
    add("--latent", action="store_true", help="treat every query as a latent")
    add("--one-subject", action="store_true", help="the queries are fingers of one person")
    add("--rotation", type=int, metavar="DEGREES", help="the most that a query is turned")
    add("--effort", choices=[effort.name.lower() for effort in Effort])
    add("--convention", metavar="NAME", help="of queries whose format does not fix it")
    add("--resolution", type=int, metavar="DPI", help="of the queries")
    add("--images", metavar="FOLDER", help="images named like the enrolled prints' labels")
    add("--query-images", metavar="FOLDER", help="images named like the queries' files")
    add("--image-resolution", type=float, metavar="DPI", help="in place of the images' own")
    add("--plugin", action="append", default=[], metavar="PATH", help="load a backend")

    evaluate = commands.add_parser("eval", parents=[page], help="plot accuracy")
    evaluate.set_defaults(run=_evaluate)
    evaluate.add_argument("figures", nargs="+", help="JSON files to compare; - is standard input")
    return parser


def main() -> None:
    given = _parser().parse_args()
    try:
        given.run(
            given, {"replace": given.force, **({"title": given.title} if given.title else {})}
        )
    except ModuleNotFoundError as error:
        sys.exit(f"fpindex.report: {error}; it comes with this package's extra `report`")
    except (Error, OSError) as error:
        sys.exit(f"fpindex.report: {visible(error)}")


if __name__ == "__main__":
    main()
