"""Runs of consecutive frames: numbered one after the other, and far more alike than other samples are."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..contract import Array
from .likeness import Likeness

COUNTER = re.compile(r"(.*?)(\d{1,18})(\D*)")
CHANCE_PAIRS = 2000
LOOSEST = 0.25
"""Neighbours may be in a run only if no more than this share of random pairs is as alike."""

SAME_SCENE, SAME_CLUTTER = 0.6, 0.25
"""Correlations of whole thumbnails and of their detail, which a run needs where runs are the exception."""

TOLL = 2.0
CONVINCING = 16.0
"""Each pair of neighbours adds -ln(the chance of their likeness) - `TOLL`. Independent samples reach this sum about
once in a million tries."""


def consecutive(names: Sequence[str], rows: Array, kinds: Array, likeness: Likeness) -> Array:
    """(pairs, 2) of the `rows` that follow one another in a run. Chance is judged among samples of equal `kinds`."""
    pairs = np.array(list(_neighbours(names)), int).reshape(-1, 2)
    if not len(pairs):
        return pairs
    a, b = rows[pairs].T
    overall, detail = likeness.overall(a, b), likeness.detail(a, b)
    alike, chance, usual = overall + 2 * detail, np.ones(len(a)), np.zeros(len(a))
    for kind in np.unique(kinds[a]):
        drawn = np.random.RandomState(0).choice(rows[kinds[rows] == kind], (2, CHANCE_PAIRS))
        first, second = drawn[:, drawn[0] != drawn[1]]
        by_chance = np.sort(likeness.overall(first, second) + 2 * likeness.detail(first, second))
        own, others = kinds[a] == kind, max(1, len(by_chance))
        chance[own] = (others + 1 - np.searchsorted(by_chance, alike[own] - 1e-6)) / (others + 1)
        usual[own] = np.median(by_chance) if len(by_chance) else np.inf

    close = np.flatnonzero(chance <= LOOSEST)
    stretches = np.split(close, np.flatnonzero(b[close[:-1]] != a[close[1:]]) + 1)
    stretches = [own for own in stretches if (-np.log(chance[own]) - TOLL).sum() >= CONVINCING or _is_rare(chance[own])]
    if 2 * sum(map(len, stretches)) < len(a):  # no recordings as a whole, and like scenes are often filed together
        stretches = [s for s in stretches if np.median(overall[s]) > SAME_SCENE and np.median(detail[s]) > SAME_CLUTTER]
    linked = np.zeros(len(a), bool)
    for own in stretches:
        # Where one recording ends and the next begins, likeness drops back towards chance.
        linked[own] = alike[own] > (np.median(alike[own]) + usual[own]) / 2
    return np.asarray(rows[pairs[linked]])


def _is_rare(chance: Array) -> bool:
    """With few recordings many random pairs share one, and no single pair stands out; a long stretch still does."""
    return bool(len(chance) * -np.log(LOOSEST) >= CONVINCING)


def _neighbours(names: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Names that differ only in their last number, each with the next in line."""
    parsed = [(m[1], m[3], int(m[2]), n) for n, name in enumerate(names) if (m := COUNTER.fullmatch(name))]
    parsed.sort()
    for before, after in pairwise(parsed):
        if before[:2] == after[:2]:
            yield before[3], after[3]
