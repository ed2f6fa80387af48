"""A folder of lib/ includes only those before it. Examples and bindings see only include/."""

import re
import unittest

from installation import PROJECT

LAYERS = re.findall(r"^subdir\('(\w+)'\)", (PROJECT / "lib/meson.build").read_text(), re.M)
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".go"}


def trespasses(path, text):
    """The includes of the file at `path` that reach a folder which it may not use."""
    top, layer = path.relative_to(PROJECT).parts[:2]
    allowed = [PROJECT / "include"]
    if top == "lib":
        allowed += [PROJECT / "lib" / name for name in LAYERS[: LAYERS.index(layer) + 1]]
    else:
        allowed += [PROJECT / top]
    found = []
    for name in re.findall(r'^[/ ]*# *include *["<](.+?)[">]', text, re.M):
        places = [folder / name for folder in (path.parent, PROJECT / "lib", PROJECT)]
        target = next((place.resolve() for place in places if place.is_file()), None)
        if target and not any(folder in target.parents for folder in allowed):
            found.append(name)
    return found


class Layers(unittest.TestCase):
    def test_the_order_is_the_documented_one(self):
        order = "core simd print formats store match backends index search"
        self.assertEqual(" ".join(LAYERS), order)

    def test_no_file_trespasses(self):
        tops = ("lib", "examples", "bindings")
        files = [p for top in tops for p in (PROJECT / top).rglob("*") if p.suffix in SUFFIXES]
        self.assertGreater(len(files), 100)
        found = [(str(p), name) for p in files for name in trespasses(p, p.read_text())]
        self.assertEqual(found, [])

    def test_a_trespass_is_noticed(self):
        for path, name in [
            ("lib/core/new.c", "print/prints.h"),
            ("lib/core/new.c", "../print/prints.h"),
            ("examples/cli/new.c", "core/error.h"),
            ("bindings/go/new.go", "../../lib/core/error.h"),
        ]:
            with self.subTest(path=path, name=name):
                self.assertEqual(trespasses(PROJECT / path, f'#include "{name}"\n'), [name])
