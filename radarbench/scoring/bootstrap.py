"""95% intervals, by resampling the test set's groups."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..contract import Array
from .scorer import Figures, Scorer

RESAMPLES = 1000
FEWEST_GROUPS = 30
"""With fewer, intervals cover the truth less often than they claim, and are marked approximate."""

WEIGHTS_AT_ONCE = 2**18
THREADS = 4


@dataclass(frozen=True)
class Resamples:
    """The resamples of one test set. They follow from it alone, so any two models' scores pair up.

    Attributes:
        group: (samples,) numbered from 0.
        counts: (1 + resamples, groups) how often each group is drawn; first the test set as it is.
    """

    group: Array
    counts: Array

    @classmethod
    def of(cls, group: Array, test_set: str) -> "Resamples":
        """`test_set` is a hexadecimal hash. PCG64's raw bits are the same in every version of NumPy."""
        groups, random = int(group.max()) + 1, np.random.PCG64(int(test_set[:8], 16))
        counts = np.ones((1 + RESAMPLES, groups), np.uint8)
        for row in counts[1:]:
            bits = random.random_raw(groups).view(np.int64) & (2**32 - 1)
            row[:] = np.bincount(bits * groups >> 32, minlength=groups)
        return cls(group, counts)

    def __getitem__(self, rows: Array) -> "Resamples":
        return Resamples(self.group[rows], self.counts)

    def score(self, scorer: Scorer) -> Figures:
        chunks = np.array_split(self.counts, np.clip(len(self.counts) * len(self.group) // WEIGHTS_AT_ONCE, 1, 50))
        with ThreadPoolExecutor(min(THREADS, os.cpu_count() or 1)) as pool:
            each = pool.map if len(chunks) > 1 else map
            parts = list(each(lambda own: scorer.weighted(own.take(self.group, 1).astype(np.int64)), chunks))
        return Figures(
            {name: np.concatenate([part.overall[name] for part in parts]) for name in parts[0].overall},
            {name: np.concatenate([part.by_class[name] for part in parts]) for name in parts[0].by_class},
        )


def interval(resampled: Array, groups: int) -> tuple[float, float] | None:
    """The expanded percentile interval of a metric's resampled values, of those in which it is defined.

    Plain percentiles are too narrow by what Student's t and the factor groups / (groups - 1) allow for.
    """
    from scipy.special import ndtr, stdtrit

    defined = np.sort(resampled[np.isfinite(resampled)])
    if not len(defined) or groups < 2:
        return None
    tail = ndtr(-np.sqrt(groups / (groups - 1)) * stdtrit(groups - 1, 0.975))
    low, high = np.interp(np.array([tail, 1 - tail]) * (len(defined) - 1), np.arange(len(defined)), defined)
    return float(low), float(high)


def interval_over_seeds(values: Array, resampled: Array, groups: int) -> tuple[float, float] | None:
    """The interval of the mean of (seeds,) `values`, given their (seeds, resamples) scores.

    The variance between seeds is added to the test set's, and Welch's t allows for how few they are.
    """
    from scipy.special import stdtrit

    means = resampled.mean(0)
    if groups < 2 or np.isfinite(means).sum() < 2:
        return None
    of_test, of_seeds = np.nanvar(means, ddof=1), values.var(ddof=1) / len(values)
    half = 0.0
    if total := of_test + of_seeds:
        freedom = total**2 / (of_test**2 / (groups - 1) + of_seeds**2 / (len(values) - 1))
        half = stdtrit(freedom, 0.975) * np.sqrt(total)
    return max(0.0, float(values.mean() - half)), min(1.0, float(values.mean() + half))
