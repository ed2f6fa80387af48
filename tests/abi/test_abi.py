"""What an install promises: its headers, its symbols and its pkg-config file."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CONSUMER = PROJECT / "tests/abi/consumer.c"
CC = os.environ["CC"].split()
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic-errors", "-Werror"]


def run(*command, stdin="", **variables):
    environment = {**os.environ, "LC_ALL": "C", "LD_LIBRARY_PATH": "", **variables}
    done = subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def dynamic_entries(path, kind):
    return set(re.findall(rf"\({kind}\).*\[(.*)\]", run("readelf", "--dynamic", path)))


def symbols(path, *options):
    """Pairs of nm's type letter and the name."""
    return re.findall(r"^[0-9a-f ]{16} (\w) (\S+)$", run("nm", *options, path), re.M)


class Install(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name)
        cls.root = cls.scratch / "root"
        build = os.environ["FPINDEX_BUILD"]
        run("meson", "install", "-C", build, "--no-rebuild", "--destdir", cls.root)
        cls.shared = cls.installed("libfpindex.so")
        cls.static = cls.installed("libfpindex.a")
        cls.include = cls.installed("fpindex.h").parent
        cls.headers = sorted(cls.include.glob("*.h"))

    @classmethod
    def installed(cls, name):
        (path,) = cls.root.rglob(name)
        return path

    def pkg_config(self, *options):
        folder = self.installed("fpindex.pc").parent
        prefix = f"--define-variable=prefix={self.include.parent}"
        return run("pkg-config", prefix, *options, "fpindex", PKG_CONFIG_PATH=str(folder)).split()

    def exports(self):
        found = symbols(self.shared, "--dynamic", "--defined-only", "--with-symbol-versions")
        return [name for kind, name in found if kind != "A"]

    def test_every_public_header_is_installed(self):
        public = sorted(path.name for path in (PROJECT / "include").iterdir())
        self.assertEqual([path.name for path in self.headers], public)

    def test_each_header_compiles_alone_as_c_and_cpp(self):
        languages = [(CC, "c", "c99"), (CC, "c", "c11")]
        languages += [(["c++"], "c++", "c++11"), (["c++"], "c++", "c++20")]
        for header in self.headers:
            for compiler, language, standard in languages:
                with self.subTest(header=header.name, standard=standard):
                    options = [f"-std={standard}", "-fsyntax-only", f"-I{self.include}", *STRICT]
                    twice = f"#include <{header.name}>\n" * 2
                    run(*compiler, *options, "-x", language, "-", stdin=twice)

    def test_cpp_links_every_function(self):
        source = "".join(f"#include <{header.name}>\n" for header in self.headers)
        for number, name in enumerate(self.exports()):
            source += f"auto function{number} = &{name.split('@')[0]};\n"
        flags = self.pkg_config("--cflags", "--libs")
        run("c++", "-x", "c++", "-", "-o", os.devnull, *flags, stdin=source + "int main() {}")

    def test_exports_are_those_of_the_headers_and_the_map(self):
        exported = {name.split("@")[0] for name in self.exports()}
        headers = "".join(header.read_text() for header in self.headers)
        declared = set(re.findall(r"^FPI_API [^(]*?(\w+)\(", headers, re.M))
        self.assertEqual(exported, declared - {"fpi_plugin_backends"})  # plug-ins export that
        listed = re.findall(r"^\s+(\w+);", (PROJECT / "lib/fpindex.map").read_text(), re.M)
        self.assertEqual(exported, set(listed))

    def test_every_export_is_versioned(self):
        self.assertTrue(self.exports())
        for name in self.exports():
            self.assertRegex(name, r"^fpi_\w+@@FPINDEX_\d")

    def test_the_soname_is_installed(self):
        self.assertEqual(dynamic_entries(self.shared, "SONAME"), {"libfpindex.so.0"})
        self.assertEqual(self.installed("libfpindex.so.0").resolve(), self.shared.resolve())

    def test_only_the_c_library_is_needed(self):
        needed = dynamic_entries(self.shared, "NEEDED")
        others = {name for name in needed if not re.match(r"lib(c|m|pthread)\.|ld-linux", name)}
        self.assertTrue(needed)
        self.assertEqual(others, set())

    def test_the_static_library_keeps_to_its_prefix(self):
        names = [name for _, name in symbols(self.static, "--defined-only", "--extern-only")]
        self.assertIn("fpi_search", names)
        self.assertEqual([name for name in names if not name.startswith("fpi_")], [])

    def test_the_library_never_prints_or_exits(self):
        imports = {name.split("@")[0] for _, name in symbols(self.shared, "-D", "-u")}
        self.assertIn("close", imports)
        banned = {"abort", "exit", "_exit", "__assert_fail", "stderr", "printf", "puts", "perror"}
        self.assertEqual(imports & banned, set())

    def check_consumer(self, name, flags, **variables):
        program = self.scratch / name
        run(*CC, CONSUMER, "-o", program, *flags)
        (version,) = self.pkg_config("--modversion")
        said = run(program, program.with_suffix(".fpi"), **variables)
        self.assertEqual(said, f"{version} found 42\n")
        return dynamic_entries(program, "NEEDED")

    def test_a_program_uses_the_shared_library(self):
        flags = self.pkg_config("--cflags", "--libs")
        needed = self.check_consumer("shared", flags, LD_LIBRARY_PATH=str(self.shared.parent))
        self.assertIn("libfpindex.so.0", needed)

    def test_a_program_uses_the_static_library(self):
        flags = ["-static", *self.pkg_config("--static", "--cflags", "--libs")]
        self.assertEqual(self.check_consumer("static", flags), set())

    def test_the_command_finds_the_library_beside_it(self):
        command = self.installed("bin/fpindex")
        (version,) = self.pkg_config("--modversion")
        self.assertEqual(run(command, "--version"), f"fpindex {version}\n")
        self.assertRegex(run("ldd", command), f"libfpindex.so.0 => {self.root.resolve()}")
