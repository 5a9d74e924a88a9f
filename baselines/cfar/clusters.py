"""From an image to clusters of CFAR detections, each with a box and a few measurements."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from radarbench.contract import Array
from radarbench.dsp.cfar import Cfar

MARGINS_DB = (0.0, 6.0, 12.0)
"""Cells are clustered at each of these margins over the threshold, since a strong echo's sidelobes join its
neighbours' at the lowest."""

MOST_CLUSTERS = 30
FEATURES = 21
NEIGHBOURS = np.ones((3, 3), bool)


@dataclass(frozen=True)
class Clusters:
    xyxy: Array
    features: Array


def find_clusters(power: Array, cfar: Cfar) -> Clusters:
    """The strongest clusters of an (H, W) map at each margin. Detections up to two cells apart are one cluster."""
    noise, threshold = cfar.noise_and_threshold(power)
    level, floor = (10 * np.log10(own.clip(1e-30, 1e30)) for own in (power, noise))
    boxes, features = [], []
    for margin in MARGINS_DB:
        hits = power > threshold * 10 ** (margin / 10)
        names, count = ndimage.label(ndimage.maximum_filter(hits, 2), NEIGHBOURS)
        names *= hits
        energy = np.bincount(names[hits], (level - floor)[hits], count + 1)[1:]
        places = ndimage.find_objects(names)
        for number in np.argsort(-energy, kind="stable")[:MOST_CLUSTERS]:
            rows, columns = places[number]
            boxes.append((columns.start, rows.start, columns.stop, rows.stop))
            inside = names[rows, columns] == number + 1
            own = _measure(inside, level[rows, columns][inside], floor[rows, columns][inside])
            features.append((margin, columns.start + columns.stop, rows.start + rows.stop, *inside.shape, *own))
    measured = np.reshape(features, (-1, FEATURES - 1))
    below_strongest = level.max() - measured[:, 5]  # sidelobes and ghosts are weaker than their source
    return Clusters(np.reshape(boxes, (-1, 4)).astype(float), np.c_[measured, below_strongest].astype(np.float32))


def _measure(inside: Array, level: Array, floor: Array) -> tuple[float, ...]:
    """The peak level first; then strength, extent, and where in the box the energy lies."""
    peak, cells = level.max(), np.argwhere(inside)
    weights = 10 ** ((level - peak) / 20)
    middle = weights @ cells / weights.sum()
    (yy, xy), (_, xx) = (weights * (cells - middle).T) @ (cells - middle) / weights.sum()
    strength = (peak, level.mean(), level.std(), floor.mean(), peak - floor.mean(), weights.sum())
    spread = (np.sqrt(xx), np.sqrt(yy), xy / np.sqrt(xx * yy + 1e-9), *((middle + 0.5) / inside.shape))
    return (*strength, len(cells), inside.mean(), (level > peak - 6).sum(), inside.shape[0] / inside.shape[1], *spread)
