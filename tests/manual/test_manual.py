"""Every snippet of the manual runs, and a broken one is noticed."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

import snippets
from installation import PROJECT, run


def run_page(page):
    return run(sys.executable, snippets.__file__, os.environ["FPINDEX_BUILD"], page)


class Pages(unittest.TestCase):
    """Has a test for each page with snippets."""


for path in [PROJECT / "README.md", *PROJECT.glob("doc/*.md")]:
    if snippets.snippets_of(path):
        setattr(Pages, f"test_{path.stem}", lambda self, page=path: run_page(page))


class Runner(unittest.TestCase):
    def run_text(self, text):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.md")
            page.write_text(text)
            return run_page(page)

    def test_blocks_share_a_folder_and_an_interpreter(self):
        said = self.run_text(
            "```python\nword = 'shared'\n```\n"
            "```text\nexit 1\n```\n"
            "1. In a list:\n\n   ```sh\n   echo folder >note\n   ```\n"
            "```python\nprint(word, open('note').read())\n```\n"
        )
        self.assertIn("shared folder", said)

    def test_a_broken_block_fails(self):
        for language, code in {
            "sh": "false | true\ntrue",
            "python": "raise ValueError",
            "c": "int main(void) { return 1; }",
        }.items():
            with self.subTest(language), self.assertRaisesRegex(RuntimeError, "page.md, line 1"):
                self.run_text(f"```{language}\n{code}\n```\n")
