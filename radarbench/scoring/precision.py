"""One class's precision at COCO's recall points, under many weightings at once."""

import numpy as np

from ..contract import Array
from .scorer import POINTS, Tally, first_reaching, running_sum


class Ranked:
    """A class's detections by falling score: each one's image, and (detections, IoU thresholds) how it fared.

    Precision peaks only at hits. So the detections that are false at every threshold, which are most,
    are summed once into the stretches between the others.
    """

    def __init__(self, image: Array, hit: Array, excused: Array, images: int):
        notable = np.zeros(len(image), bool)
        notable[np.flatnonzero(hit | excused) // hit.shape[1]] = True
        self.image, self.levels = image[notable], hit.shape[1]
        self.hits, self.excuses = ([*map(np.flatnonzero, own[notable].T)] for own in (hit, excused))
        self.plainly_false = Tally(image[~notable], notable.cumsum()[~notable], images, len(self.image) + 1)

    def precisions(self, weights: Array, wanted: Array) -> Array:
        """(weightings, IoU thresholds, recall points), given each weighting's number of true boxes."""
        weight, needed = weights.astype(np.int64).take(self.image, 1), _hits_needed(wanted)
        so_far = (weight + self.plainly_false(weights)[:, :-1].astype(np.int64)).cumsum(1)
        found = np.zeros((len(weights), self.levels, len(POINTS)))
        for level, (hits, excuses) in enumerate(zip(self.hits, self.excuses, strict=True)):
            right, claimed = weight.take(hits, 1).cumsum(1), so_far.take(hits, 1)
            if len(excuses):
                claimed -= running_sum(weight.take(excuses, 1)).take(np.searchsorted(excuses, hits), 1)
            precision = np.zeros((len(weights), len(hits) + 1))  # 0 past the last hit
            np.divide(right, np.maximum(claimed, 1, out=claimed), out=precision[:, :-1])
            starts = first_reaching(right, needed) + np.arange(len(weights))[:, None] * precision.shape[1]
            best = np.maximum.reduceat(precision.ravel(), starts.ravel()).reshape(starts.shape)
            found[:, level] = np.maximum.accumulate(best[:, ::-1], 1)[:, ::-1]
        return found


def _hits_needed(wanted: Array) -> Array:
    """(weightings, 101): the fewest hits at which hits / wanted, in floating point, reaches each recall point."""
    boxes = np.maximum(wanted, 1)[:, None]
    nearest = np.round(POINTS * boxes)
    return np.asarray(nearest + (nearest / boxes < POINTS), np.int64)
