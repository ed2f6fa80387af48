"""Trains an fpi_network whose outputs, summed over a group of rows, are the group's log odds."""

from typing import NamedTuple

import numpy as np
from fit_prints import Floats
from numpy.typing import NDArray


class Groups(NamedTuple):
    rows: Floats
    sizes: NDArray[np.int64]  # none is 0
    extra: Floats  # further inputs of each group, which enter linearly
    positive: NDArray[np.bool_]
    weights: Floats


class Network(NamedTuple):
    weights: Floats  # a column for each unit
    biases: Floats
    outputs: Floats
    bias: Floats
    extra: Floats


class Recipe(NamedTuple):
    units: int
    steps: int
    batch: int
    decay: float
    hopeless: float = 0.0  # the share of positives that nothing could tell from negatives


def gradient(net: Network, data: Groups, recipe: Recipe) -> list[Floats]:
    hidden = np.maximum(data.rows @ net.weights + net.biases, 0)
    parts = hidden @ net.outputs + net.bias
    odds = np.add.reduceat(parts, np.cumsum(data.sizes) - data.sizes) + data.extra @ net.extra
    chance = (1 + np.tanh(odds / 2)) / 2
    hopeful = (1 - recipe.hopeless) * chance + 1e-12
    slope = np.where(data.positive, (chance - 1) * hopeful / (hopeful + recipe.hopeless), chance)
    slope = (slope * data.weights / len(slope)).astype(np.float32)
    by_row = np.repeat(slope, data.sizes)
    by_unit = np.outer(by_row, net.outputs) * (hidden > 0)
    return [
        data.rows.T @ by_unit + recipe.decay * net.weights,
        by_unit.sum(0),
        by_row @ hidden + recipe.decay * net.outputs,
        by_row.sum(keepdims=True),
        slope @ data.extra,
    ]


def train(data: Groups, extra: list[float], recipe: Recipe, rng: np.random.Generator) -> Network:
    """Adam on centred inputs, from a network that adds nothing to `extra`."""
    mean, starts = data.rows.mean(0), np.cumsum(data.sizes) - data.sizes
    first = rng.normal(0, 0.3, (len(mean), recipe.units))
    initial = (first, np.zeros(recipe.units), np.zeros(recipe.units), [0.0], extra)
    net = Network(*(np.array(part, np.float32) for part in initial))
    means, squares = [0 * part for part in net], [0 * part for part in net]
    for step in range(1, recipe.steps + 1):
        chosen = rng.integers(len(starts), size=recipe.batch)
        sizes = data.sizes[chosen]
        rows = np.repeat(starts[chosen] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        batch = Groups(
            data.rows[rows] - mean,
            sizes,
            data.extra[chosen],
            data.positive[chosen],
            data.weights[chosen],
        )
        rate = 0.01 * min(step / 100, 1 - step / recipe.steps)
        for part, average, square, slope in zip(
            net, means, squares, gradient(net, batch, recipe), strict=True
        ):
            average += 0.1 * (slope - average)
            square += 0.01 * (slope**2 - square)
            part -= rate * average / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return net._replace(biases=net.biases - mean @ net.weights)
