"""Constant-false-alarm-rate detection in maps of power."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..contract import Array

Method = Literal["ca", "os"]
RANK = 0.75
"""Ordered-statistic CFAR takes the reference cell this far up their order."""


@dataclass(frozen=True)
class Cfar:
    """Cell-averaging or ordered-statistic CFAR, exact for noise whose power is exponential and independent.

    The 40 reference cells lie on two square rings, `guard` and twice `guard` cells away. They are spread out,
    because neighbouring cells of an image are seldom independent. At an edge only those inside are used.
    """

    method: Method = "os"
    false_alarms: float = 0.001
    guard: int = 8

    def noise_and_threshold(self, power: Array) -> tuple[Array, Array]:
        """For each cell of an (H, W) map: the level of its reference cells, and the power that it must exceed."""
        reach, (height, width) = 2 * self.guard, power.shape
        padded = np.pad(power.astype(np.float32), reach, constant_values=np.inf)
        cells = np.stack([padded[y : y + height, x : x + width] for y, x in reach + self.offsets], -1)
        inside = np.isfinite(cells)
        count = inside.sum(-1)
        if self.method == "ca":
            noise = cells.sum(-1, where=inside) / count.clip(1)
        else:
            noise = np.take_along_axis(np.sort(cells), _rank(count)[..., None] - 1, -1)[..., 0]
        return noise, np.where(count > 0, noise * self.factors[count], np.inf)

    @cached_property
    def offsets(self) -> Array:
        rings = []
        for radius, points in ((self.guard, 5), (2 * self.guard, 7)):
            along = np.linspace(-radius, radius, points).round().astype(int)
            rings += [(y, x) for y in along for x in along if radius in (abs(y), abs(x))]
        return np.unique(rings, axis=0)

    @cached_property
    def factors(self) -> Array:
        """The threshold over the reference level, for each number of reference cells."""
        from scipy.optimize import brentq

        def log_rate_over_design(log_factor: float, count: int) -> float:
            cells = count - np.arange(int(_rank(np.array(count))))
            return float(-np.log1p(np.exp(log_factor) / cells).sum() - np.log(self.false_alarms))

        counts = np.arange(len(self.offsets) + 1).clip(1)
        if self.method == "ca":
            return np.asarray(counts * (self.false_alarms ** (-1 / counts) - 1))
        return np.asarray(np.exp([brentq(log_rate_over_design, -40, 40, (count,)) for count in counts]))


def _rank(count: Array) -> Array:
    return np.asarray(np.ceil(RANK * count).clip(1).astype(int))
