"""Anchor sizes: the published ones, and ones fitted to a dataset's boxes."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

from radarbench import Spec
from radarbench.contract import Array

SUITS_WITHIN = 4.0
"""An anchor suits a box when neither width nor height differs by this factor or more."""

SMALLEST = 2.0
MOST_BOXES = 5000
MUTATIONS = 1000


@dataclass(frozen=True)
class Stock:
    """Published anchors, as (width, height) in pixels at an input of `side` pixels."""

    side: int
    sizes: tuple[tuple[int, int], ...]

    def scaled(self, spec: Spec) -> list[tuple[float, float]]:
        scale = max(spec.shape[1:]) / self.side
        return [(width * scale, height * scale) for width, height in self.sizes]


V3 = Stock(640, ((10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119), (116, 90), (156, 198), (373, 326)))
V4 = Stock(640, ((12, 16), (19, 36), (40, 28), (36, 75), (76, 55), (72, 146), (142, 110), (192, 243), (459, 401)))
FOUR_LEVELS = Stock(
    1280,
    (
        *((19, 27), (44, 40), (38, 94)),
        *((96, 68), (86, 152), (180, 137)),
        *((140, 301), (303, 264), (238, 542)),
        *((436, 615), (739, 380), (925, 792)),
    ),
)


def fitness(sizes: Array, anchors: Array) -> float:
    """How well each (width, height) fits its best anchor, on average: 1 is exact, and unsuited counts 0."""
    ratio = np.log(sizes).T[:, None, :] - np.log(anchors).T[:, :, None]
    best = np.exp(-np.abs(ratio).max(0).min(0))
    return float((best * (best > 1 / SUITS_WITHIN)).mean())


def fit_anchors(sizes: Array, start: Array) -> Array:
    """As many (width, height) anchors as `start` holds, smallest first, for (n, 2) box sizes in pixels.

    k-means places them and random mutations refine them. The result depends on the boxes alone, not on
    the run's seed. With fewer distinct boxes than anchors, the mutations begin from `start`.
    """
    random = np.random.RandomState(0)
    sizes = random.permutation(sizes[(sizes >= SMALLEST).any(1)])[:MOST_BOXES]
    if not len(sizes):
        return start
    anchors, spread = start, sizes.std(0) + 1e-6
    distinct = np.unique(sizes, axis=0)
    if len(distinct) >= len(start):
        seeds = random.permutation(distinct)[: len(start)]
        with warnings.catch_warnings(action="ignore"):  # an emptied cluster keeps its place, which will do
            anchors = kmeans2(sizes / spread, seeds / spread, iter=30, minit="matrix")[0] * spread
    best = fitness(sizes, anchors)
    for _ in range(MUTATIONS):
        change = np.exp(0.1 * random.rand() * random.randn(*anchors.shape))
        mutant = np.maximum(anchors * change, SMALLEST)
        if (score := fitness(sizes, mutant)) > best:
            anchors, best = mutant, score
    return np.asarray(anchors[np.argsort(anchors.prod(1))])
