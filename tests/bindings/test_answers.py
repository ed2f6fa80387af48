"""Every language gives C's answers to cases.txt, from a program outside the checkout."""

import re
import sys

from common import HERE, STEP, InstalledCase
from installation import PROJECT, compile_program, run

LINES = [line.partition("#") for line in (HERE / "cases.txt").read_text().splitlines()]
CASES = [(case.strip(), status.strip()) for case, _, status in LINES if case.strip()]
HEADER = (PROJECT / "include/fpindex.h").read_text()


class Answers(InstalledCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.reference = cls.answers("c")

    @classmethod
    def answers(cls, suffix):
        """The lines of each case's answer, of which the first repeats the case."""
        folder = cls.folder_of_prints(suffix)
        source = HERE / f"answer.{suffix}"
        if suffix == "py":
            command = [sys.executable, source]
        else:
            command = [compile_program(source, folder / "answer")]
        said = run(*command, cwd=folder, stdin="".join(f"{case}\n" for case, _ in CASES))
        return [answer.splitlines() for answer in re.split("^> ", said, flags=re.M)[1:]]

    def test_c_ends_each_case_as_stated(self):
        self.assertEqual([answer[0] for answer in self.reference], [case for case, _ in CASES])
        for (case, status), answer in zip(CASES, self.reference):
            with self.subTest(case):
                if status:
                    code = re.search(rf"{status} = (\d+)", HEADER)[1]
                    self.assertRegex(answer[1], rf"^error {code} \S")
                else:
                    self.assertRegex(answer[1], "^(results 0|match|prints) ")
                    self.assertTrue(len(answer) > 2 or not answer[1].startswith("results"))

    def test_c_finds_the_mate(self):
        self.assertEqual(self.reference[0][0], "search latents.iso 1")
        self.assertEqual(int(self.reference[0][2].split()[0]), 1000 + STEP)

    def check(self, suffix):
        for expected, answer in zip(self.reference, answers := self.answers(suffix)):
            with self.subTest(expected[0]):
                self.assertEqual(answer, expected)
        self.assertEqual(len(answers), len(CASES))

    def test_cpp(self):
        self.check("cpp")

    def test_go(self):
        self.check("go")

    def test_python(self):
        self.check("py")
