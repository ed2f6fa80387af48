"""Starts the `fpindex` command, which lies beside its library, without importing the package."""

import os
import signal
import sys


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "fpindex", "fpindex-command"), sys.argv)
