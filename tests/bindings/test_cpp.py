"""The C++ interface itself, and the build systems through which users reach it."""

import shutil

from common import HERE, STEP, InstalledCase
from installation import PROJECT, STRICT, compile_program, run


class Cpp(InstalledCase):
    def test_the_wrapper(self):
        folder = self.folder_of_prints("wrapper")
        flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-no-pie", "-pthread"]
        program = compile_program(HERE / "wrapper.cpp", folder / "wrapper", flags)
        self.assertRegex(run(program, cwd=folder), r"^[1-9]\d* checks held\n$")

    def test_the_header_is_clean_under_strict_warnings(self):
        flags = [*STRICT, "-Wconversion", "-Wold-style-cast", "-fsyntax-only"]
        flags += run("pkg-config", "--cflags", "fpindex").split()
        run("c++", "-std=c++20", *flags, "-x", "c++", "-", stdin="#include <fpindex.hpp>\n" * 2)

    def user_project(self, name):
        folder = self.folder_of_prints(name)
        shutil.copytree(HERE / "user", folder, dirs_exist_ok=True)
        return folder

    def check_user(self, folder):
        found = run(folder / "build/user", cwd=folder, LD_LIBRARY_PATH="")
        self.assertEqual(found.split(), [str(probe * STEP) for probe in range(4)])

    def test_cmake_finds_an_install_that_was_moved(self):
        folder = self.user_project("cmake")
        shutil.copy(PROJECT / "tests/abi/consumer.c", folder)
        (header,) = self.root.rglob("fpindex.h")
        moved = shutil.copytree(header.parents[1], self.scratch / "moved here", symlinks=True)
        run("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={moved}", cwd=folder)
        commands = run("cmake", "--build", "build", "--verbose", cwd=folder)
        self.assertIn(f"{moved}/include", commands)
        self.check_user(folder)
        self.assertIn("found 42", run("build/consumer", "c.fpi", cwd=folder, LD_LIBRARY_PATH=""))

    def test_meson_builds_it_as_a_subproject(self):
        folder = self.user_project("meson")
        (folder / "subprojects").mkdir()
        (folder / "subprojects/fpindex").symlink_to(PROJECT)
        run("meson", "setup", "build", "--wrap-mode=forcefallback", "-Ddebug=false", cwd=folder)
        run("ninja", "-C", "build", "user", cwd=folder)
        self.check_user(folder)
