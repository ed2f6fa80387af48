"""Real prints to fit on, and the latents and strangers that are made from them."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
COLUMNS = ("finger", "impression", "x", "y", "angle", "quality")


class Print(NamedTuple):
    finger: int
    minutiae: Floats  # x, y, angle in degrees, quality
    latent: bool = False


def read_fingers(paths: list[Path]) -> list[list[Floats]]:
    """Each finger's impressions, in the order of the files."""
    fingers: dict[tuple[Path, str], dict[str, list[list[float]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for path in paths:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.reader(file)
            header = [name.strip().lower() for name in next(rows, [])]
            if missing := set(COLUMNS) - set(header):
                raise SystemExit(
                    f"{path}: line 1 must name, between commas: {', '.join(sorted(missing))}"
                )
            for row in filter(any, rows):
                try:
                    finger, impression, *numbers = (row[header.index(name)] for name in COLUMNS)
                    fingers[path, finger][impression].append([float(text) for text in numbers])
                except (IndexError, ValueError) as cause:
                    raise SystemExit(f"{path}: line {rows.line_num}: {cause}") from None
    return [[np.array(rows) for rows in takes.values()] for takes in fingers.values()]


def without_quality(one: Print) -> Print:
    return one._replace(minutiae=one.minutiae * [1, 1, 1, 0])


def mirrored(one: Print) -> Print:
    """As real as the print itself, and nobody's mate."""
    return Print(-1 - one.finger, one.minutiae * [-1, 1, -1, 1] + [0, 0, 180, 0])


def simulated_latent(one: Print, rng: np.random.Generator) -> Print:
    """Some of the clearer minutiae of one patch, tilted.

    An examiner marks no quality. An extractor does, and keeps more of the doubtful ones.
    """
    extracted = rng.random() < 0.2
    quality = one.minutiae[:, 3]
    clear = one.minutiae[quality >= np.quantile(quality, rng.uniform(0 if extracted else 0.2, 0.6))]
    offsets = (clear[:, :2] - clear[rng.integers(len(clear), size=3), :2].mean(0)) @ [1, 1j]
    slanted = offsets * np.exp(1j * rng.uniform(0, np.pi))
    reach = np.hypot(slanted.real * rng.uniform(0.6, 1), slanted.imag)
    wanted = int(np.exp(rng.uniform(np.log(9), np.log(40))))
    patch = np.argsort(reach)[: int(wanted * rng.uniform(1, 1.5))]
    kept = rng.permutation(patch)[:wanted]
    tilt = rng.uniform(-20, 20)
    turned = offsets[kept] * np.exp(-1j * np.radians(tilt))
    columns = [turned.real, turned.imag, clear[kept, 2] + tilt, clear[kept, 3] * extracted]
    return Print(one.finger, np.column_stack(columns), latent=True)
