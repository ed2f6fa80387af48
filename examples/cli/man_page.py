"""Usage: man_page.py COMMAND > fpindex.1

Makes the man page from the command's help. A test fails when the two differ.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator

SEE_ALSO = "The manual in the doc folder of the sources, from cli.md on."


def help_of(program: str, *command: str) -> list[str]:
    """The paragraphs of a help text."""
    output = subprocess.run([program, *command, "--help"], stdout=subprocess.PIPE, check=True)
    return output.stdout.decode().strip().split("\n\n")


def roff(text: str) -> str:
    text = " ".join(text.split()).replace("\\", r"\e").replace("-", r"\-")
    return r"\&" + re.sub(r"`(.*?)`", r"\\fB\1\\fR", text)


def entries(paragraph: str) -> list[tuple[str, str]]:
    """The terms under a heading, each with its description."""
    term = r"--\S+(?: [A-Z=]+(?= ))?|\S+"
    return re.findall(rf"^  ({term}) +(.*(?:\n   .*)*)", paragraph, re.MULTILINE)


def body(paragraphs: list[str], heading: str) -> Iterator[str]:
    for paragraph in paragraphs:
        first = paragraph.partition("\n")[0]
        if not first.endswith(":"):
            yield f".PP\n{roff(paragraph)}"
            continue
        yield f'.SH "{first[:-1].upper()}"' if heading == "section" else f".PP\n{roff(first)}"
        for term, description in entries(paragraph):
            yield f".TP\n\\fB{roff(term)}\\fR\n{roff(description)}"


def page(program: str) -> Iterator[str]:
    usage, summary, inputs, commands, *ending, hint = help_of(program)
    yield r".\" Made from the help by man_page.py. Change the help, not this file."
    yield '.TH FPINDEX 1 "" fpindex "User Commands"\n.nh\n.ad l'
    yield f".SH NAME\nfpindex \\- {summary[0].lower()}{summary[1:-1]}"
    yield f".SH SYNOPSIS\n{roff(usage.partition(' ')[2])}"
    yield ".SH DESCRIPTION"
    yield from body([inputs, hint, commands], "section")
    for command, _ in entries(commands):
        usage, *rest = help_of(program, command)
        yield f'.SS "{roff(usage.partition(" ")[2])}"'
        yield from body(rest, "paragraph")
    yield from body(ending, "section")
    yield f'.SH "SEE ALSO"\n{SEE_ALSO}'


if __name__ == "__main__":
    print("\n".join(page(sys.argv[1])))
