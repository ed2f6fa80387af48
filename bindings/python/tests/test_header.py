"""The package against include/fpindex.h."""

import ctypes
import re
import unittest
from pathlib import Path

import numpy as np

import fpindex
from fpindex import _control, _library, constants, errors, options

PACKAGE = Path(fpindex.__file__).parent
HEADER = re.sub(
    r"/\*.*?\*/", "", (Path(__file__).parents[3] / "include/fpindex.h").read_text(), flags=re.S
)
SOURCE = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))

LETTERS = {"void": "v", "fpi_status": "s", "uint32_t": "u", "int64_t": "I", "uint64_t": "U"}
LETTERS |= {"size_t": "z", "double": "d", "char*": "t"}
ENUMS = {
    "status_code": (constants.Status, "(ERROR_)?"),
    "option_key": (constants.Option, "OPTION_"),
    "effort": (constants.Effort, "EFFORT_"),
    "minutia_type": (constants.MinutiaType, "MINUTIA_"),
    "impression": (constants.Impression, "IMPRESSION_"),
    "attribute_key": (constants.Attribute, "ATTRIBUTE_"),
    "mirroring": (constants.Mirroring, "MIRRORED_"),
    "cell_type": (constants.Cell, "CELL_"),
    "feature": (constants.Feature, "FEATURE_"),
    "index_key": (constants.IndexKey, "INDEX_"),
    "candidate_flag": (constants.Flag, "CANDIDATE_"),
    "decision": (constants.Decision, "DECISION_"),
    "statistic_key": (constants.StatisticKey, "STATISTIC_"),
    "match_key": (constants.MatchKey, "MATCH_"),
    "calibration_key": (constants.CalibrationKey, "CALIBRATION_"),
}


def letter(kind):
    kind = re.sub(r"const|\s", "", kind)
    return LETTERS[kind] if kind in LETTERS or not kind.endswith(("*", "_fn")) else "p"


def letters(parameters):
    named = [] if parameters == "void" else parameters.split(",")
    return "".join(letter(re.sub(r"\w+$", "", each)) for each in named)


def fields(name):
    body = re.search(rf"struct fpi_{name} {{(.*?)}}", HEADER, re.S)[1]
    return re.findall(r"(\w+) (\w+)(?:\[(\d+)\])?;", body)


class Header(unittest.TestCase):
    def test_every_function_is_declared_alike_and_exported(self):
        found = re.findall(r"FPI_API\s+([\w\s*]+?)fpi_(\w+)\(([^)]*)\);", HEADER)
        self.assertEqual(len(found), len(re.findall(r"^FPI_API", HEADER, re.M)))
        declared = {name: f"{letter(result)}:{letters(rest)}" for result, name, rest in found}
        self.assertEqual(_library.SIGNATURES, declared)
        self.assertEqual([name for name in declared if not hasattr(_library.lib, name)], [])

    def test_every_function_is_used(self):
        used = set(re.findall(r"lib\.(\w+)", SOURCE))
        used |= {f"results_{name}" for name in fpindex.results.COLUMNS}
        used |= {f"prints_{name}" for name in ("minutiae", *fpindex.prints.PARTS)}
        used |= {f"prints_set_{name}" for name in fpindex.prints.PARTS}
        self.assertEqual(set(_library.SIGNATURES) - used, set())

    def test_every_constant_is_equal(self):
        enums = dict(re.findall(r"enum fpi_(\w+) {(.*?)}", HEADER, re.S))
        self.assertLessEqual(ENUMS.keys(), enums.keys())
        for name, body in enums.items():
            kind, prefix = ENUMS.get(name, (None, ""))
            pairs = re.findall(rf"FPI_{prefix}(\w+)\s*=\s*(-?\d+)", body)
            self.assertEqual(len(pairs), body.count("FPI_"))
            values = {pair[-2]: int(pair[-1]) % 2**64 for pair in pairs}
            ours = kind.__members__ if kind else {key: getattr(fpindex, key) for key in values}
            self.assertEqual(dict(ours), values, name)

    def test_records_have_the_same_layout(self):
        for name in set(re.findall(r"struct fpi_(\w+) {", HEADER)) - {"error", "allocator"}:
            kinds = {"float": "f4", "double": "f8"}
            layout = [
                (field, kinds.get(kind, kind[:-2]), (int(count),) if count else ())
                for kind, field, count in fields(name)
            ]
            self.assertEqual(getattr(constants, name.upper()), np.dtype(layout, align=True))
        self.assertEqual([f[1] for f in fields("error")], [f[0] for f in _library.Cause._fields_])
        self.assertEqual(ctypes.sizeof(_library.Cause), 8 + int(fields("error")[-1][2]))

    def test_callbacks_take_as_many_arguments(self):
        found = dict(re.findall(r"\(\*fpi_(\w+)_fn\)\(([^)]*)\)", HEADER))
        ours = {
            "progress": _control.PROGRESS,
            "predicate": _control.PREDICATE,
            "rescore": _control.RESCORER,
        }
        self.assertEqual(
            {name: len(kind._argtypes_) for name, kind in ours.items()},
            {name: len(letters(parameters)) for name, parameters in found.items()},
        )

    def test_every_key_is_within_reach(self):
        self.assertEqual(set(errors.BY_STATUS), set(constants.Status) - {constants.Status.OK})
        for keys, record in (
            (constants.IndexKey, fpindex.Info),
            (constants.StatisticKey, fpindex.Statistics),
        ):
            self.assertEqual(record._fields, tuple(key.name.lower() for key in keys))
        for kind in (constants.Option, constants.Attribute, constants.Feature):
            self.assertEqual([k for k in kind if f"{kind.__name__}.{k.name}" not in SOURCE], [])
        kinds = options.ReadOptions, options.BuildOptions, options.SearchOptions
        typed = {name for kind in kinds for name in kind.__annotations__}
        callbacks = {"progress", "cancellation", "predicate", "rescorer"}
        self.assertEqual(typed, options.SETTERS.keys() | callbacks)
