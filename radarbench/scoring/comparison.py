"""Paired differences between models that were scored on the same resamples of one test set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..contract import Array

FEWEST_SEEDS = 3
"""With fewer on either side, nothing is known about chance in training, and a verdict is about the weights."""

LEVEL = 0.05


@dataclass(frozen=True)
class Side:
    """One model's (seeds,) scores, and its (seeds, resamples) ones."""

    values: Array
    resampled: Array


@dataclass(frozen=True)
class Differences:
    """(models, models) arrays about each row's model less each column's.

    Attributes:
        margin: Half the width of the 95% interval; NaN where there is none.
        of_models: Whether both have enough seeds for chance in training to be counted.
    """

    difference: Array
    margin: Array
    p: Array
    of_models: Array

    def real(self) -> Array:
        """Which differences stand after Holm's correction for testing every pair."""
        upper = np.triu_indices(len(self.p), 1)
        order = np.argsort(self.p[upper], kind="stable")
        passes = np.logical_and.accumulate(self.p[upper][order] <= LEVEL / np.arange(len(order), 0, -1))
        real = np.zeros(self.p.shape, bool)
        real[upper[0][order], upper[1][order]] = passes
        return real | real.T


def differences(sides: Sequence[Side], groups: int) -> Differences:
    """The variance of a difference over the resamples, plus that between seeds, with Welch's t."""
    from scipy.special import stdtr, stdtrit

    seeds, means = np.array([len(side.values) for side in sides]), np.array([side.values.mean() for side in sides])
    resampled = np.array([side.resampled.mean(0) for side in sides])
    resampled = resampled[:, np.isfinite(resampled).all(0)]
    difference, of_models = means[:, None] - means, np.minimum.outer(seeds, seeds) >= FEWEST_SEEDS
    if groups < 2 or resampled.shape[1] < 2:
        return Differences(difference, np.full_like(difference, np.nan), np.ones_like(difference), of_models)
    shared = np.atleast_2d(np.cov(resampled)) * groups / (groups - 1)  # a bootstrap's variance is that much too low
    of_test = (np.add.outer(shared.diagonal(), shared.diagonal()) - 2 * shared).clip(0)
    own = np.array([side.values.var(ddof=1) if len(side.values) > 1 else 0 for side in sides]) / seeds
    variance = of_test + of_models * np.add.outer(own, own) + 1e-18
    unsure = own**2 / np.maximum(seeds - 1, 1)
    freedom = (variance**2 / (of_test**2 / (groups - 1) + of_models * np.add.outer(unsure, unsure) + 1e-40)).clip(
        1, 1e6
    )
    p = 2 * stdtr(freedom, -abs(difference) / np.sqrt(variance))
    return Differences(difference, stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance), p, of_models)
