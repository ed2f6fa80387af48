"""Renews the baseline of the ABI: python3 tests/abi/baseline.py BUILD

symbols.abi holds the library's soname and versioned exports. types.abi holds what the headers say
of them. It is read off a stand-in, because no signature names an enum, so that abidiff would not
see the keys in the library itself, and would see the insides of the opaque handles.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = ("fpindex.h", "fpindex_backend.h")
PORTABLE = ("--no-architecture", "--no-corpus-path")
TERSE = ("--no-comp-dir-path", "--no-show-locs", "--no-elf-needed", "--no-parameter-names")


def headers() -> str:
    return "".join((HERE.parents[1] / "include" / name).read_text() for name in HEADERS)


def stand_in(text: str, folder: Path) -> Path:
    """A library with an empty body for each function in `text`, and a function for each enum."""
    source = re.sub(r"^(FPI_API [^;]*);", r"\1 {}", text, flags=re.M)
    source = source.replace('#include "fpindex.h"', "")
    for name in re.findall(r"^enum (\w+)", text, re.M):
        source += f"FPI_API void enum_{name}(enum {name} value) {{}}\n"
    (folder / "types.c").write_text(source)
    command = ["gcc", "-g", "-shared", "-fPIC", "-w", "types.c", "-o", "types.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "types.so"


def breaks(baseline: str, library: Path) -> str:
    """What `library` changes or removes. Additions break nothing."""
    options = [*PORTABLE, "--no-added-syms", "--no-default-suppression"]
    done = subprocess.run(
        ["abidiff", *options, HERE / baseline, library], stdout=subprocess.PIPE, text=True
    )
    if done.returncode & 3:  # the other bits report differences
        done.check_returncode()
    return done.stdout if done.returncode else ""


def renew(baseline: str, library: Path) -> None:
    options = [*PORTABLE, *TERSE, "--type-id-style", "hash"]
    subprocess.run(["abidw", *options, "--out-file", HERE / baseline, library], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        stripped = Path(scratch, "libfpindex.so")
        built = Path(sys.argv[1], "lib/libfpindex.so")
        subprocess.run(["strip", "--strip-debug", "-o", stripped, built], check=True)
        renew("symbols.abi", stripped)
        renew("types.abi", stand_in(headers(), Path(scratch)))
