"""What the scorers share: metrics as functions of a weight for each sample."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..contract import Array

POINTS = np.linspace(0, 1, 101)
"""The recalls, or false-alarm rates, at which a curve is taken."""


@dataclass(frozen=True)
class Figures:
    """Metrics by name, for each weighting; NaN where one is undefined.

    Attributes:
        overall: (weightings,) arrays.
        by_class: (weightings, classes) arrays.
    """

    overall: dict[str, Array]
    by_class: dict[str, Array]


class Scorer(ABC):
    """Holds a set of predictions against the truth, so that it can be scored under many weightings."""

    samples: int
    threshold: float | None = None
    why_undefined: ClassVar[dict[str, str]]

    @abstractmethod
    def weighted(self, weights: Array) -> Figures:
        """Score as if each sample were repeated as often as each row of (weightings, samples) `weights` says."""

    @abstractmethod
    def confusion(self) -> Array:
        """(true class, predicted class) counts."""

    @abstractmethod
    def curves(self) -> dict[str, dict[str, Array]]:
        """For each sort of curve, one for each class's index as text, or for each subset. See `Scores.curves`."""

    @abstractmethod
    def errors(self) -> Array:
        """(samples,) how wrong the prediction for each is."""

    def plain(self) -> dict[str, float]:
        """The overall metrics, with every sample counted once."""
        return {name: float(value[0]) for name, value in self.weighted(np.ones((1, self.samples), int)).overall.items()}


def ratio(top: Array, bottom: Array) -> Array:
    """`top / bottom`, and NaN where `bottom` is zero."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def mean_of_defined(values: Array) -> Array:
    """The mean over the last axis, of the values that are not NaN."""
    return ratio(np.nansum(values, -1), np.isfinite(values).sum(-1))


class Tally:
    """Maps weights to (weightings, keys): over the items with each `key`, the total weight of their `sample`."""

    def __init__(self, sample: Array, key: Array, samples: int, keys: int):
        from scipy.sparse import coo_array

        self.counts = coo_array((np.ones(len(key), np.int32), (key, sample)), (keys, samples)).tocsr()

    def __call__(self, weights: Array) -> Array:
        return np.ascontiguousarray((self.counts @ weights.T).T, float)


def running_sum(rows: Array) -> Array:
    """The sum of each row's first 0, 1, ... values. Of whole numbers, NumPy finds it several times faster."""
    sums = np.zeros((len(rows), rows.shape[1] + 1), rows.dtype)
    np.cumsum(rows, 1, out=sums[:, 1:])
    return sums


def first_reaching(totals: Array, needed: Array) -> Array:
    """`searchsorted` row by row. Lifting each row above the one before makes it a single search."""
    row = np.arange(len(totals))[:, None]
    lift = row * (max(totals[:, -1:].max(initial=0), needed.max()) + 1)
    return np.asarray(np.searchsorted((totals + lift).ravel(), needed + lift) - row * totals.shape[1])
