"""Matching detections to true boxes by COCO's rule, for all images, classes and thresholds at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..contract import Array, Boxes

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
MOST_DETECTIONS = 100
"""For each image and class."""

PAIRS_AT_ONCE = 2**15


@dataclass(frozen=True)
class BoxTable:
    """The boxes of many images, a row for each; `image` says whose it is."""

    image: Array
    boxes: Boxes

    @classmethod
    def of(cls, images: Sequence[Boxes]) -> "BoxTable":
        image = np.repeat(np.arange(len(images)), [len(boxes) for boxes in images])
        every = [Boxes([], []), *images]
        columns = (np.concatenate([getattr(b, name) for b in every]) for name in ("xyxy", "labels", "scores", "ignore"))
        return cls(image, Boxes(*columns))

    def __getitem__(self, rows: Array) -> "BoxTable":
        return BoxTable(self.image[rows], self.boxes[rows])

    def split(self, images: int) -> list[Boxes]:
        """The inverse of `of`, for rows in order of image."""
        edges = np.searchsorted(self.image, np.arange(images + 1)).tolist()
        return [self.boxes[first:last] for first, last in pairwise(edges)]

    def in_order(self) -> "BoxTable":
        """By image, class, falling score and then box: an order that owes nothing to the rows' own."""
        scores, cell = self.boxes.scores, self.cells(self.boxes.labels.max(initial=0) + 1)
        order = np.arange(len(cell))
        if not np.where(np.diff(cell) == 0, np.diff(scores) <= 0, np.diff(cell) > 0).all():
            by_score = np.argsort(-scores)
            order = by_score[np.sort(cell[by_score] * len(order) + order) % len(order)]
        same = np.r_[False, (np.diff(cell[order]) == 0) & (np.diff(scores[order]) == 0)][: len(order)]
        tied = np.flatnonzero(same | np.roll(same, -1))
        order[tied] = order[tied][np.lexsort((*self.boxes.xyxy[order[tied]].T[::-1], (~same).cumsum()[tied]))]
        return self[order]

    def cells(self, classes: int) -> Array:
        """A number for each row's pair of image and class."""
        return np.asarray(self.image * classes + self.boxes.labels)

    def best(self, classes: int, most: int = MOST_DETECTIONS) -> "BoxTable":
        """In order, and cut to the `most` highest scores for each image and class."""
        ordered = self.in_order()
        kept = _rank_among_equals(ordered.cells(classes)) < most
        return ordered if kept.all() else ordered[kept]


def match(truth: BoxTable, found: BoxTable, classes: int, thresholds: Array = IOU_THRESHOLDS) -> tuple[Array, Array]:
    """The row of the true box that each detection hits, or -1; and whether it is excused by an ignored box.

    Both are (detections, thresholds), and both tables must be `in_order`. By falling score, each detection takes
    the free box of its image and class that it overlaps most.
    Failing that, an ignored box, which is never used up, may excuse it.
    """
    detection, box, overlap = _overlapping_pairs(truth, found, classes, thresholds.min())
    enough = overlap[:, None] >= thresholds
    ignored = truth.boxes.ignore[box]
    excused = np.zeros((len(found.image), len(thresholds)), bool)
    np.logical_or.at(excused, detection[ignored], enough[ignored])
    detection, box, overlap, enough = detection[~ignored], box[~ignored], overlap[~ignored], enough[~ignored]

    # Detections compete only within a cell, so the n-th contender of every cell can move in the same turn.
    contenders, contender = np.unique(detection, return_inverse=True)
    turn = _rank_among_equals(found.cells(classes)[contenders])[contender]
    order = np.lexsort((-box, -overlap, detection, turn))  # of equal overlaps COCO takes the later box
    hit, taken = np.full(excused.shape, -1, np.int32), np.zeros((len(truth.image), len(thresholds)), bool)
    for pairs in np.split(order, np.flatnonzero(np.diff(turn[order])) + 1):
        level, pair = np.nonzero((enough[pairs] & ~taken[box[pairs]]).T)
        claimant = detection[pairs[pair]]
        first_choice = _rank_among_equals(level * len(hit) + claimant) == 0
        hit[claimant[first_choice], level[first_choice]] = box[pairs[pair[first_choice]]]
        taken[box[pairs[pair[first_choice]]], level[first_choice]] = True
    return hit, excused & (hit < 0)


def _rank_among_equals(ordered: Array) -> Array:
    place = np.arange(len(ordered))
    return np.asarray(place - np.maximum.accumulate(place * (np.diff(ordered, prepend=-1) != 0)))


def _overlapping_pairs(truth: BoxTable, found: BoxTable, classes: int, least: float) -> tuple[Array, Array, Array]:
    """Each detection and true box of one cell that overlap by at least `least`, and by how much."""
    true_cells, found_cells = truth.cells(classes), found.cells(classes)
    starts = np.flatnonzero(np.diff(found_cells, prepend=-1))
    first, last = (
        np.searchsorted(true_cells, found_cells[starts], side).repeat(np.diff(starts, append=len(found_cells)))
        for side in ("left", "right")
    )
    count, kept = last - first, []
    for rows in np.split(np.arange(len(count)), np.flatnonzero(np.diff(count.cumsum() // PAIRS_AT_ONCE)) + 1):
        detection = np.repeat(rows, count[rows])
        box = first[detection] + _rank_among_equals(detection)
        overlap = _overlap(found.boxes.xyxy.take(detection, 0), truth.boxes.xyxy.take(box, 0), truth.boxes.ignore[box])
        enough = np.flatnonzero(overlap >= least)
        kept.append([column[enough] for column in (detection, box, overlap)])
    detection, box, overlap = map(np.concatenate, zip(*kept, strict=True))
    return detection, box, overlap


def _overlap(found: Array, true: Array, ignored: Array) -> Array:
    """IoU; against an ignored box, the share of the detection that lies inside it."""
    shared, found_area, true_area = np.ones((3, len(found)))
    for near, far in ((0, 2), (1, 3)):
        # Through corner and size, as COCO computes it, so that an IoU right on a threshold rounds the same way.
        found_side, true_side = found[:, far] - found[:, near], true[:, far] - true[:, near]
        end = np.minimum(found[:, near] + found_side, true[:, near] + true_side)
        shared *= np.maximum(end - np.maximum(found[:, near], true[:, near]), 0)
        found_area *= found_side
        true_area *= true_side
    whole = np.where(ignored, found_area, found_area + true_area - shared)
    return np.asarray(shared / np.where(whole > 0, whole, 1))
