"""A build, installed in a folder of its own, and what a user of it would run."""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Optional, Union

PROJECT = Path(__file__).resolve().parents[1]
PYTHON_PACKAGE = PROJECT / "bindings/python"
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic-errors", "-Werror"]
COMPILERS = {".c": ["cc", "-std=c11"], ".cpp": ["c++", "-std=c++17"]}
Word = Union[str, Path]


def run(*command: Word, stdin: str = "", cwd: Optional[Path] = None, **variables: str) -> str:
    """Returns the standard output. A failure shows all that the command said."""
    environment = {**os.environ, **variables}
    done = subprocess.run(
        command, input=stdin, cwd=cwd, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        said = f"{done.stdout}{done.stderr}"
        raise RuntimeError(f"{' '.join(map(str, command))} ended with {done.returncode}:\n{said}")
    return done.stdout


def use_install(root: Path) -> None:
    """Makes this program, and those that it starts, find what is installed under `root`."""
    (pkg_config,) = root.rglob("fpindex.pc")
    (command,) = root.rglob("bin/fpindex")
    (header,) = root.rglob("fpindex.h")
    for name, folder in {
        "PATH": command.parent,
        "LD_LIBRARY_PATH": pkg_config.parents[1],
        "PKG_CONFIG_PATH": pkg_config.parent,
        "PYTHONPATH": PYTHON_PACKAGE,
    }.items():
        os.environ[name] = os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
    os.environ["FPINDEX_LIBRARY"] = str(pkg_config.parents[1] / "libfpindex.so")
    # Go's cache does not notice when pkg-config's answer changes, but it does notice this.
    os.environ["CGO_CPPFLAGS"] = shlex.quote(f"-I{header.parent}")
    sys.path.insert(0, str(PYTHON_PACKAGE))


def use_checks_in_go() -> None:
    """All Go programs get the same checks, so that Go's own packages are compiled only once."""
    os.environ["GOFLAGS"] = "-race"
    if re.match(r"go1\.(18|19|20)\b", run("go", "env", "GOVERSION")):
        os.environ["GODEBUG"] = "cgocheck=2"
    else:
        os.environ["GOEXPERIMENT"] = "cgocheck2"


def install(build: Path) -> Path:
    """Installs and uses a build. Tests share the root, and so Go's cache, until it is outdated."""
    digest = hashlib.sha256()
    for name in json.loads((build / "meson-info/intro-installed.json").read_text()):
        for path in sorted([build / name, *(build / name).rglob("*")]):
            digest.update(path.read_bytes() if path.is_file() else b"")
    root = build / "installed" / digest.hexdigest()[:16]
    with (build / "installed.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            shutil.rmtree(root.parent, ignore_errors=True)
            run("meson", "install", "-C", build, "--no-rebuild", "--destdir", root.parent / "new")
            (root.parent / "new").rename(root)
    os.environ["PKG_CONFIG_SYSROOT_DIR"] = str(root)
    use_install(root)
    use_checks_in_go()
    return root


def make_go_module(folder: Path) -> None:
    """Takes the steps that doc/go.md gives."""
    run("go", "mod", "init", "user", cwd=folder)
    replacement = f"-replace=fpindex={PROJECT / 'bindings/go'}"
    run("go", "mod", "edit", "-require=fpindex@v0.0.0", replacement, cwd=folder)


def compile_program(source: Path, program: Path, flags: Sequence[str] = ()) -> Path:
    """Builds a C, C++ or Go program of one file against the install that is in use."""
    if source.suffix == ".go":
        module = program.with_name(f"{program.name}-module")
        module.mkdir()
        (module / "main.go").write_bytes(source.read_bytes())
        make_go_module(module)
        run("go", "build", "-o", program, cwd=module)
    else:
        library = run("pkg-config", "--cflags", "--libs", "fpindex").split()
        run(*COMPILERS[source.suffix], *STRICT, *flags, source, "-o", program, *library, "-lm")
    return program


def simulate(build: Path, path: Path, kind: str, count: int, step: int, take: int) -> None:
    """Writes that take of the generated fingers 0, step, 2 step and so on."""
    command = [str(build / "examples/simulate/simulate"), kind, str(count), str(step), str(take)]
    path.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
