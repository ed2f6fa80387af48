"""What the reports share: the page around them, safe text and the private file."""

from __future__ import annotations

import base64
import html
import os
import pathlib
import tempfile
from collections.abc import Iterable, Sequence

from .. import __version__
from .._convert import Path
from ..errors import ExistsError

STYLE = pathlib.Path(__file__).with_name("style.css")
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def visible(words: object) -> str:
    """Spells out control characters, direction overrides and bytes that are no text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(words))


def text(words: object) -> str:
    return html.escape(visible(words))


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], *, words: Sequence[int]) -> str:
    """Takes HTML. All columns but those of `words` hold numbers."""

    def row(tag: str, cells: Sequence[str]) -> str:
        starts = [f"<{tag} class=words>" if n in words else f"<{tag}>" for n in range(len(cells))]
        return "<tr>" + "".join(start + cell for start, cell in zip(starts, cells))

    body = "\n".join(row("td", cells) for cells in rows)
    return f"<div class=table><table><thead>{row('th', heads)}<tbody>{body}</table></div>"


def write_page(path: Path, title: str, parts: Iterable[str], replace: bool) -> None:
    """Writes a new file and renames it, so that an old one lends it neither mode nor readers."""
    target = pathlib.Path(os.path.realpath(path))
    if target.exists() and not (replace and target.is_file()):
        cause = "replacing it was not asked for" if target.is_file() else "is no ordinary file"
        raise ExistsError(f"{os.fspath(path)}: it exists, and {cause}")
    try:
        descriptor, draft = tempfile.mkstemp(".tmp", ".report-", target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        with open(descriptor, "w", encoding="utf-8") as page:
            page.write(
                "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                f'<meta http-equiv=Content-Security-Policy content="{POLICY}">\n'
                '<meta name=viewport content="width=device-width, initial-scale=1">\n'
                f"<title>{text(title)}</title>\n<style>{STYLE.read_text('utf-8')}</style>\n"
                f"<header><h1>{text(title)}</h1><span>fpindex {__version__}</span></header>\n"
            )
            page.writelines(part + "\n" for part in parts)
            page.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise
