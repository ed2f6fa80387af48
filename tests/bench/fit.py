"""Fits the verifier's models to mated prints, and writes them into lib/match.

Each model is fitted to what the library does with the others, so it is rebuilt in between.
"""

import argparse
import multiprocessing
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from fit_inspector import Comparison, Inspector
from fit_network import Groups, Network, Recipe, train
from fit_noise import fit_noise
from fit_prints import Floats, Print, mirrored, read_fingers, simulated_latent, without_quality
from fit_rates import rates_text

MATCH = Path(__file__).resolve().parents[2] / "lib" / "match"
LATENTS = {
    "noise": 0,
    "trust": 2,
    "evidence": 48,
    "rates": 3,
}  # simulated from a print of 100 minutiae
SURE = 40.0  # a grown match this strong pairs the right minutiae
UNDENIABLE = 75.0  # and this strong, whatever the labels say
OTHER_DENSITY, OTHER_PULL, IS_LATENT = 6, 9, 18  # among the evidence inputs
UNGRADED_SHARE = 0.2
CANDIDATES_PER_QUERY = 10
PLAIN_AS_DAY = 12.0  # a mate with this score has nothing left to teach


class Material:
    """Enrolled prints, and queries that each have a mate among them."""

    def __init__(
        self,
        module: Path,
        fingers: list[list[Floats]],
        latents: int,
        rng: np.random.Generator,
    ) -> None:
        def graded_or_not(one: Print) -> Print:
            return without_quality(one) if rng.random() < UNGRADED_SHARE else one

        gallery: list[Print] = []
        self.queries: list[Print] = []
        self.mates: list[int] = []
        for finger, takes in enumerate(fingers):
            for number, take in enumerate(takes if len(takes) > 1 else []):
                # Large prints hold more patches, and many impressions of one finger say no more.
                patches = round(latents * (len(take) / 100) ** 2 * 2 / len(takes))
                whole = Print(finger, take)
                made = [
                    graded_or_not(whole),
                    *(simulated_latent(whole, rng) for _ in range(patches)),
                ]
                self.queries += made
                others = (number + rng.integers(1, len(takes), len(made))) % len(takes)
                self.mates += [len(gallery) + int(other) for other in others]
            gallery += [graded_or_not(Print(finger, take)) for take in takes]
        self.gallery = gallery + [mirrored(one) for one in gallery]
        self.inspector = Inspector(module, self.queries, self.gallery)

    def compare(self, pairs: Iterable[tuple[int, int]]) -> Iterator[Comparison]:
        for query, other in pairs:
            if found := self.inspector.compare(query, other):
                yield found

    def sure_matches(self) -> list[Comparison]:
        return [match for match in self.compare(enumerate(self.mates)) if match.grown > SURE]

    def closest_strangers(self) -> tuple[list[tuple[int, int]], set[frozenset[int]]]:
        """Each query with its best stranger, and the pairs of labels that name one finger.

        Only the very best is like the strangers that rival a mate in a large gallery.
        """
        lists = self.inspector.best_candidates(CANDIDATES_PER_QUERY)

        def fingers(pair: tuple[int, int]) -> frozenset[int]:
            return frozenset((self.queries[pair[0]].finger, self.gallery[pair[1]].finger))

        pairs = [(query, other) for query, found in enumerate(lists) for other in found]
        pairs = [pair for pair in pairs if len(fingers(pair)) == 2]
        # Collections hold some fingers twice, under two labels.
        twins = {
            fingers(pair)
            for pair in pairs
            if not self.queries[pair[0]].latent
            and any(match.grown > UNDENIABLE for match in self.compare([pair]))
        }
        best = dict(pair for pair in reversed(pairs) if fingers(pair) not in twins)
        return sorted(best.items()), twins


def fit_trust(material: Material, rng: np.random.Generator) -> Network:
    """A minutia is repeatable if it is paired where the other print, a full one, covers it."""
    rows, paired = [], []
    for match in material.compare(enumerate(material.mates)):
        latent = match.sides[0].evidence_inputs[0, IS_LATENT] > 0
        if match.grown < (SURE * 0.7 if latent else SURE):
            continue
        for side in match.sides[: 1 if latent else 2]:
            inputs = side.evidence_inputs
            covered = latent | (inputs[:, OTHER_DENSITY] > 0.6) & (inputs[:, OTHER_PULL] < 1)
            rows.append(side.trust_inputs[covered])
            paired.append(side.partners[covered] >= 0)
    labels = np.concatenate(paired)
    ones = np.ones(len(labels), np.float32)
    data = Groups(np.concatenate(rows), ones.astype(np.int64), ones[:, None][:, :0], labels, ones)
    return train(data, [], Recipe(units=8, steps=4000, batch=1024, decay=3e-4), rng)


def fit_evidence(material: Material, rng: np.random.Generator) -> Network:
    rows, grown, mated = [], [], []
    for is_mate, pairs in (
        (True, enumerate(material.mates)),
        (False, material.closest_strangers()[0]),
    ):
        for match in material.compare(pairs):
            counted = np.concatenate(
                [side.evidence_inputs[side.counted > 0] for side in match.sides]
            )
            if len(counted) and not (is_mate and match.score > PLAIN_AS_DAY):
                rows.append(counted)
                grown.append([match.grown / 10, 5.0])
                mated.append(is_mate)
    sizes, labels = np.array([len(group) for group in rows]), np.array(mated)
    # The growth's inputs are scaled to move as fast as the others, and scaled back at the end.
    weights = np.where(labels, 1.0, 3.0)
    data = Groups(np.concatenate(rows), sizes, np.array(grown, np.float32), labels, weights)
    recipe = Recipe(units=16, steps=10000, batch=256, decay=5e-4, hopeless=0.02)
    net = train(data, [7.0, -2.0], recipe, rng)
    return net._replace(extra=net.extra * [0.1, 5])


def floats(values: Iterable[float]) -> str:
    return ", ".join(f"{value:.4f}F" for value in values)


def network_text(net: Network) -> str:
    units = "".join(
        f"{{{floats([output, bias])}, {{{floats(weights)}}}}},\n"
        for output, bias, weights in zip(net.outputs, net.biases, net.weights.T, strict=True)
    )
    return f"{{{len(net.outputs)}, {floats(net.bias)}, {{\n{units}}}}}"


def definitions(model: str, material: Material, rng: np.random.Generator) -> str:
    if model == "noise":
        return (
            f"const fpi_noise fpi_fitted_noise = {{{floats(fit_noise(material.sure_matches()))}}};"
        )
    if model == "trust":
        return f"const fpi_network fpi_fitted_trust = {network_text(fit_trust(material, rng))};"
    if model == "rates":
        return rates_text(material.queries, material.gallery, material.closest_strangers()[1])
    net = fit_evidence(material, rng)
    return (
        f"const fpi_line fpi_fitted_growth = {{{floats(net.extra)}}};\n\n"
        f"const fpi_network fpi_fitted_evidence = {network_text(net)};"
    )


def fitted(model: str, fingers: list[list[Floats]], module: Path) -> str:
    rng = np.random.default_rng(1)
    return definitions(model, Material(module, fingers, LATENTS[model], rng), rng)


def rebuild_and_fit(model: str, fingers: list[list[Floats]], build: Path) -> str:
    """A process loads a library only once, so each build is used by a new one."""
    for step in (["install"], ["compile", "fit_inspector"]):
        subprocess.run(["meson", *step, "-C", build], check=True, stdout=subprocess.DEVNULL)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(fitted, (model, fingers, build / "tests/bench/libfit_inspector.so"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/fit", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--model", choices=LATENTS, action="append", help="fit only this; may be repeated"
    )
    parser.add_argument("--half", action="store_true", help="hold out every second mated finger")
    parser.add_argument(
        "files", type=Path, nargs="+", help="CSV: finger,impression,x,y,angle,quality"
    )
    arguments = parser.parse_args()

    fingers = read_fingers(arguments.files)
    mated = [takes for takes in fingers if len(takes) > 1][:: 2 if arguments.half else 1]
    if len(mated) < 50:
        raise SystemExit(f"fitting needs 50 fingers with two impressions or more, not {len(mated)}")
    used = mated + [takes for takes in fingers if len(takes) == 1]
    for model in arguments.model or LATENTS:
        text = rebuild_and_fit(model, used, arguments.build / "release")
        path = MATCH / f"fitted_{model}.c"
        header = "rates" if model == "rates" else "model"
        path.write_text(
            f"/* Written by tests/bench/fit, from {len(mated)} fingers. */\n"
            f'#include "match/{header}.h"\n\n{text}\n'
        )
        subprocess.run(["clang-format", "-i", path], check=True)
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
