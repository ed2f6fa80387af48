"""The example plug-in, built outside the checkout from the installed headers alone."""

import json
import os
import shutil
from pathlib import Path

import fpindex
from installation import PROJECT, STRICT, install, run
from scratch import ScratchCase, simulated


def listed(results):
    return [(one.id, one.score) for one in results]


class Plugin(ScratchCase):
    def test_it_builds_elsewhere_and_serves_the_command_and_python(self):
        install(Path(os.environ["FPINDEX_BUILD"]))
        shutil.copytree(PROJECT / "examples/plugin", "source")
        flags = [*STRICT, *run("pkg-config", "--cflags", "fpindex").split(), "-Wl,--no-undefined"]
        sources = Path("source").glob("*.c")
        run("cc", "-std=c11", "-O1", "-shared", "-fPIC", *flags, *sources, "-o", "lsh.so", "-lm")
        fpindex.write("gallery.iso", simulated("rolled", 20))
        fpindex.write("query.iso", simulated("rolled", 8, take=1)[7])

        plugin = "--plugin", "lsh.so"
        run("fpindex", "build", "index", "gallery.iso", "--backend", "mcc-lsh", *plugin)
        run("fpindex", "verify", "index", *plugin)
        with self.assertRaisesRegex(RuntimeError, 'no backend "mcc-lsh"'):
            run("fpindex", "search", "index", "query.iso")
        said = run("fpindex", "search", "index", "query.iso", "--format", "json", *plugin)
        ids = [candidate["id"] for candidate in json.loads(said)[0]["candidates"]]
        self.assertEqual(ids[0], 7)

        self.assertRaisesRegex(fpindex.BackendError, "mcc-lsh", fpindex.Index, "index")
        index = fpindex.Index("index", context=fpindex.Context(plugins=["lsh.so"]))
        self.assertEqual(index.search(fpindex.read("query.iso")[0]).ids.tolist(), ids)

    def test_a_live_index_answers_like_a_fresh_one(self):
        context = fpindex.Context(2, plugins=[os.environ["FPINDEX_PLUGIN"]])
        prints, probe = simulated("rolled", 40), simulated("rolled", 36, take=1)[35]
        index = fpindex.build("live", backend="mcc-lsh", context=context)
        for first in range(0, 40, 5):
            with fpindex.Writer("live", context=context) as writer:
                writer.add(prints[first : first + 5])
        self.assertEqual(index.search(probe).ids[0], 35)
        self.assertEqual(set(index.search(probe, ids=[3, 35, 99]).ids.tolist()), {3, 35})
        with fpindex.Writer("live", context=context) as writer:
            writer.remove([2, 35])
        left = [number for number in range(40) if number not in (2, 35)]
        fresh = fpindex.build("fresh", prints[left], left, backend="mcc-lsh", context=context)
        self.assertEqual(listed(index.search(probe)), listed(fresh.search(probe)))
        fpindex.compact("live", context=context)
        self.assertEqual(listed(index.search(probe)), listed(fresh.search(probe)))
