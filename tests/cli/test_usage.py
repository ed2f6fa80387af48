"""Help, mistakes on the command line, and where output goes."""

import os
import pty
import re
import signal
import time

from harness import CommandCase, simulated

OPTIONS = {
    "build": "backend profile set centroids first-id memory force threads",
    "train": "backend profile set memory force threads",
    "search": "top latent rotation effort threads format",
    "eval": "mates top latent rotation effort threads format",
    "info": "format",
    "verify": "threads",
    "dump": "format",
}


class Usage(CommandCase):
    def test_help_lists_every_command_and_option(self):
        overview, _ = self.fpindex("--help")
        for command, options in OPTIONS.items():
            self.assertIn(f"fpindex {command}", overview)
            text, _ = self.fpindex(command, "--help")
            self.assertEqual(re.findall(r"^  --(\S+)", text, re.M), [*options.split(), "help"])

    def test_version(self):
        self.assertRegex(self.fpindex("--version")[0], r"^fpindex \d+\.\d+\.\d+\n$")

    def test_mistakes_are_named(self):
        mistakes = {
            "": "a command is missing",
            "find": 'no command "find"',
            "build": "INDEX is missing",
            "search index": "QUERY is missing",
            "eval index queries": "--mates is missing",
            "info index other": '"other" follows',
            "info index --top 3": "info has no option --top",
            "info index -x": "no option -x",
            "search index queries --top": "--top needs a value",
            "search index queries --top 0": "--top takes a whole number from 1",
            "search index queries --top 5x": 'not "5x"',
            "search index queries --rotation 181": "from 0 to 180",
            "search index queries --threads -1": "--threads takes",
            "search index queries --effort max": "fast, balanced, thorough, exhaustive",
            "dump input --format xml": "table, tsv, json",
            "build index input --first-id -1": "--first-id takes",
            "build index input --first-id 18446744073709551616": "--first-id takes",
            "build index input --memory 512": "16M or more",
            "build index input --memory 1Q": "--memory takes",
            "build index input --set clusters": "NAME=VALUE",
        }
        for words, message in mistakes.items():
            with self.subTest(words):
                self.refused(message, *words.split(), status=2)

    def test_a_full_disk_under_standard_output_is_an_error(self):
        self.build(simulated("plain", 5))
        for words in ["--version", "info index", "dump gallery.iso", "search index gallery.iso"]:
            with self.subTest(words), open("/dev/full", "wb") as full:
                self.refused("standard output: No space left", *words.split(), stdout=full)

    def test_a_closed_pipe_is_an_error(self):
        self.write("prints.iso", simulated("plain", 5))
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        self.fpindex("dump", "prints.iso", stdout=writing, status=-signal.SIGPIPE)
        # Python ignores SIGPIPE, and the command then inherits that.
        self.refused("Broken pipe", "dump", "prints.iso", stdout=writing, restore_signals=False)

    def build_slowly(self, **options):
        prints = simulated("latent", 1100)
        with self.start("build", "index", "-", **options) as process:
            for _ in range(3):
                process.stdin.write(prints)
                process.stdin.flush()
                time.sleep(0.3)
            _, errors = process.communicate()
        self.assertEqual(process.returncode, 0)
        return errors

    def test_progress_shows_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.build_slowly(stderr=terminal)
        os.set_blocking(screen, False)
        self.assertRegex(os.read(screen, 4096), rb"\rreading +\d+ prints so far")

    def test_progress_stays_out_of_logs(self):
        self.assertEqual(self.build_slowly(), b"")
