"""A small AFIS that works from images: PNG, TIFF or WSQ. It needs the extra `images`.

FOLDER keeps the index and the enrolled images. The minutiae come from pyfing's LEADER network.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fpindex
import numpy as np
from fpindex import Decision, Flag, Impression, MinutiaType, Print, Results, report

if TYPE_CHECKING:
    from PIL.Image import Image

LATENTS, FULL_PRINTS = [Impression.LATENT], [Impression.UNKNOWN]
# A search weighs minutiae by quality, so it gains from doubtful ones that pyfing would drop.
LEAST_QUALITY = 0.1


@functools.cache
def extractor() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    import pyfing  # type: ignore[import-not-found, import-untyped, unused-ignore]

    return pyfing.Leader(pyfing.LeaderParameters(minutia_quality_threshold=LEAST_QUALITY))


def extract(image: Image) -> Print:
    types = {"E": MinutiaType.ENDING, "B": MinutiaType.BIFURCATION}
    found = extractor().run(np.asarray(image))
    rows = [(m.x, m.y, m.direction, round(100 * m.quality), types[m.type]) for m in found]
    return Print(np.reshape(rows, (-1, 5)), convention="top-left,radians,ccw", resolution=500)


class Bureau:
    def __init__(self, given: argparse.Namespace) -> None:
        self.given = given
        self.gallery, self.images = given.folder / "gallery.fpi", given.folder / "images"
        self.scans: dict[str, Image] = {}
        if vars(given).get("report") and given.report.exists():
            raise FileExistsError(f"{given.report}: it exists; give the report another name")

    def capture(self, latent: bool) -> fpindex.Prints:
        """Reads all images before the slow extraction, so that a bad one fails at once."""
        self.scans = {
            name: report.read_image(name, self.given.resolution) for name in self.given.image
        }
        prints = fpindex.Prints(map(extract, self.scans.values()))
        prints.labels = list(self.scans)
        prints.impressions = Impression.LATENT if latent else Impression.UNKNOWN
        for one in prints:
            if one.defect:
                raise fpindex.UnsearchableError(f"{one.label}: {one.defect}")
        return prints

    def keep(self, writer: fpindex.Writer, prints: Iterable[Print]) -> None:
        """Images go first, so that no enrolled print is ever without its own."""
        listed = list(prints)
        ids = writer.add(listed)
        for one, number in zip(listed, ids):
            with (self.images / f"{number}.png").open("wb") as file:
                self.scans[one.label].save(file, "PNG", dpi=(500, 500))
                file.flush()
                os.fsync(file.fileno())
        writer.commit()
        for one, number in zip(listed, ids):
            print(f"Enrolled {one.label!r} as print {number}")

    def show(self, answers: Sequence[tuple[str, Results]]) -> None:
        for name, results in answers:
            print(f"{name}: {results.decision.text}")
            for one in results:
                person = "" if one.subject is None else f" of subject {one.subject}"
                rate = f"{one.rate:.2g}{' (extrapolated)' * bool(one.flags & Flag.EXTRAPOLATED)}"
                print(
                    f"  print {one.id}{person}, {one.label!r}: score {one.score:.1f}, rate {rate}"
                )
        if self.given.report and answers:
            report.write_search(
                self.given.report,
                [results for _, results in answers],
                probe_images=lambda probe: self.scans[probe.label],
                images=lambda one: report.read_image(self.images / f"{one.id}.png"),
            )

    def ask(self, prints: fpindex.Prints, **filters: Any) -> list[tuple[str, Results]]:
        index, given = fpindex.Index(self.gallery), self.given
        found = index.search_batch(prints, top=given.top, threshold=given.threshold, **filters)
        return list(zip(map(repr, prints.labels), found))

    def enrol(self) -> None:
        fingers = self.given.fingers
        if fingers and len(fingers) != len(self.given.image):
            raise ValueError("--fingers needs one position for each image")
        prints = self.capture(latent=False)
        prints.fingers = fingers or 0
        prints.subjects = fpindex.SUBJECT_NONE if self.given.subject is None else self.given.subject
        self.images.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(fpindex.ExistsError):
            fpindex.build(self.gallery)
        # The write lock keeps others from enrolling between the check and the commit.
        with fpindex.Writer(self.gallery) as writer:
            ids = writer.next_ids(prints)
            new = dict(zip(ids.tolist(), map(repr, prints.labels)))
            repeats = fpindex.Index(self.gallery).duplicates_of(prints, ids).tolist()
            if repeats:
                said = [f"{new[a]} repeats {new.get(b, f'print {b}')}" for a, b, *_ in repeats]
                raise ValueError(f"nothing was enrolled: {'; '.join(said)}")
            self.keep(writer, prints)
        self.show(
            [
                (f"Reverse search with {name}", results)
                for name, results in self.ask(prints, impressions=LATENTS)
                if results.decision == Decision.EXAMINE
            ]
        )

    def search(self) -> None:
        prints = self.capture(self.given.latent)
        answers = self.ask(prints, impressions=FULL_PRINTS)
        self.show(answers)
        unsolved = [
            p for p, (_, found) in zip(prints, answers) if found.decision == Decision.NO_HIT
        ]
        if self.given.keep and unsolved:
            with fpindex.Writer(self.gallery) as writer:
                self.keep(writer, unsolved)

    def verify(self) -> None:
        if not fpindex.Index(self.gallery).count(subject=self.given.subject):
            raise ValueError(f"subject {self.given.subject} is not enrolled")
        prints = self.capture(self.given.latent)
        self.show(self.ask(prints, subject=self.given.subject, effort="exhaustive"))

    def erase(self) -> None:
        index = fpindex.Index(self.gallery)
        try:
            with fpindex.Writer(self.gallery) as writer:
                if self.given.subject is None:
                    writer.remove(self.given.prints)
                else:
                    writer.remove_subject(self.given.subject)
        finally:  # so that a second try completes an erasure that a crash cut short
            fpindex.compact(self.gallery)
            with fpindex.Writer(self.gallery):
                enrolled = set(map(str, index.ids().tolist()))
                for image in self.images.glob("*.png"):
                    if image.stem.isdecimal() and image.stem not in enrolled:
                        image.unlink()
        print(f"Erased. Prints left: {len(index)}")


def numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def parser() -> argparse.ArgumentParser:
    scans = argparse.ArgumentParser(add_help=False)
    add = scans.add_argument
    add("image", nargs="+")
    add("--resolution", type=float, metavar="DPI", help="in place of the images' own")
    add("--threshold", type=float, default=0.001, metavar="RATE", help="of false alarms (0.001)")
    add("--top", type=int, default=3, metavar="K", help="candidates for each image (3)")
    add("--report", type=Path, metavar="FILE", help="a new HTML page for an examiner")
    whole = argparse.ArgumentParser(description=__doc__)
    whole.add_argument("folder", type=Path, metavar="FOLDER")
    command = whole.add_subparsers(dest="command", required=True).add_parser
    enrol = command("enrol", parents=[scans], help="add full prints; search the unsolved latents")
    enrol.add_argument("--subject", type=int, metavar="N", help="the person whose they all are")
    enrol.add_argument("--fingers", type=numbers, metavar="1,2,...", help="their positions")
    search = command("search", parents=[scans], help="rank the enrolled full prints")
    search.add_argument("--keep", action="store_true", help="enrol the latents that find nobody")
    verify = command("verify", parents=[scans], help="compare with one person's prints")
    verify.add_argument("--subject", type=int, metavar="N", required=True)
    for either in search, verify:
        either.add_argument("--latent", action="store_true", help="the images are latents")
    erase = command("erase", help="remove prints and their images for good")
    which = erase.add_mutually_exclusive_group(required=True)
    which.add_argument("--subject", type=int, metavar="N")
    which.add_argument("--prints", type=numbers, metavar="ID,...")
    return whole


def main(words: Sequence[str]) -> None:
    given = parser().parse_args(words)
    if given.command == "search" and given.keep and not given.latent:
        parser().error("--keep needs --latent")
    os.umask(0o077)
    try:
        getattr(Bureau(given), given.command)()
    except ModuleNotFoundError as error:
        sys.exit(f"afis: {error}; install fpindex with its extra `images`")
    except (fpindex.Error, OSError, ValueError) as error:
        sys.exit(f"afis: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
