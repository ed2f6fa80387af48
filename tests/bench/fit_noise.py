"""Maximum-likelihood estimates of how paired minutiae differ: fpi_noise."""

import numpy as np
from fit_inspector import Comparison
from fit_prints import Floats
from scipy.optimize import minimize  # type: ignore[import-untyped, import-not-found, unused-ignore]

SHIFT_VARIANCE = 1e4


def aligned_pairs(match: Comparison) -> tuple[Floats, Floats, Floats, Floats]:
    """After the best rigid fit: distances, shifts (x above y), ridge directions and turns."""
    query, other = match.sides
    own = query.points[query.partners >= 0].astype(float)
    mates = other.points[query.partners[query.partners >= 0].astype(int)].astype(float)
    # With y negated, complex arguments are the minutiae's angles.
    before, after = (points[:, :2] @ [1, -1j] for points in (own, mates))
    before, after = before - before.mean(), after - after.mean()
    rotation = np.angle(np.vdot(before, after))
    shifts = after - before * np.exp(1j * rotation)
    turns = np.angle(np.exp(1j * (mates[:, 2] - own[:, 2] - rotation)))
    return np.abs(before[:, None] - before), np.r_[shifts.real, shifts.imag], mates[:, 2], turns


def surprise(logs: Floats, matches: list[tuple[Floats, Floats, Floats, Floats]]) -> float:
    along, across, drift, strain = np.exp(logs)
    total = 0.0
    for distances, shifts, ridges, _ in matches:
        skin = SHIFT_VARIANCE - distances * (drift + strain * distances) / 2
        direction = np.r_[np.diag(np.cos(ridges)), np.diag(np.sin(ridges))]
        covariance = np.kron(np.eye(2), skin) + across * np.eye(len(shifts))
        covariance += (along - across) * direction @ direction.T
        total += np.linalg.slogdet(covariance)[1] + shifts @ np.linalg.solve(covariance, shifts)
    return total


def fit_noise(mated: list[Comparison]) -> list[float]:
    matches = [aligned_pairs(match) for match in mated]
    best = minimize(surprise, np.log([8, 4, 0.2, 0.002]), (matches,), "L-BFGS-B", tol=1e-6)
    turns = np.abs(np.concatenate([match[3] for match in matches]))
    flipped = turns > np.pi / 2
    return [*np.exp(best.x), np.where(flipped, np.pi - turns, turns).mean(), flipped.mean()]
