"""The five sorts of object, each as a footprint that carries point scatterers."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from radarbench.contract import Array

Span = tuple[float, float]


@dataclass(frozen=True)
class Sort:
    """A class of object. Each instance draws its own values from the spans, in metres and m/s.

    Attributes:
        rcs: The mean total radar cross-section, in dBsm.
        steady: The share of a scatterer's power that stays from frame to frame; the rest is drawn anew.
        solid: Whether it has faces, which hide their far side, flash when square to the radar, and cast shadows.
    """

    length: Span
    width: Span
    height: float
    speed: Span
    rcs: float
    scatterers: int
    steady: float
    solid: bool = False


SORTS = {
    "human": Sort((0.3, 0.5), (0.45, 0.6), 1.7, (0.5, 1.5), rcs=-6, scatterers=10, steady=0.3),
    "bicycle": Sort((1.6, 1.85), (0.45, 0.6), 1.6, (0.8, 2.0), rcs=-1, scatterers=16, steady=0.5),
    "motorcycle": Sort((1.95, 2.3), (0.7, 0.9), 1.5, (0.8, 2.0), rcs=6, scatterers=24, steady=0.8),
    "car": Sort((3.7, 4.6), (1.65, 1.85), 1.4, (0.2, 1.0), rcs=14, scatterers=56, steady=0.9, solid=True),
    "wall": Sort((2.5, 5.0), (0.15, 0.25), 1.8, (0.0, 0.0), rcs=8, scatterers=80, steady=1.0, solid=True),
}
RCS_SPREAD_DB = 1.5
"""The standard deviation between objects of one class."""

SCATTERER_SPREAD_DB = 3.0


@dataclass(frozen=True)
class Scatterers:
    """Points on an object, in its own frame: x ahead, y to its left, z above the ground.

    Attributes:
        normal: (n, 2) the outward direction of the face that each lies on; zero if on none.
        rcs: (n,) in square metres.
    """

    place: Array
    normal: Array
    rcs: Array


def outline(size: Array, along: Array) -> tuple[Array, Array]:
    """Points on a (length, width) rectangle, `along` its perimeter from 0 to 1, and their outward normals."""
    corners = np.array([(1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]) * size / 2
    reached = np.r_[0, np.cumsum(np.tile(size[::-1], 2))] / (2 * size.sum())
    points = np.stack([np.interp(along, reached, corners[:, axis]) for axis in (0, 1)], -1)
    face = (np.searchsorted(reached, along, "right") - 1).clip(0, 3)
    return points, np.array([(1.0, 0), (0, 1), (-1, 0), (0, -1)])[face]


def scatterers_of(sort: Sort, size: Array, random: RandomState) -> Scatterers:
    """Spread along the faces of a solid object, and through the footprint of an open one."""
    count = sort.scatterers
    evenly = (np.arange(count) + random.rand(count)) / count
    if sort.solid:
        xy, normal = outline(size, evenly)
    else:
        xy, normal = np.c_[evenly - 0.5, random.rand(count) - 0.5] * size, np.zeros((count, 2))
    share = 10 ** (random.normal(0, SCATTERER_SPREAD_DB, count) / 10)
    total = 10 ** (random.normal(sort.rcs, RCS_SPREAD_DB) / 10)
    return Scatterers(np.c_[xy, random.uniform(0.1, sort.height, count)], normal, total * share / share.sum())
