"""A build, installed in a folder of its own, and what a user of it would run."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Union

PROJECT = Path(__file__).resolve().parents[1]
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic-errors", "-Werror"]
COMPILERS = {".c": ["cc", "-std=c11"], ".cpp": ["c++", "-std=c++17"]}
Word = Union[str, Path]


def run(*command: Word, stdin: str = "", cwd: "Path | None" = None, **variables: str) -> str:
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
    """Makes the programs that this one starts find what is installed under `root`."""
    (pkg_config,) = root.rglob("fpindex.pc")
    (command,) = root.rglob("bin/fpindex")
    for name, folder in {
        "PATH": command.parent,
        "LD_LIBRARY_PATH": pkg_config.parents[1],
        "PKG_CONFIG_PATH": pkg_config.parent,
        "CMAKE_PREFIX_PATH": command.parents[1],
    }.items():
        os.environ[name] = os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))


def install(build: Path, root: Path) -> None:
    """Installs under `root`, and uses that."""
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", root)
    os.environ["PKG_CONFIG_SYSROOT_DIR"] = str(root)
    use_install(root)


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
