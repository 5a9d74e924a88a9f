"""The log-average miss rate of the KAIST protocol."""

from collections.abc import Sequence

import numpy as np

from ..contract import Array, Boxes
from .detection import DetectionScorer
from .matching import IOU_THRESHOLDS, BoxTable, match
from .metrics import MISS_RATE
from .scorer import Figures, Tally, ratio, running_sum

MOST_DETECTIONS = 1000
REFERENCES = 10 ** (np.arange(-8, 1) / 4)
"""False positives per image, as exact powers of ten: rounded, they move published figures."""

CURVE_POINTS = 10 ** (np.arange(-60, 21) / 20)
FLOOR = 1e-10
LIGHT = "light"
"""The tag whose values "day" and "night" get a miss rate of their own."""


class MissRateScorer(DetectionScorer):
    """Adds the miss rate at IoU 0.5, over all classes together. An image without detections keeps its misses."""

    def __init__(
        self, truth: Sequence[Boxes], found: Sequence[Boxes], classes: int, threshold: float | None, light: Array | None
    ):
        super().__init__(truth, found, classes, threshold)
        every = BoxTable.of(found).best(classes, MOST_DETECTIONS)
        partner, excused = match(self.truth, every, classes, IOU_THRESHOLDS[:1])
        ranking = np.argsort(-every.boxes.scores, kind="stable")
        ranking = ranking[~excused[ranking, 0]]
        image, right = every.image[ranking], partner[ranking, 0] >= 0
        self.hits = image[right]
        self.false_between = Tally(image[~right], right.cumsum()[~right], self.samples, right.sum() + 1)
        self.subsets = {"all": np.ones(self.samples, bool)}
        for name in ("day", "night"):
            self.subsets[name] = np.zeros(self.samples, bool) if light is None else light == name

    def weighted(self, weights: Array) -> Figures:
        figures = super().weighted(weights)
        rates = {
            f"{MISS_RATE}_{name}".removesuffix("_all"): np.exp(
                np.log(np.maximum(self._missed(weights * images, REFERENCES), FLOOR)).mean(1)
            )
            for name, images in self.subsets.items()
        }
        return Figures(rates | figures.overall, figures.by_class)

    def curves(self) -> dict[str, dict[str, Array]]:
        own = {name: self._missed(images[None].astype(float), CURVE_POINTS)[0] for name, images in self.subsets.items()}
        return {MISS_RATE: {name: curve for name, curve in own.items() if np.isfinite(curve).all()}} | super().curves()

    def _missed(self, weights: Array, allowed: Array) -> Array:
        """(weightings, allowed) the share of true boxes not found by the last point within each false-positive rate."""
        wanted, hits = weights.take(self.wanted.image, 1).sum(1), running_sum(weights.take(self.hits, 1))
        false_before = self.false_between(weights).cumsum(1)[:, :-1]
        limits = weights.sum(1)[:, None] * allowed * (1 + 1e-12)
        reached = np.array([np.searchsorted(*pair, "right") for pair in zip(false_before, limits, strict=True)])
        return 1 - ratio(np.take_along_axis(hits, reached, 1), wanted[:, None])
