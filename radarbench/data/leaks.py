"""Keys that samples share if they belong together: as copies, by their names, or by a pattern."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from itertools import chain, combinations

import numpy as np

from ..contract import Array
from ..errors import InputError
from .dataset import Dataset

SOURCE_NAMES = (
    re.compile(r"(?:.*/)?([^/]+)\.rf\.[0-9A-Za-z]{16,}\.\w+"),  # Roboflow's copies, in whichever folder
    re.compile(r"(.+)_aug_?\d+(?:\.\w+)?", re.IGNORECASE),
)
SPLIT_FOLDER = re.compile(r"(?:^|(?<=/))(?:train(?:ing)?|val(?:id|idation)?|test(?:ing)?)/", re.IGNORECASE)


def copy_key(sample: Array, mirrors: Sequence[int] = ()) -> int:
    """A number shared by exact copies of `sample`, also if mirrored along these axes. 0 if it is blank."""
    if sample.min() == sample.max():
        return 0
    flips = chain.from_iterable(combinations(mirrors, count) for count in range(len(mirrors) + 1))
    pixels = min(np.flip(sample, axes).tobytes() for axes in flips)
    return int.from_bytes(hashlib.sha256(repr(sample.shape).encode() + pixels).digest()[:8]) or 1


def identified(dataset: Dataset) -> Dataset:
    """With the hashes that its reader left out, from the values of its samples."""
    x = np.asarray(dataset.x)
    if not len(dataset.digests):
        dataset.digests = np.array([hashlib.sha256(sample.tobytes()).hexdigest()[:32] for sample in x])
    if not dataset.has_samples:
        dataset.copies = np.zeros(len(x), np.uint64)
    if not len(dataset.copies):
        mirrors = () if dataset.spec.is_complex else range(x.ndim - 1)[-2:]
        dataset.copies = np.array([copy_key(sample, mirrors) for sample in x], np.uint64)
    return dataset


def source_names(ids: Array) -> Array:
    """For samples whose names say that they are augmented copies, and for their source, its name; else ""."""
    names = [SPLIT_FOLDER.sub("", name) for name in ids.tolist()]
    matches = [next(filter(None, (rule.fullmatch(name) for rule in SOURCE_NAMES)), None) for name in names]
    sources = {match[1] for match in matches if match}
    stems = [name.rpartition(".")[0] or name for name in names]
    return np.array([m[1] if m else stem if stem in sources else "" for m, stem in zip(matches, stems, strict=True)])


def groups_by_pattern(ids: Array, pattern: str) -> Array:
    """Each sample's group: what the pattern's parentheses, or all of it, match in the sample's name."""
    try:
        rule = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--group-by '{pattern}' is not a regular expression: {error}.") from error
    # The file's own name first, so that '^rec\d+' means what it seems to; then its path, for folder names.
    matches = [rule.search(name.rpartition("/")[2]) or rule.search(name) for name in ids.tolist()]
    if not all(matches):
        raise InputError(
            f"--group-by '{pattern}' does not match '{ids[matches.index(None)]}' "
            f"({matches.count(None)} of {len(ids)} names). Every sample needs a group."
        )
    return np.array(["/".join(filter(None, match.groups())) or match[0] for match in matches if match])


def link(keys: Iterable[Array], order: Array) -> Array:
    """Number the sets of samples that are joined, directly or in a chain, by sharing a key other than "" or 0.

    Sets are numbered as they first come up in `order`, a permutation of the samples.
    """
    position, pairs = np.argsort(order), []
    for key in keys:
        rows = np.flatnonzero(key != key.dtype.type())
        _, first, same = np.unique(key[rows], return_index=True, return_inverse=True)
        pairs.append(np.c_[rows, rows[first[same]]])
    return np.unique(_lowest_reached(position[np.concatenate(pairs)], len(order))[position], return_inverse=True)[1]


def as_key(pairs: Array, count: int) -> Array:
    """A key that is shared by the samples which (n, 2) `pairs` join, and 0 for the rest."""
    return np.asarray((1 + _lowest_reached(pairs, count)) * np.isin(np.arange(count), pairs))


def _lowest_reached(pairs: Array, count: int) -> Array:
    parent = list(range(count))

    def root(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for a, b in pairs[pairs[:, 0] != pairs[:, 1]].tolist():
        low, high = sorted((root(a), root(b)))
        parent[high] = low
    return np.array([root(node) for node in range(count)], int)
