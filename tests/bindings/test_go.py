"""Runs the Go package's own tests and examples, under the race detector and the pointer checks."""

import re

from common import InstalledCase
from installation import PROJECT, run


class Go(InstalledCase):
    def test_the_package(self):
        said = run("go", "test", "-race", "-count=1", "-v", ".", cwd=PROJECT / "bindings/go")
        self.assertRegex(said, re.compile("^--- PASS: Test.*^--- PASS: Example", re.M | re.S))

    def test_vet(self):
        run("go", "vet", "./...", cwd=PROJECT / "bindings/go")
        for program in PROJECT.glob("tests/**/*.go"):
            run("go", "vet", program, cwd=PROJECT / "bindings/go")
