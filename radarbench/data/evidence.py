"""All the evidence that two samples must not land in different splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..codehash import code_hash
from ..contract import Array
from ..hashing import digest
from . import cache
from .dataset import Dataset
from .leaks import SPLIT_FOLDER, as_key, link, source_names
from .likeness import Likeness, thumbnails_of
from .names import SUFFIX
from .sequences import consecutive

NO_PAIRS = np.empty((0, 2), int)


@dataclass(frozen=True)
class Evidence:
    """Beside the dataset's own groups and exact copies.

    Attributes:
        sources: For augmented copies, the name of their source; else "".
        near: (n, 2) rows that are near copies.
        successive: (n, 2) rows that follow one another in a recording which nothing names.
    """

    dataset: Dataset
    sources: Array
    near: Array
    successive: Array

    @cached_property
    def runs(self) -> Array:
        return as_key(self.successive, len(self.dataset))

    @cached_property
    def recordings(self) -> Array:
        """Each sample's group, or else its run of frames, or else ""."""
        return np.where(self.runs > 0, np.char.add("\trun", self.runs.astype(str)), self.dataset.groups)

    @cached_property
    def group(self) -> Array:
        """A number shared by the samples that any evidence links."""
        return self._linked(self.recordings, self.near)

    def within(self, blocks: Array) -> Array:
        """`group`, for recordings that are cut into `blocks`. In a still scene, all frames are near copies."""
        first, second = self.recordings[self.near].T
        return self._linked(blocks, self.near[(first != second) | (first == "")])

    def _linked(self, recordings: Array, near: Array) -> Array:
        keys = [recordings, self.dataset.copies, self.sources, as_key(near, len(self.dataset))]
        # Numbered by content, so that renaming or reordering files changes no split.
        return link(keys, np.argsort(self.dataset.digests, kind="stable"))


def gather(dataset: Dataset, pixels: bool = True) -> Evidence:
    """Without `pixels`, near copies and runs of frames are not looked for."""
    sources = source_names(dataset.ids)
    if not pixels or not dataset.has_samples:
        return Evidence(dataset, sources, NO_PAIRS, NO_PAIRS)
    kinds = np.zeros(len(dataset), int) if isinstance(dataset.y, list) else dataset.y

    def search(folder: Path) -> None:
        near, successive = _by_pixels(dataset, sources, kinds)
        np.savez(folder / "pairs.npz", near=near, successive=successive)

    columns = (dataset.digests, dataset.ids, dataset.groups == "", kinds)
    key = digest([column.tolist() for column in columns], len(dataset.thumbnails), code_hash(gather))
    with np.load(cache.filled(cache.root() / "evidence" / key[:32], search) / "pairs.npz") as found:
        return Evidence(dataset, sources, found["near"], found["successive"])


def _by_pixels(dataset: Dataset, sources: Array, kinds: Array) -> tuple[Array, Array]:
    thumbnails = dataset.thumbnails if len(dataset.thumbnails) else thumbnails_of(dataset.x, dataset.spec.is_complex)
    if not len(thumbnails):
        return NO_PAIRS, NO_PAIRS
    likeness, filled = Likeness(thumbnails), thumbnails.min((1, 2)) < thumbnails.max((1, 2))
    distinct = np.unique(dataset.digests, return_index=True)[1]
    near = likeness.near_copies(distinct[filled[distinct]]) if filled.any() else NO_PAIRS
    first, second = dataset.copies[near].T
    runs = [
        consecutive(list(frames), np.array(list(frames.values()), int), kinds, likeness)
        for frames in _frames(dataset, sources, np.flatnonzero(filled & (dataset.groups == "")))
    ]
    return near[(first != second) | (first == 0)], np.concatenate(runs)


def _frames(dataset: Dataset, sources: Array, rows: Array) -> Iterator[dict[str, int]]:
    """A row for each name: once as it is, and once as if frames had been dealt into the splits' folders."""
    own = zip(sources[rows].tolist(), dataset.ids[rows].tolist(), strict=True)
    names = [source or SUFFIX.sub("", name.lower()) for source, name in own]
    yield dict(zip(names, rows.tolist(), strict=True))
    if (dealt := [SPLIT_FOLDER.sub("", name) for name in names]) != names:
        yield dict(zip(dealt, rows.tolist(), strict=True))
