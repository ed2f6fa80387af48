"""Filters a compilation database down to one command for each file, for clang-tidy.

Kernels are compiled once for each SIMD level, but what differs between levels lies in the headers
of lib/simd. The kernels therefore take the levels in turn.
"""

import json
import sys
from collections import defaultdict

if __name__ == "__main__":
    commands = defaultdict(list)
    for command in json.load(sys.stdin):
        commands[command["file"]].append(command)
    json.dump([ways[n % len(ways)] for n, ways in enumerate(commands.values())], sys.stdout)
