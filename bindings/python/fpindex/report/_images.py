"""Fingerprint images, in the frame of the minutiae. Pillow is imported only when one is read."""

from __future__ import annotations

import io
import os
import pathlib
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Callable

import numpy as np

from .._convert import Path
from ..errors import ArgumentError, FormatError
from ..prints import Print

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".tif", ".tiff", ".wsq")
FORMATS = ["BMP", "JPEG2000", "JPEG", "PPM", "PNG", "TIFF"]
# Below this a file's resolution is an editor's default, such as 72, and no scanner's.
LEAST_DPI, MOST_DPI = 250, 10_000
MOST_PIXELS = 50_000_000


def _decoded(content: bytes) -> Image:
    import PIL.Image

    is_wsq = content.startswith(b"\xff\xa0")
    if is_wsq:
        import wsq  # type: ignore[import-not-found, import-untyped, unused-ignore]  # noqa: F401
    image = PIL.Image.open(io.BytesIO(content), formats=["WSQ"] if is_wsq else FORMATS)
    if image.width * image.height > MOST_PIXELS:
        raise ValueError(f"it has more than {MOST_PIXELS:,} pixels")
    if getattr(image, "n_frames", 1) > 1:
        raise ValueError("it holds several pages; save each as a file of its own")
    image.load()
    if is_wsq and (comment := re.search(rb"NIST_COM[^\xff]*\nPPI (\d+)", content)):
        image.info["dpi"] = (int(comment[1]),) * 2
    return image


def _grey(image: Image) -> Image:
    import PIL.Image

    if image.mode.startswith(("I", "F")):  # Pillow would clip these, and scanners use 12 bits too
        pixels = np.asarray(image, np.float32)
        spread = (pixels - pixels.min()) * (255 / (np.ptp(pixels) or 1))
        return PIL.Image.fromarray(spread.round().astype(np.uint8))
    paper = PIL.Image.new("RGBA", image.size, "white")
    return PIL.Image.alpha_composite(paper, image.convert("RGBA")).convert("L")


def read_image(path: Path, resolution: float | None = None) -> Image:
    """A PNG, TIFF, WSQ, JPEG or BMP file, grey and at 500 dpi. `resolution` overrules its own."""
    import PIL.Image

    name, content = os.fspath(path), pathlib.Path(path).read_bytes()
    try:
        image = _decoded(content)
    except PIL.UnidentifiedImageError:
        raise FormatError(f"{name}: this is no PNG, TIFF, WSQ, JPEG or BMP image") from None
    except ImportError:
        raise FormatError(f"{name}: reading WSQ needs the Python package wsq") from None
    except Exception as error:  # each decoder has its own
        raise FormatError(f"{name}: cannot read the image: {error}") from error
    stated = image.info.get("dpi", (0, 0)) if resolution is None else (resolution, resolution)
    across, down = map(float, stated)
    if not (LEAST_DPI <= across <= MOST_DPI and LEAST_DPI <= down <= MOST_DPI):
        found = f"{across:.0f} dpi is no fingerprint's" if across > 1 else "the file states no"
        raise ArgumentError(
            f"{name}: {found} resolution; give the true one, from {LEAST_DPI} to {MOST_DPI} dpi"
        )
    size = max(round(image.width * 500 / across), 1), max(round(image.height * 500 / down), 1)
    return _grey(image).resize(size, PIL.Image.Resampling.LANCZOS)


def images_in(folder: Path, resolution: float | None = None) -> Callable[[Print], Image | None]:
    """Finds a print's image under `folder` by its label: `7.png` for `7.png`, `7.iso` or `7`."""
    os.listdir(folder)  # a misspelt folder is an error, and not one without images
    named = defaultdict(list)
    for path in sorted(pathlib.Path(folder).rglob("*")):
        if path.suffix.lower() in SUFFIXES and path.is_file():
            named[path.name].append(path)
            named[path.stem].append(path)
    shown: dict[Path, bytes] = {}

    def find(print: Print) -> Image | None:
        label = pathlib.PurePath(print.label)
        found = named.get(label.name) or named.get(label.stem, [])
        if len(found) > 1:
            raise ArgumentError(f"both {found[0]} and {found[1]} could be the image of {label}")
        if not found:
            return None
        if shown.setdefault(found[0], print.minutiae.tobytes()) != print.minutiae.tobytes():
            raise ArgumentError(f"{found[0]} fits the label of several prints; give each its own")
        return read_image(found[0], resolution)

    return find
