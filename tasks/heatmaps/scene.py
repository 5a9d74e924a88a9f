"""A recording's objects, and how they move: in view throughout, and clear of each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import RandomState

from radarbench.contract import Array

from .bodies import SORTS, Sort, outline
from .sensor import FRAME_RATE, GRID, RADAR

OBJECTS = (2, 4)
"""The fewest and most that a recording tries to place."""

FIELD_OF_VIEW = np.radians(60)
NEAREST = 1.0
CLEARANCE = 0.4
TIGHTEST_TURN = 3.0
"""A radius, in metres."""

ATTEMPTS = 60


@dataclass(frozen=True)
class Track:
    """One object through a recording.

    Attributes:
        size: Its length and width.
        centre: (frames, 2) x and y.
        heading: (frames,) radians from the x axis.
    """

    label: int
    sort: Sort
    size: Array
    speed: float
    centre: Array
    heading: Array

    def turned(self, own: Array) -> Array:
        """(frames, n, 2): vectors of its own frame, (n, 2), in the radar's."""
        cos, sin = np.cos(self.heading)[:, None], np.sin(self.heading)[:, None]
        return np.stack([cos * own[:, 0] - sin * own[:, 1], sin * own[:, 0] + cos * own[:, 1]], -1)

    def to_own(self, xy: Array) -> Array:
        """(frames, n, 2) points of the radar's frame, in its own."""
        x, y = np.moveaxis(xy - self.centre[:, None], -1, 0)
        cos, sin = np.cos(self.heading)[:, None], np.sin(self.heading)[:, None]
        return np.stack([cos * x + sin * y, cos * y - sin * x], -1)

    @cached_property
    def edge(self) -> Array:
        """(frames, n, 2) points around its footprint, the corners among them."""
        corners = np.cumsum(np.tile(self.size[::-1], 2)) / (2 * self.size.sum())
        return np.asarray(self.centre[:, None] + self.turned(outline(self.size, np.r_[corners, np.arange(20) / 20])[0]))

    def hides(self, xy: Array) -> Array:
        """Whether it stands between the radar and each of (frames, n, 2) points."""
        start, end = self.to_own(np.zeros_like(xy)), self.to_own(xy)
        step = np.where(end == start, 1e-12, end - start)
        crossings = np.stack([(side * self.size / 2 - start) / step for side in (-1, 1)])
        enters, leaves = crossings.min(0).max(-1), crossings.max(0).min(-1)
        return np.asarray((enters < leaves) & (enters < 1) & (leaves > 0) & self.sort.solid)

    def boxes(self) -> Array:
        """(frames, 4) xyxy pixels: the footprint as the sensor blurs it, by half a beam and one range cell each way."""
        distance = np.linalg.norm(self.edge, axis=-1)
        sine = self.edge[..., 0] / distance
        sines = np.concatenate([sine + side / RADAR.aperture for side in (-1, -1, 1, 1)], 1).clip(-1, 1)
        distances = np.concatenate([distance + side * RADAR.range_cell for side in (-1, 1, -1, 1)], 1)
        pixels = GRID.to_pixels(np.stack([sines, np.sqrt(1 - sines**2)], -1) * distances[..., None])
        return np.asarray(np.c_[pixels.min(1), pixels.max(1)].clip(0, GRID.pixels).round(2))


def make_scene(first_label: int, frames: int, random: RandomState) -> list[Track]:
    """An object of the class `first_label`, and others of any class as far as they find room."""
    labels = [first_label, *random.randint(len(SORTS), size=random.randint(OBJECTS[0], OBJECTS[1] + 1) - 1)]
    tracks: list[Track] = []
    for label in sorted(labels, reverse=True):  # the large ones first
        for _ in range(ATTEMPTS):
            track = _wander(int(label), frames, random)
            if _in_view(track) and not any(_obstructs(track, other) or _obstructs(other, track) for other in tracks):
                tracks.append(track)
                break
    return tracks or make_scene(first_label, frames, random)


def _wander(label: int, frames: int, random: RandomState) -> Track:
    """An object on an arc, at a steady speed."""
    sort = list(SORTS.values())[label]
    length, width, speed = (random.uniform(*span) for span in (sort.length, sort.width, sort.speed))
    time = (np.arange(frames) - frames // 2) / FRAME_RATE
    heading = random.uniform(0, 2 * np.pi) + random.uniform(-1, 1) * speed / TIGHTEST_TURN * time
    path = np.cumsum(np.c_[np.cos(heading), np.sin(heading)], 0) * speed / FRAME_RATE
    midway = random.uniform((-GRID.side / 2, NEAREST), (GRID.side / 2, GRID.side))
    return Track(label, sort, np.array([length, width]), speed, path - path[frames // 2] + midway, heading)


def _in_view(track: Track) -> bool:
    if (np.abs(np.arctan2(*track.centre.T)) > FIELD_OF_VIEW).any():
        return False
    x, y = np.moveaxis(track.edge, -1, 0)
    return bool(((np.abs(x) < GRID.side / 2) & (y > NEAREST) & (np.hypot(x, y) < RADAR.max_range - 0.2)).all())


def _obstructs(track: Track, other: Track) -> bool:
    """Whether `track` ever comes too near `other`, or hides its centre."""
    touches = (np.abs(track.to_own(other.edge)) < track.size / 2 + CLEARANCE).all(-1)
    return bool(touches.any() or track.hides(other.centre[:, None]).any())
