"""Programs that were built against the baseline still work, and a break would be noticed."""

import os
import tempfile
import unittest
from pathlib import Path

from baseline import breaks, headers, stand_in
from installation import PROJECT, run

ADVICE = "If this break is meant: python3 tests/abi/baseline.py BUILD"
BREAKS = {
    "a removed function": ("FPI_API void fpi_query_release(fpi_query *query);", ""),
    "a changed parameter": ("fpi_writer *writer, uint64_t sequence", "fpi_writer *w, uint32_t s"),
    "a changed result": ("uint32_t fpi_context_threads", "uint64_t fpi_context_threads"),
    "a changed callback": ("const char *stage, double fraction", "const char *stage, float part"),
    "a resized member": ("char message[1016];", "char message[1024];"),
    "a retyped member": ("uint32_t has_angle;", "float has_angle;"),
    "a moved member": ("uint16_t from;", "uint16_t before, from;"),
    "a changed table": ("uint32_t max_segment_prints;", "uint64_t max_segment_prints;"),
    "a changed enumerator": ("FPI_OPTION_TOP = 6", "FPI_OPTION_TOP = 60"),
    "a removed enumerator": ("FPI_ERROR_BUSY = 13,", ""),
    "a change beside an addition": ("FPI_EFFORT_FAST = 0", "FPI_NEW = 0, FPI_EFFORT_FAST = 9"),
}


class Baseline(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def breaks_of_headers(self, text):
        return breaks("types.abi", stand_in(text, self.scratch))

    def breaks_of_exports(self, script):
        """Of a library that is linked with this version script."""
        stand_in(headers(), self.scratch)
        (self.scratch / "map").write_text(script)
        linking = "-Wl,--version-script=map,-soname,libfpindex.so.0"
        run("gcc", "-shared", "-fPIC", "-w", linking, "types.c", "-o", "lib.so", cwd=self.scratch)
        return breaks("symbols.abi", self.scratch / "lib.so")

    def test_the_library_keeps_its_exports(self):
        library = Path(os.environ["FPINDEX_BUILD"], "lib/libfpindex.so")
        self.assertFalse(report := breaks("symbols.abi", library), f"\n{report}{ADVICE}")

    def test_the_headers_keep_their_types(self):
        self.assertFalse(report := self.breaks_of_headers(headers()), f"\n{report}{ADVICE}")

    def test_additions_pass(self):
        text = headers().replace("FPI_OPTION_TOP = 6", "FPI_OPTION_NEW = 99, FPI_OPTION_TOP = 6")
        text += "enum fpi_new { FPI_NEW = 1 };\nFPI_API void fpi_new(fpi_index *index);\n"
        self.assertEqual(self.breaks_of_headers(text), "")

    def test_changes_to_the_headers_fail(self):
        for name, (old, new) in BREAKS.items():
            with self.subTest(name):
                self.assertIn(old, headers())
                self.assertNotEqual(self.breaks_of_headers(headers().replace(old, new)), "")

    def test_a_lost_export_or_version_fails(self):
        script = (PROJECT / "lib/fpindex.map").read_text()
        self.assertEqual(self.breaks_of_exports(script), "")
        self.assertIn("fpi_search", self.breaks_of_exports(script.replace("fpi_search;", "")))
        self.assertIn("fpi_search", self.breaks_of_exports(script.replace("FPINDEX_", "OTHER_")))
