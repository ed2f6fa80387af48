"""Help, mistakes on the command line, and where output goes."""

import os
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import COMMAND, CommandCase, simulated

SOURCES = Path(__file__).resolve().parents[2] / "examples" / "cli"


class Usage(CommandCase):
    def test_the_man_page_is_made_from_the_help(self):
        command = [sys.executable, SOURCES / "man_page.py", COMMAND]
        page = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
        stale = "run examples/cli/man_page.py"
        self.assertEqual((SOURCES / "fpindex.1").read_text(), page, stale)
        text, _ = self.fpindex("help", "search")
        self.assertIn("--shard INDEX", text)
        section = (
            page.partition('.SS "\\&fpindex search')[2].partition(".SS")[0].replace("\\-", "-")
        )
        self.assertEqual(re.findall(r"--[a-z-]+", section), re.findall(r"--[a-z-]+", text))

    def test_a_plugin_is_loaded_by_whatever_uses_an_index(self):
        commands = re.findall(r"^  ([a-z]+) ", self.fpindex("--help")[0], re.MULTILINE)
        self.assertEqual(len(commands), 19)
        for command in set(commands) - {"compare", "convert", "dump"}:
            self.refused("absent.so", command, "--plugin", "absent.so")

    def test_a_deadline_stops_the_work_and_says_where(self):
        self.build(simulated("rolled", 30))
        self.write("queries.iso", self.read("gallery.iso") * 500)
        words = ["search", "index", "queries.iso", "--top=1", "--format=tsv", "--threads=1"]
        output, errors = self.fpindex(*words, "--deadline=100ms", status=4)
        answered = len(output.splitlines()[1:])
        self.assertRegex(errors, f"deadline passed.*queries from {answered} on were not searched")
        self.refused("deadline", "add", "index", "queries.iso", "--deadline=0.02", status=4)

    def test_a_stalled_pipe_holds_up_neither_a_deadline_nor_a_signal(self):
        late = self.start("dump", "-", "--deadline=100ms")
        with late, self.start("dump", "-", stdout=subprocess.DEVNULL) as stopped:
            stopped.stdin.write(simulated("plain", 300))  # more than a pipe holds: it has begun
            stopped.stdin.flush()
            stopped.terminate()
            self.assertEqual((late.wait(), stopped.wait()), (4, -signal.SIGTERM))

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
            "build index --like a --centroids b": "not both",
            "build index input --force=yes": "--force takes no value",
            "add index": "INPUT is missing",
            "add index input --threshold 1%": "need --check-duplicates",
            "add index input --impression flat": "plain, rolled, latent or a code",
            "add index input --tags red": "64 bits",
            "add index input --wait soon": "such as 200ms",
            "add index input --subject 18446744073709551615": "--subject takes",
            "remove index": "ID, --subject or --ids is missing",
            "remove index 1,2": 'not "1,2"',
            "backup index": "COPY is missing",
            "merge out": "IN is missing",
            "compare a": "B is missing",
            "compare a b c": 'one B, but "c" follows',
            "export index": "--output is missing",
            "convert a.xyt b.iso": "--output is missing",
            "convert input -o out.xml": "the format must be given",
            "dump input --resolution 197": "250",
            "convert input -o out --format json": "ansi-2004 and tsv",
            "calibrate index -o out --mates m": "--mates needs a QUERY",
            "dump input --resolution 0": "--resolution takes",
            "search index queries --threshold 1": "such as 0.01 or 1%",
            "search index queries --threshold 0,01": "such as 0.01 or 1%",
            "search index queries --deadline 0": "--deadline takes a time",
            "search index queries --fingers 1,11": "fingers from 1 to 10",
            "search index queries --fingers 1,": "fingers from 1 to 10",
            "search index queries --subject 1 --subject 2": "--subject is given twice",
            "search index queries --trust-fingers": "needs --by-subject or --one-subject",
            "search index queries --by-subject --one-subject": "not both",
            "search index queries --by-subject --shortlist": "has no --shortlist",
            "search index queries --shortlist --threshold 1%": "takes no --threshold",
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
