"""Answers the cases of cases.txt through the Python package."""

import math
import struct
import sys
from collections.abc import Callable
from typing import Any

import fpindex

CONTEXT = fpindex.Context(2)
GALLERY = "gallery.fpi"


def cancelled() -> fpindex.Cancellation:
    cancellation = fpindex.Cancellation()
    cancellation.request()
    return cancellation


def by_minutiae(probe: fpindex.Print, candidates: fpindex.Prints) -> list[int]:
    return [len(candidate.minutiae) - len(probe.minutiae) for candidate in candidates]


OPTIONS: dict[str, Callable[[str], object]] = {
    "threshold": float,
    "fingers": lambda bits: [finger for finger in range(64) if int(bits) >> finger & 1],
    "ids": lambda listed: [int(id) for id in listed.split(",")],
    "predicate": lambda _: lambda ids, subjects, tags: ids % 2 == 0,
    "rescorer": lambda _: by_minutiae,
    "cancellation": lambda _: cancelled(),
}


def real(value: float) -> str:
    return "nan" if math.isnan(value) else struct.pack(">d", value).hex()


def show_results(found: fpindex.Results) -> None:
    print("results", int(found.status), int(found.decision))
    for each, subject in zip(found, found.subjects):
        scoring = real(each.score), real(each.rate), int(each.flags)
        print(each.id, *scoring, subject, each.finger, each.tags, each.label)


def show_match(match: fpindex.Match) -> None:
    verdict = real(match.score), real(match.rate), int(match.flags), int(match.decision)
    print("match", *verdict, *map(real, (match.rotation, *match.shift)))
    for pair in match.pairs:
        print(*pair)


def show_count(path: str) -> None:
    print("prints", len(fpindex.Index(path, context=CONTEXT)))


def print_of(path: str, number: str) -> fpindex.Print:
    return fpindex.read(path)[int(number)]


def change(verb: str, words: list[str]) -> None:
    with fpindex.Writer(GALLERY, context=CONTEXT) as writer:
        if verb == "enrol":
            prints, first = fpindex.read(words[0]), int(words[1])
            writer.add(prints, range(first, first + len(prints)))
        else:
            writer.remove([int(words[0])])
    show_count(GALLERY)


def answer(index: fpindex.Index, line: str) -> None:
    verb, *words = (word for word in line.split() if "=" not in word)
    pairs = (word.split("=") for word in line.replace("cancelled", "cancellation").split())
    options: dict[str, Any] = {p[0]: OPTIONS.get(p[0], int)(p[1]) for p in pairs if len(p) == 2}
    if verb == "search":
        show_results(index.search(print_of(*words), **options))
    elif verb == "batch":
        for found in index.search_batch(fpindex.read(words[0]), **options):
            show_results(found)
    elif verb == "subject":
        show_results(index.search_subject(fpindex.read(words[0]), **options))
    elif verb == "explain":
        show_match(index.search(print_of(*words), **options).explain())
    elif verb == "compare":
        show_match(fpindex.compare(print_of(*words[:2]), print_of(*words[2:]), **options))
    elif verb == "open":
        show_count(words[0])
    else:
        change(verb, words)


def main() -> None:
    prints = fpindex.read("gallery.iso")
    numbers = range(len(prints))
    prints.subjects = [1 + n // 4 for n in numbers]
    prints.fingers = [1 + n % 4 for n in numbers]
    prints.tags = [n % 8 for n in numbers]
    index = fpindex.build(GALLERY, prints, [1000 + n for n in numbers], context=CONTEXT)
    for line in sys.stdin.read().splitlines():
        print(">", line)
        try:
            answer(index, line)
        except fpindex.Error as error:
            print("error", int(error.status), error)


if __name__ == "__main__":
    main()
