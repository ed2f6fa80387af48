"""Runs the snippets of one page of the manual: snippets.py BUILD PAGE

Every fenced block marked c, cpp, go, python or sh runs, in order, in one fresh folder that holds
gallery.iso, latents.iso and mates.tsv, with the Meson build BUILD installed. A C, C++ or Go block
is a whole program. It runs without arguments, and stays as example.c, example.cpp or example.go.
Python blocks share one interpreter. A shell block stops at its first failure.
"""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from installation import compile_program, install, simulate

LANGUAGES = ("c", "cpp", "go", "python", "sh")
FENCE = re.compile(r"^ *(`{3,}|~{3,}) *(\w*)[^\n]*\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
PRINTS, LATENTS = 200, 10


class Snippet(NamedTuple):
    line: int
    language: str
    code: str


def snippets_of(page: Path) -> list[Snippet]:
    text = page.read_text(encoding="utf-8")
    return [
        Snippet(text.count("\n", 0, block.start()) + 1, block[2], textwrap.dedent(block[3]))
        for block in FENCE.finditer(text)
        if block[2] in LANGUAGES
    ]


def write_prints(build: Path, folder: Path) -> None:
    step = PRINTS // LATENTS
    simulate(build, folder / "gallery.iso", "rolled", PRINTS, 1, 0)
    simulate(build, folder / "latents.iso", "latent", LATENTS, step, 1)
    mates = "".join(f"{query}\t{query * step}\n" for query in range(LATENTS))
    (folder / "mates.tsv").write_text("query\tid\n" + mates)


def run_snippet(page: Path, snippet: Snippet, programs: Path, names: dict[str, Any]) -> None:
    if snippet.language == "python":
        exec(compile("\n" * snippet.line + snippet.code, page, "exec"), names)
    elif snippet.language == "sh":
        subprocess.run(["bash", "-euo", "pipefail", "-c", snippet.code], check=True)
    else:
        source = Path(f"example.{snippet.language}")
        source.write_text(snippet.code, encoding="utf-8")
        subprocess.run([compile_program(source, programs / f"line{snippet.line}")], check=True)


def run_page(build: Path, page: Path, scratch: Path) -> None:
    install(build)
    folder = scratch / "page"
    folder.mkdir()
    write_prints(build, folder)
    os.chdir(folder)
    names = {"__name__": "__main__"}
    for snippet in snippets_of(page):
        print(f"== {page.name}, line {snippet.line}", flush=True)
        run_snippet(page, snippet, scratch, names)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        run_page(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(temporary))
