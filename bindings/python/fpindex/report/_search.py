"""The report of a search: the candidate list, and each candidate beside the probe."""

from __future__ import annotations

import contextlib
import hashlib
import io
import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Callable, Optional

from .._convert import Path
from ..constants import Decision, Flag
from ..errors import NotFoundError, UnsearchableError
from ..prints import Print
from ..results import Candidate, Match, Ranking
from ._drawing import Backdrop, draw, pose_of
from ._page import data_url, table, text, write_page

if TYPE_CHECKING:
    from PIL.Image import Image

Finder = Callable[[Print], Optional["Image"]]
FINGERS = {
    number + 1 + 5 * side: f"{hand} {finger}"
    for side, hand in enumerate(("right", "left"))
    for number, finger in enumerate(("thumb", "index", "middle", "ring", "little"))
}
FOOTER = """<footer>
<p>The <b>false-alarm rate</b> is the estimated chance that some stranger among the prints searched
scores as high. It is not the chance that a candidate is the wrong person. One marked * is
extrapolated beyond the data that the rates were measured on.
<p>Paired minutiae have the same colour and number on both sides, and the lines only guide the eye.
The others are grey. The probe is shown turned to fit each candidate.
</footer>"""


class Album:
    """Puts each image into the page once, however many candidates it is shown with."""

    def __init__(self) -> None:
        self._known: dict[object, Backdrop] = {}
        self._unwritten: list[str] = []

    def backdrop(self, image: Image | None) -> Backdrop | None:
        if image is None:
            return None
        name = image.size, hashlib.sha256(image.tobytes()).digest()
        if name not in self._known:
            content = io.BytesIO()
            image.save(content, "PNG")
            self._known[name] = new = Backdrop(f"image{len(self._known)}", *image.size)
            self._unwritten.append(
                f'<svg class=store><defs><image id={new.id} x="-.5" y="-.5" width={new.width}'
                f' height={new.height} href="{data_url("image/png", content.getvalue())}"/>'
                "</defs></svg>"
            )
        return self._known[name]

    def take(self) -> str:
        written, self._unwritten = "".join(self._unwritten), []
        return written


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _score(candidate: Candidate) -> str:
    return format(candidate.score, ".1f" if abs(candidate.score) >= 1 else ".2g")


def _rate(candidate: Candidate) -> str:
    rate = candidate.rate
    if math.isnan(rate):
        return "not known"
    mark = "*" if candidate.flags & Flag.EXTRAPOLATED else ""
    if rate < 1e-9:
        return f"under 1 in a billion{mark}"
    if rate < 0.01:
        return f"1 in {float(f'{1 / rate:.2g}'):,.0f}{mark}"
    return f"{rate:.{0 if rate >= 0.1 else 1}%}{mark}"


def _badge(decision: Decision) -> str:
    return f'<span class="badge {decision.name.lower()}">{text(decision.text)}</span>'


def _verdict(candidate: Candidate) -> str:
    badges = []
    if candidate.flags & Flag.PASSES:
        badges.append(_badge(Decision.EXAMINE if candidate.flags & Flag.LATENT else Decision.HIT))
    if candidate.flags & Flag.MIRRORED:
        badges.append("<span class=badge>mirrored</span>")
    return " ".join(badges)


def _finger(finger: int) -> str:
    return FINGERS.get(finger, f"finger {finger}" if finger else "")


def _label(label: str) -> str:
    return f"<bdi>{text(label)}</bdi>" if label else ""


def _matches(results: Ranking, place: int) -> list[Match]:
    """One, or in a search by subject one for each probe that has a print of that subject."""
    matches = []
    for probe in range(results.statistics.probes):
        with contextlib.suppress(NotFoundError, UnsearchableError):
            matches.append(results.explain(place, probe))
    return matches


def _figure(picture: str, role: str, print: Print, remark: str) -> str:
    facts = [_label(print.label), _finger(print.finger), f"{len(print.minutiae)} minutiae", remark]
    caption = " · ".join(filter(None, [f"<b>{role}</b>", *facts]))
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def _comparison(match: Match, album: Album, finders: Iterable[Finder | None]) -> str:
    prints, pose = (match.probe, match.candidate), pose_of(match)
    images = [find(print) if find else None for find, print in zip(finders, prints)]
    pictures, *wider = draw(match, *map(album.backdrop, images))
    way = "counter-clockwise" if pose.degrees > 0 else "clockwise"
    moves = ["<b>mirrored</b>"] if pose.mirrored else []
    moves += [f"turned {abs(pose.degrees):.0f}° {way}"] if round(pose.degrees) else []
    left = _figure(pictures[0], "Probe", prints[0], ", ".join(moves))
    paired = f"{len(match.pairs)} paired"
    right = _figure(pictures[1], f"Print {prints[1].id}", prints[1], paired)
    whole = "".join(
        "<details><summary>The whole prints</summary>"
        f"<div class=pair><figure>{one}</figure><figure>{other}</figure></div></details>"
        for one, other in wider
    )
    return f"{album.take()}<div class=pair>{left}{right}</div>{whole}"


def _list(results: Ranking, anchor: str, pictured: int) -> str:
    best = max(results.scores.max(), 1e-9)

    def row(rank: int, one: Candidate) -> dict[str, str]:
        bar = f'<span class=bar style="width:{70 * max(one.score, 0) / best:.0f}px"></span>'
        return {
            "Rank": f'<a href="#{anchor}-{rank}">{rank}</a>' if rank <= pictured else str(rank),
            "Print": str(one.id),
            "Subject": "" if one.subject is None else str(one.subject),
            "Finger": _finger(one.finger),
            "Label": _label(one.label),
            "Score": f"{bar}{_score(one)}",
            "False-alarm rate": _rate(one),
            "Outcome": _verdict(one),
        }

    rows = [row(rank, one) for rank, one in enumerate(results, 1)]
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    words = [n for n, head in enumerate(heads) if head in ("Finger", "Label", "Outcome")]
    return table(heads, ([row[head] for head in heads] for row in rows), words=words)


def _summary(results: Ranking, name: str, anchor: str, pictured: int) -> str:
    heading = f"<section><div class=heading><h2>{name}</h2>"
    listed = _list(results, anchor, pictured) if len(results) else ""
    if results.reason is not None:  # a cluster that lacks a shard still has candidates
        badge = (
            f'<span class="badge failed end">{"incomplete" if listed else "not searched"}</span>'
        )
        return f"{heading}{badge}</div>{text(results.reason)}{listed}</section>"
    statistics = results.statistics
    facts = f"{_counted(statistics.eligible, 'print', 'prints')} searched"
    if statistics.probes > 1:
        facts += f" by subject, with {statistics.probes} probes"
    if any(candidate.flags & Flag.LATENT for candidate in results):
        facts += ". With a latent, only an examiner can decide"
    listed = listed or "<p>There is no candidate."
    return (
        f"{heading}<span class=soft>{facts}.</span>"
        f"<span class=end>{_badge(results.decision)}</span></div>{listed}</section>"
    )


def _sections(
    results: Ranking, number: int, pictured: int, album: Album, finders: list[Finder | None]
) -> Iterator[str]:
    labels = [match.probe.label for match in _matches(results, 0)] if len(results) else []
    name = ", ".join(map(_label, dict.fromkeys(filter(None, labels))))
    yield _summary(results, f"Query {number}{': ' if name else ''}{name}", f"q{number}", pictured)
    for rank, one in enumerate(results[:pictured], 1):
        by_subject = results.statistics.probes > 1 and one.subject is not None
        who = f"Subject {one.subject}" if by_subject else f"Print {one.id}"
        yield (
            f"<section id=q{number}-{rank}><div class=heading><h3>{rank}. {who}</h3>"
            f"<span class=soft>score {_score(one)} · false-alarm rate {_rate(one)}</span>"
            f"<span class=end>{_verdict(one)}</span></div>"
        )
        yield from (_comparison(match, album, finders) for match in _matches(results, rank - 1))
        yield "</section>"


def write_search(
    path: Path,
    results: Ranking | Iterable[Ranking],
    *,
    title: str = "Fingerprint search",
    probe_images: Finder | None = None,
    images: Finder | None = None,
    pictured: int | None = None,
    replace: bool = False,
) -> None:
    """Writes one or several searches as a page of HTML, with mode 0600.

    `probe_images` and `images` give the 500 dpi image of a probe and of an enrolled print, or
    None; see `images_in` and `read_image`. With `pictured`, only so many
    candidates of each search are drawn.
    """

    def parts() -> Iterator[str]:
        album = Album()
        for number, one in enumerate([results] if isinstance(results, Ranking) else results):
            drawn = len(one) if pictured is None else max(pictured, 0)
            yield from _sections(one, number, drawn, album, [probe_images, images])
        yield FOOTER

    write_page(path, title, parts(), replace)
