"""Samples that are nearly the same: saved again, resized, brightened or mirrored.

Each sample is reduced to a thumbnail of ranks, in which faint noise counts as much as a bright target. Independent
recordings of one scene share the target but not the noise; copies share both.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from PIL import Image

from ..contract import Array

SIDE = 32
FEWEST_VALUES = 128
"""Smaller samples are too easily alike by chance."""

SAME_DETAIL = 0.9
"""The correlation of two thumbnails' finest detail from which they are near copies."""

SAME_OUTLINE = 0.9
WAVES = 8
TREES = 8
LEAF = 256
AT_ONCE = 64
FEWEST_FOR_BACKGROUND = 30


def ranked(samples: Array) -> Array:
    """Each sample's values replaced by their ranks within it, from 0 to 255. Equal values stay equal."""
    flat = samples.reshape(len(samples), -1)
    order = np.argsort(flat, 1, kind="stable")
    ordered, place = np.take_along_axis(flat, order, 1), np.arange(flat.shape[1], dtype=np.int32)
    rises = np.c_[np.ones(len(flat), bool), ordered[:, 1:] != ordered[:, :-1]]
    first = np.maximum.accumulate(rises * place, 1)
    last = np.minimum.accumulate(np.where(np.roll(rises, -1, 1), place, place[-1])[:, ::-1], 1)[:, ::-1]
    ranks = np.empty(flat.shape, np.uint8)
    np.put_along_axis(ranks, order, (first + last.astype(np.int64)) * 128 // flat.shape[1], 1)
    return ranks.reshape(samples.shape)


def shrunk(matrix: Array, shape: tuple[int, int] = (SIDE, SIDE)) -> Array:
    """A uint8 or float32 matrix at a thumbnail's size."""
    return np.asarray(Image.fromarray(matrix).resize(shape[::-1], Image.Resampling.BILINEAR))


def thumbnails_of(x: Array, is_complex: bool) -> Array:
    """(samples, rows, columns) for samples of one shape; empty if those are too small."""
    shape = x.shape[1:-1] if is_complex else x.shape[1:]
    if np.prod(shape) < FEWEST_VALUES:
        return np.empty(0)
    rows = int(np.prod(shape[:-1]))
    size = (min(rows, SIDE), min(shape[-1], SIDE * SIDE // min(rows, SIDE)))
    parts = []
    for first in range(0, len(x), LEAF):
        some = np.asarray(x[first : first + LEAF])
        some = (np.hypot(some[..., 0], some[..., 1]) if is_complex else some).reshape(len(some), rows, -1)
        parts.append(ranked(some if some.shape[1:] == size else np.stack([shrunk(one, size) for one in some])))
    return np.concatenate(parts)


class Likeness:
    """Compares thumbnails, less the background that all of them share."""

    def __init__(self, thumbnails: Array):
        self.thumbnails = thumbnails
        shared = len(thumbnails) >= FEWEST_FOR_BACKGROUND
        self.background = thumbnails.mean(0).astype(np.float32) if shared else np.full(thumbnails.shape[1:], 127.5, "f")

    def overall(self, a: Array, b: Array) -> Array:
        """The correlation of whole thumbnails, for pairs of rows."""
        parts = [
            np.einsum("ij,ij->i", *(_unit(self.thumbnails[rows[some]] - self.background) for rows in (a, b)))
            for some in _chunks(len(a))
        ]
        return np.concatenate([[], *parts])

    def detail(self, a: Array, b: Array, mirrors: Sequence[tuple[int, ...]] = ((),)) -> Array:
        """The correlation of the steps from cell to cell, at its highest over these mirror images."""
        parts = []
        for some in _chunks(len(a)):
            first, second = self._steps(self.thumbnails[a[some]]), self.thumbnails[b[some]]
            mirrored = (np.flip(second, axes) for axes in mirrors)
            parts.append(np.max([np.einsum("ij,ij->i", first, self._steps(own)) for own in mirrored], 0))
        return np.concatenate([[], *parts])

    def near_copies(self, rows: Array) -> Array:
        """(pairs, 2) among `rows`. Only each sample's nearest few are compared, so time grows as n log n."""
        outlines = np.concatenate([self._outlines(rows[some]) for some in _chunks(len(rows))])
        random = np.random.RandomState(0)
        found = [pair for _ in range(TREES if len(rows) > LEAF else 1) for pair in _neighbours(outlines, random)]
        pairs = rows[np.unique(np.sort(np.concatenate(found), 1), axis=0)]
        return np.asarray(pairs[self.detail(pairs[:, 0], pairs[:, 1], ((), (1,), (2,), (1, 2))) >= SAME_DETAIL])

    def _steps(self, thumbnails: Array) -> Array:
        own = thumbnails - self.background
        steps = [np.diff(own, axis=axis).reshape(len(own), -1) for axis in (1, 2)]
        # Roots, so that a few strong edges cannot outweigh everything else.
        return _unit(np.copysign(np.sqrt(np.abs(joined := np.hstack(steps))), joined))

    def _outlines(self, rows: Array) -> Array:
        """The strengths of the coarsest cosine waves, which no mirroring changes."""
        background = (self.background + self.background[::-1]) / 2
        own = self.thumbnails[rows] - (background + background[:, ::-1]) / 2
        down = min(WAVES, own.shape[1])
        waves = np.abs(_cosines(own.shape[1], down) @ own @ _cosines(own.shape[2], WAVES**2 // down).T)
        return _unit(np.sqrt(waves) - np.sqrt(waves).mean((1, 2), keepdims=True))


def _neighbours(points: Array, random: np.random.RandomState) -> Iterator[Array]:
    """Halve the points along random directions down to small sets, and pair each with its nearest there."""
    pending = [np.arange(len(points))]
    while pending:
        own = points[rows := pending.pop()]
        if len(rows) > LEAF:
            order = np.argsort(own @ random.randn(own.shape[1]).astype(np.float32), kind="stable")
            pending += np.array_split(rows[order], 2)
        else:
            # Each looks only at those before it, so that a cluster of copies is joined whole.
            closeness = np.tril(own @ own.T, -1)
            yield np.c_[rows, rows[closeness.argmax(1)]][closeness.max(1) >= SAME_OUTLINE]


@cache
def _cosines(length: int, count: int) -> Array:
    angles = np.pi * np.outer(np.arange(min(count, length)), np.arange(length) + 0.5) / length
    return np.asarray(np.cos(angles), np.float32)


def _unit(values: Array) -> Array:
    flat = values.reshape(len(values), -1)
    return np.asarray(flat / np.sqrt(np.einsum("ij,ij->i", flat, flat) + 1e-12)[:, None])


def _chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + AT_ONCE) for first in range(0, count, AT_ONCE))
