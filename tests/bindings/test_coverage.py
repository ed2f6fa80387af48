"""The C++ and Go interfaces use every function and every key of the C one."""

import re
import unittest

from installation import PROJECT


def code_of(paths):
    return re.sub(
        r"/\*.*?\*/|//[^\n]*", "", "".join(path.read_text() for path in paths), flags=re.S
    )


def words_of(paths):
    return set(re.findall(r"\w+", code_of(paths)))


INCLUDE = PROJECT / "include"
FUNCTIONS = set(re.findall(r"^FPI_API [^(]*?(\w+)\(", code_of(INCLUDE.iterdir()), re.M))
FUNCTIONS -= {"fpi_plugin_backends"}  # plug-ins export that
CONSTANTS = set(re.findall(r"(FPI_\w+) =", code_of([INCLUDE / "fpindex.h"])))


class Coverage(unittest.TestCase):
    def test_the_header_was_understood(self):
        self.assertLessEqual({"fpi_search", "fpi_context_register"}, FUNCTIONS)
        self.assertLessEqual({"FPI_OPTION_TOP", "FPI_SUBJECT_NEW"}, CONSTANTS)

    def test_cpp(self):
        used = words_of(PROJECT.glob("bindings/cpp/include/**/*.hpp"))
        # Plain values, which C++ takes from the C header as they are.
        plain = ("FPI_MAX_", "FPI_MINUTIA_", "FPI_IMPRESSION_", "FPI_MIRRORED_")
        keys = {name for name in CONSTANTS if not name.startswith(plain)}
        self.assertEqual((FUNCTIONS | keys) - used, set())

    def test_go(self):
        files = [*PROJECT.glob("bindings/go/*.go"), *PROJECT.glob("bindings/go/*.c")]
        used = words_of(path for path in files if not path.name.endswith("_test.go"))
        self.assertEqual((FUNCTIONS | CONSTANTS) - used, set())
