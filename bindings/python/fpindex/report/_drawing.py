"""Two prints as SVG, the probe moved onto the candidate so that both show the same view."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..constants import Flag
from ..prints import Print
from ..results import Match

Places = NDArray[np.complex128]  # x + iy, with y growing downwards
MARGIN, LEAST_SIDE, MARK_SCALE = 24, 200, 420


class Backdrop(NamedTuple):
    """An image that the page holds once, under this id."""

    id: str
    width: int
    height: int


class Pose(NamedTuple):
    mirrored: bool = False
    degrees: float = 0
    shift: complex = 0

    def turned(self, steps: Places) -> Places:
        turn = complex(np.exp(-1j * math.radians(self.degrees)))
        return (-steps.conj() if self.mirrored else steps) * turn

    def svg(self) -> str:
        move = f"translate({self.shift.real:.2f} {self.shift.imag:.2f}) rotate({-self.degrees:.2f})"
        return move + (" scale(-1 1)" if self.mirrored else "")


class Side:
    """One print, as it is shown."""

    def __init__(self, print: Print, backdrop: Backdrop | None, pose: Pose) -> None:
        minutiae = print.to_array()
        self.backdrop, self.pose = backdrop, pose
        self.places = pose.turned(minutiae[:, 0] + 1j * minutiae[:, 1]) + pose.shift
        self.directions = pose.turned(np.exp(-1j * np.radians(minutiae[:, 2])))
        self.outline = self.places
        if backdrop:
            corners = np.add.outer([0, backdrop.width], [0, 1j * backdrop.height]).ravel()
            self.outline = np.append(self.places, pose.turned(corners) + pose.shift)


def pose_of(match: Match) -> Pose:
    if not len(match.pairs):
        return Pose()
    return Pose(bool(match.flags & Flag.MIRRORED), match.rotation, complex(*match.shift))


def _tree(places: Places) -> list[tuple[int, int]]:
    """The shortest lines that join all places: a figure that the eye can find on both sides."""
    gaps, nearest = np.full(len(places), np.inf), np.zeros(len(places), int)
    waiting, lines, last = np.ones(len(places), bool), [], 0
    for _ in range(len(places) - 1):
        waiting[last] = False
        reach = abs(places - places[last])
        nearest[reach < gaps] = last
        gaps = np.minimum(gaps, reach)
        last = int(np.where(waiting, gaps, np.inf).argmin())
        lines.append((int(nearest[last]), last))
    return lines


def _colours(places: Places) -> list[str]:
    """Hues go round the middle, so that a pair has one colour and a region has similar ones."""
    hues = np.angle(places - places.sum() / max(len(places), 1)) / math.tau % 1
    shades = (colorsys.hsv_to_rgb(hue, 0.95, 0.72) for hue in hues)
    return ["#" + bytes(round(255 * part) for part in shade).hex() for shade in shades]


def _xy(place: complex) -> str:
    return f"{place.real:.2f} {place.imag:.2f}"


def _mark(place: complex, direction: complex, radius: float) -> str:
    """A ring, and a tail along the minutia's direction."""
    rim, arc = place + radius * direction, "A.1 .1 0 0 0 "  # SVG widens an arc to fit
    ring = f"{arc}{_xy(place - radius * direction)}{arc}{_xy(rim)}"
    return f"M{_xy(place + 3.4 * radius * direction)}L{_xy(rim)}{ring}"


def _view(places: Places) -> tuple[complex, complex]:
    """The corner and the size of a view of all `places`, between square and 4 by 3."""
    low, high = (complex(f(places.real), f(places.imag)) for f in (np.min, np.max))
    width = max((high - low).real + 2 * MARGIN, (high - low).imag + 2 * MARGIN, LEAST_SIDE)
    size = complex(width, max((high - low).imag + 2 * MARGIN, 0.75 * width))
    return (low + high - size) / 2, size


def _layers(
    side: Side, paired: list[int], colours: list[str], tree: list[tuple[int, int]], unit: float
) -> str:
    others = sorted(set(range(len(side.places))) - set(paired))
    unpaired = "".join(_mark(side.places[n], side.directions[n], 2.6 * unit) for n in others)
    places, directions = side.places[paired], side.directions[paired]
    marks = [_mark(place, direction, 4 * unit) for place, direction in zip(places, directions)]
    lines = "".join(f"M{_xy(places[a])}L{_xy(places[b])}" for a, b in tree)
    layers = [
        f'<path d="{lines}" stroke="#1d5c96" opacity=".45" stroke-width="{1.1 * unit:.2f}"/>',
        f'<path d="{unpaired}" stroke="{"#3c4756" if side.backdrop else "#98a2b0"}"'
        f' stroke-width="{1.1 * unit:.2f}"/>',
        f'<path d="{"".join(marks)}" stroke="white" stroke-width="{4.2 * unit:.2f}"/>',
    ]
    if side.backdrop:
        image = f'<use href="#{side.backdrop.id}" transform="{side.pose.svg()}" opacity=".6"/>'
        layers.insert(0, image)
    for number, (minutia, mark, colour) in enumerate(zip(paired, marks, colours)):
        label = places[number] - 12 * unit * directions[number] + 3.5j * unit
        layers.append(
            f"<g class=paired><title>Pair {number + 1}: minutia {minutia}</title>"
            f'<path d="{mark}" stroke="{colour}" stroke-width="{2 * unit:.2f}"/>'
            f'<text x="{label.real:.1f}" y="{label.imag:.1f}" fill="{colour}"'
            f' font-size="{10 * unit:.1f}" stroke-width="{2.6 * unit:.2f}">{number + 1}</text></g>'
        )
    return "".join(layers)


def _views(sides: Sequence[Side]) -> list[tuple[complex, complex]]:
    """Close on the smaller print; and unless that shows about everything, the whole of both."""
    close = min((_view(side.places) for side in sides), key=lambda view: view[1].real)
    whole = _view(np.concatenate([side.outline for side in sides]))
    return [close, whole] if whole[1].real > 1.25 * close[1].real else [whole]


def draw(
    match: Match, under_probe: Backdrop | None, under_candidate: Backdrop | None
) -> list[list[str]]:
    """The probe and the candidate, in each of one or two views."""
    sides = (
        Side(match.probe, under_probe, pose_of(match)),
        Side(match.candidate, under_candidate, Pose()),
    )
    pairs = match.pairs[np.argsort(sides[1].places[match.pairs[:, 1]].imag, kind="stable")]
    anchors = sides[1].places[pairs[:, 1]]
    colours, tree = _colours(anchors), _tree(anchors)
    return [
        [
            f'<svg viewBox="{_xy(corner)} {_xy(size)}" role=img aria-label="Minutiae">'
            f"{_layers(side, paired, colours, tree, size.real / MARK_SCALE)}</svg>"
            for side, paired in zip(sides, pairs.T.tolist())
        ]
        for corner, size in _views(sides)
    ]
