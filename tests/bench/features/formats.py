"""Input for each reader. Binary formats hold simulated prints, and text the gallery's own."""

import base64
from collections.abc import Callable
from pathlib import Path

import fpindex
from bench import run_program

CARDS = ("iso-card-normal", "iso-card-compact")
BLOCKS = tuple(f"ansi-nist-{block}" for block in ("standard", "iafis", "m1", "efs"))
ENCODED = ("iso-2011", "ansi-2004", "ansi-2009", *CARDS, *BLOCKS)
FORMATS = (*ENCODED, "base64", "tsv", "csv", "xyt", "min")
READ_OPTIONS: dict[str, dict[str, object]] = {
    **{card: {"format": card} for card in CARDS},
    **{table: {"convention": "iso"} for table in ("csv", "xyt")},
}

Minutiae = list[list[int]]  # x, y, angle and quality


def as_xyt(minutiae: Minutiae) -> str:
    return "".join(f"{x} {y} {angle} {quality}\n" for x, y, angle, quality in minutiae)


def as_min(minutiae: Minutiae) -> str:
    lines = [f"Image (w,h) 1600 1600\n\n{len(minutiae)} Minutiae Detected\n\n"]
    for number, (x, y, angle, quality) in enumerate(minutiae):
        direction = round((90 - angle) / 11.25) % 32
        lines.append(f"{number:4} : {x:4}, {y:4} : {direction:2} : {quality / 100:6.3f} :")
        lines.append("RIG : APP :  0 \n")
    return "".join(lines)


FILE_FOR_EACH_PRINT: dict[str, Callable[[Minutiae], str]] = {"xyt": as_xyt, "min": as_min}


def write_text(path: Path, name: str, prints: fpindex.Prints) -> None:
    tables = [print.to_array()[:, :4].astype(int).tolist() for print in prints]
    if name == "csv":
        rows = (f"{n},{x},{y},{a},{q}\n" for n, table in enumerate(tables) for x, y, a, q in table)
        path.write_text("print,x,y,angle,quality\n" + "".join(rows))
        return
    path.mkdir(exist_ok=True)
    for number, table in enumerate(tables):
        (path / f"{number}.{name}").write_text(FILE_FOR_EACH_PRINT[name](table))


def write_sample(build: Path, path: Path, name: str, records: list[bytes]) -> None:
    if name in ENCODED:
        encoder = "tests/bench/encode_samples"
        run_program("ninja", "-C", build / "release", encoder)
        path.write_bytes(run_program(build / "release" / encoder, name, str(len(records))))
    elif name == "base64":
        path.write_bytes(b"".join(base64.b64encode(record) + b"\n" for record in records))
    elif name == "tsv":
        fpindex.write(path, fpindex.read(b"".join(records)), format="tsv", replace=True)
    else:
        write_text(path, name, fpindex.read(b"".join(records)))
