"""Runs one file of unittest cases, and ends with the same count as the C test programs."""

import sys
import unittest
from pathlib import Path


def main() -> int:
    path = Path(sys.argv[1]).resolve()
    suite = unittest.defaultTestLoader.discover(str(path.parent), pattern=path.name)
    result = unittest.TextTestRunner(stream=sys.stdout).run(suite)
    for _, reason in result.skipped:
        print(f"SKIPPED: {reason}")
    # A case fails once, however many of its subtests do.
    failed = len({case.id().split()[0] for case, _ in result.failures + result.errors})
    skipped = len(result.skipped)
    passed = max(result.testsRun - failed - skipped, 0)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if result.wasSuccessful() and result.testsRun else 1


if __name__ == "__main__":
    sys.exit(main())
