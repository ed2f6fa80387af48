"""build, train, info and verify."""

import os
import resource
import signal

from harness import (
    COINCIDENT,
    COLLINEAR,
    MCC_PAPER,
    TOO_FEW,
    TRIPLET_PAPER,
    CommandCase,
    allow_sigint,
    record,
    simulated,
)

GALLERY = simulated("plain", 12)


class Build(CommandCase):
    def test_info_describes_the_index_in_each_format(self):
        self.build(GALLERY)
        info = self.json("info", "index")
        self.assertEqual((info["backend"], info["profile"]), ("triplet-hash", "default"))
        self.assertEqual((info["prints"], info["unsearchable"], info["next_id"]), (12, 0, 12))
        self.assertEqual(info["minutiae"], len(self.tsv("dump", "gallery.iso")))
        self.assertEqual(info["bytes"], len(self.read("index")))
        rows = {row["name"]: row["value"] for row in self.tsv("info", "index")}
        self.assertEqual(rows, {name: str(value) for name, value in info.items()})
        self.assertRegex(self.fpindex("info", "index")[0], r"\nprints +12\n")
        self.assertEqual(self.fpindex("verify", "index", "--threads", 2)[0], "index: ok\n")
        self.assertIn(f"bytes: {info['bytes']}", self.fpindex("warm", "index")[0])
        self.assertEqual(set(self.files()), {"gallery.iso", "index"})

    def test_unsearchable_prints_are_reported_and_keep_their_ids(self):
        self.write("poor.iso", TOO_FEW + COINCIDENT + COLLINEAR)
        _, errors = self.fpindex("build", "index", "poor.iso", "-", "--first-id=50", stdin=GALLERY)
        reasons = {50: "fewer than 3", 51: "coincident", 52: "collinear"}
        for number, reason in reasons.items():
            self.assertRegex(errors, f"poor.iso: id {number} is unsearchable: .*{reason}")
        self.assertEqual(self.json("info", "index")["unsearchable"], 3)
        self.assertEqual(self.best_ids(GALLERY), list(range(53, 65)))

    def test_a_closed_standard_error_does_not_spoil_the_index(self):
        self.write("gallery.iso", TOO_FEW + GALLERY)
        self.fpindex("build", "index", "gallery.iso", preexec_fn=lambda: os.close(2))
        self.fpindex("verify", "index")

    def test_ids_do_not_wrap(self):
        self.refused("would pass", "build", "index", "-", "--first-id", 2**64 - 11, stdin=GALLERY)

    def test_only_force_replaces_a_file_and_only_one_of_its_kind(self):
        self.write("gallery.iso", GALLERY)
        self.write("notes", "precious")
        for command in ["build", "train"]:
            self.refused("does not hold", command, "notes", "gallery.iso", "--force")
            self.fpindex(command, command, "gallery.iso")
            before = self.read(command)
            self.refused("--force replaces it", command, command, "gallery.iso")
            self.fpindex(command, command, "gallery.iso", "--force", *TRIPLET_PAPER)
            self.assertNotEqual(self.read(command), before)
        self.refused("holds an index", "train", "build", "gallery.iso", "--force")
        self.refused("holds centroids", "build", "train", "gallery.iso", "--force")
        self.refused("cannot go to standard output", "build", "-", "gallery.iso", status=2)

    def test_templates_are_never_replaced(self):
        self.write("a.iso", GALLERY)
        self.write("b.iso", GALLERY)
        (self.folder / "link").symlink_to("a.iso")
        for command in ["build", "train"]:
            self.refused("is also an input", command, "a.iso", "b.iso", "./a.iso", "--force")
            self.refused("is also an input", command, "link", "a.iso", "--force")
            self.refused("the file to write comes first", command, "a.iso", "b.iso", "--force")

    def test_bad_input_leaves_the_old_index(self):
        self.build(GALLERY)
        self.write("cut.iso", GALLERY[:-5])
        self.refused("cut.iso: record 11", "build", "index", "gallery.iso", "cut.iso", "--force")
        self.refused("cut.iso: record 11", "build", "new", "cut.iso")
        self.refused("found an index", "build", "new", "index")

    def test_a_full_disk_leaves_the_old_index(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

        self.build(GALLERY)
        self.refused("File too large", "build", "index", "gallery.iso", "--force", preexec_fn=limit)

    def test_a_signal_leaves_the_old_index(self):
        self.build(GALLERY)
        before = self.files()
        for number in [signal.SIGINT, signal.SIGTERM]:
            with self.start("build", "index", "-", "--force", preexec_fn=allow_sigint) as process:
                process.stdin.write(GALLERY * 60)  # more than a pipe holds: the build has begun
                process.stdin.flush()
                process.send_signal(number)
                process.communicate()
            self.assertEqual(process.returncode, -number)
            self.assertTrue(self.files() == before)

    def test_unknown_names_are_refused(self):
        self.write("gallery.iso", GALLERY)
        for command in ["build", "train"]:
            for option in ["--backend=nonesuch", "--profile=nonesuch", "--set=nonesuch=1"]:
                self.refused("nonesuch", command, "new", "gallery.iso", option)

    def test_a_small_budget_makes_segments_with_the_same_answers(self):
        queries = self.write("queries.iso", simulated("latent", 2, take=1))
        gallery = simulated("rolled", 1500)
        self.build(gallery, name="whole")
        self.build(gallery, "--memory", "16MiB", name="parts")
        self.assertGreater(self.json("info", "parts")["segments"], 1)
        self.assertEqual(self.tsv("search", "parts", queries), self.tsv("search", "whole", queries))

    def test_a_damaged_or_foreign_index_is_refused(self):
        self.build(GALLERY)
        image = bytearray(self.read("index"))
        self.write("short", image[:-100])
        image[len(image) // 2] ^= 1
        self.refused("flipped", "verify", self.write("flipped", image))
        for name in ["short", "gallery.iso", "absent"]:
            self.refused(name, "info", name)
            self.refused(name, "search", name, "gallery.iso")


class Train(CommandCase):
    def test_saved_centroids_carry_the_backend_and_its_settings(self):
        self.fpindex("train", "centroids", "-", *MCC_PAPER, "--set", "clusters=7", stdin=GALLERY)
        self.build(GALLERY, "--centroids", "centroids")
        info = self.json("info", "index")
        self.assertEqual((info["backend"], info["profile"]), ("mcc-cluster", "paper"))
        self.assertIn("clusters=7", info["settings"].split())
        self.assertEqual(self.best_ids(GALLERY), list(range(12)))
        rest = ["gallery.iso", "--centroids", "centroids"]
        self.refused("mcc-cluster", "build", "other", *rest, *TRIPLET_PAPER)
        self.refused("is also an input", "build", "centroids", *rest, "--force")

    def test_fewer_triangles_make_a_smaller_index_that_still_finds(self):
        prints = simulated("rolled", 300)
        self.fpindex("build", "whole", "-", stdin=prints)
        self.build(prints, "--set=triangles=360")
        info = self.json("info", "index")
        self.assertEqual(info["settings"], "triangles=360")
        self.assertLess(info["bytes"], 0.6 * self.json("info", "whole")["bytes"])
        self.assertEqual(self.best_ids(simulated("rolled", 3)), [0, 1, 2])

    def test_the_sample_is_bounded(self):
        prints = simulated("rolled", 50) * 100
        output, _ = self.fpindex("train", "centroids", "-", "--memory=16M", stdin=prints)
        self.assertRegex(output, r"on [3-6]\d\d of 5000 prints")

    def test_the_sample_reaches_every_part_of_the_input(self):
        def trained(prints):
            options = ["--set=clusters=2", "--set=quality=20", "--memory=16M", "--force"]
            self.fpindex("train", "centroids", "-", *MCC_PAPER, *options, stdin=b"".join(prints))
            return self.read("centroids")

        # Poor minutiae fill the sample, and cost the training nothing.
        poor = [(i, 900, 0, 1) for i in range(240)]
        usual, other = (
            record([(i % 3 * 20, i // 3 * 20, i * turn % 256, 50) for i in range(9)] + poor)
            for turn in [3, 77]
        )
        before = trained([usual] * 1100)
        self.assertEqual(trained([usual] * 1100), before)
        for part in [range(40), range(1060, 1100), range(1, 1100, 4)]:
            self.assertNotEqual(trained(other if i in part else usual for i in range(1100)), before)

    def test_training_needs_a_searchable_print(self):
        self.refused("no searchable print", "train", "centroids", "-", stdin=TOO_FEW)
