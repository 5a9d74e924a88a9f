"""Samples with their targets, groups and tags."""

import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..contract import Array, Boxes, Inputs, Samples
from ..spec import Spec
from . import cache

LARGEST_IN_MEMORY = 2**29
"""Bytes. A larger part of a dataset is handed to a model memory-mapped."""


def _nothing() -> Array:
    return np.empty(0)


@dataclass(kw_only=True)
class Dataset:
    """What a simulator or a reader gives. Only `spec`, `x` and `y` are needed; arrays have a row for each sample.

    Attributes:
        x: (N, *spec.shape). Complex data has a last axis (re, im).
        y: (N,) class indices, or one `Boxes` for each image, in the pixels of the original image.
        ids: Unique names, such as paths within the dataset.
        groups: Samples with the same name here never land in different splits. "" links nothing.
        splits: "train", "val" or "test", where the dataset comes with a split. "auxiliary" samples only ever train.
        tags: Values to slice the scores by. No model sees those of the test split.
        aux: Values that are known at test time, and so are given to the model.
        clean: The noise-free twin of `x`.
        paired: Which samples have a twin, where not all do.
        sizes: (N, 2) the original width and height, where images were resized into `x`.
        digests: Hashes of the samples as stored, where these are not the values of `x`.
        copies: Numbers that are equal for copies of one sample; 0 links nothing.
        thumbnails: By which near copies are found, where they cannot be made from `x`.
        files: Each sample's own files, where it has some.
        aliases, class_ids: What the label files call each sample and class, where that is not its name or index.
        in_pixels: False if only labels were read, and these do not state the images' sizes.
        repairs: What the reader mended, and how often.
        notes: What else the user should know about how the files were read.
        submission: For a challenge's unlabelled test set, the headings of id and prediction in its answer file.
    """

    spec: Spec
    x: Array
    y: Any
    ids: Array = field(default_factory=_nothing)
    groups: Array = field(default_factory=_nothing)
    splits: Array = field(default_factory=_nothing)
    tags: Mapping[str, Array] = field(default_factory=dict)
    aux: Mapping[str, Array] = field(default_factory=dict)
    clean: Array | None = None
    paired: Array | None = None
    sizes: Array | None = None
    digests: Array = field(default_factory=_nothing)
    copies: Array = field(default_factory=_nothing)
    thumbnails: Array = field(default_factory=_nothing)
    files: Sequence[tuple[Path, ...]] = ()
    aliases: Sequence[str] = ()
    class_ids: Sequence[str] = ()
    in_pixels: bool = True
    repairs: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()
    submission: Sequence[str] = ()

    def __post_init__(self) -> None:
        count = len(self.x)
        self.x = frozen(self.x)
        self.y = list(self.y) if count and isinstance(self.y[0], Boxes) else np.asarray(self.y, np.int64)
        self.ids = np.asarray(self.ids if len(self.ids) else [f"{row:07d}" for row in range(count)], str)
        self.groups = np.asarray(self.groups if len(self.groups) else [""] * count, str)
        self.splits = np.asarray(self.splits if len(self.splits) else [""] * count, str)
        self.tags = {name: np.asarray(values) for name, values in self.tags.items()}
        self.aux = {name: np.asarray(values) for name, values in self.aux.items()}
        self.spec = replace(self.spec, aux=tuple(self.aux))
        columns = {
            "y": self.y,
            "ids": self.ids,
            "groups": self.groups,
            "splits": self.splits,
            **self.tags,
            **self.aux,
        }
        if uneven := [name for name, column in columns.items() if len(column) != count]:
            raise ValueError(f"The dataset has {count} samples, but {len(columns[uneven[0]])} rows of '{uneven[0]}'.")
        if (self.x.shape[1:], self.x.dtype.name) != (tuple(self.spec.shape), self.spec.dtype):
            raise ValueError(f"The samples are {self.x.dtype} {self.x.shape[1:]}, which is not what the spec says.")

    def __len__(self) -> int:
        return len(self.x)

    @property
    def has_samples(self) -> bool:
        """False if only labels were read, to score predictions against."""
        return bool(self.x.size)

    def truth(self, rows: Array) -> Any:
        """The targets of these samples, with boxes in the original image."""
        return [self.y[row] for row in rows] if isinstance(self.y, list) else self.y[rows]

    def subset(self, rows: Array) -> "Dataset":
        """Some of the samples, with all that is known about them."""
        whole = {"repairs", "notes", "submission", "class_ids", "spec", "in_pixels"}

        def some(column: Any) -> Any:
            if isinstance(column, Mapping):
                return {name: values[rows] for name, values in column.items()}
            if column is None or not len(column):
                return column
            if isinstance(column, np.ndarray):
                return take(column, rows) if column is self.x or column is self.clean else column[rows]
            return [column[row] for row in rows]

        return replace(self, **{name: some(column) for name, column in vars(self).items() if name not in whole})

    def labels(self, rows: Array) -> tuple[Array, Array]:
        """Every label of these samples, with the row that it belongs to. Ignored boxes have none."""
        if not isinstance(self.y, list):
            return rows, self.y[rows]
        own = [boxes.labels[~boxes.ignore] for boxes in self.truth(rows)]
        return np.repeat(rows, [*map(len, own)]).astype(int), np.concatenate([np.empty(0, int), *own])

    def inputs(self, rows: Array) -> Inputs:
        return Inputs(take(self.x, rows), {name: values[rows] for name, values in self.aux.items()})

    def samples(self, rows: Array) -> Samples:
        """A copy of these samples, through which the others cannot be reached or the truth be changed."""
        inputs, y = self.inputs(rows), self.truth(rows)
        if isinstance(y, list):
            stretch = stretch_of(self.image_sizes(rows), self.spec.shape[-1]) if self.sizes is not None else 1
            y = [boxes.scaled(*by) for boxes, by in zip(y, np.broadcast_to(stretch, (len(y), 2)), strict=True)]
        tags = {name: values[rows] for name, values in self.tags.items()}
        clean = None if self.clean is None else take(self.clean, rows)
        weights = balancing_weights([y, *(tags[name] for name in self.spec.balance)]) if self.spec.balance else None
        known: dict[str, Any] = {"tags": tags, "clean": clean, "paired": self.with_twin(rows), "weights": weights}
        return Samples(inputs.x, inputs.aux, y=y, groups=self.groups[rows], **known)

    def with_twin(self, rows: Array) -> Array:
        """Whether each of these samples has a noise-free twin."""
        return np.full(len(rows), self.clean is not None) if self.paired is None else self.paired[rows]

    def image_sizes(self, rows: Array) -> Array:
        """(rows, 2) width and height of the original images."""
        return np.tile(self.spec.shape[:0:-1], (len(rows), 1)) if self.sizes is None else self.sizes[rows]


def balancing_weights(columns: Sequence[Array]) -> Array:
    """Weights under which the first column's values are equally likely, within each the second's, and so on."""
    weights, cell = np.ones(len(columns[0])), np.zeros(len(columns[0]), int)
    for column in columns:
        within, parts = np.unique(np.c_[cell, np.unique(column, return_inverse=True)[1]], axis=0, return_inverse=True)
        weights /= np.bincount(within[:, 0])[cell]
        cell = parts.ravel()
    return np.asarray(weights * len(weights) / np.bincount(cell)[cell])


def fitted_sizes(sizes: Array, side: int) -> Array:
    """The width and height that images of these `sizes` have inside a square of `side` pixels."""
    return np.asarray(np.maximum(1, np.round(sizes * side / sizes.max(-1, keepdims=True))), int)


def stretch_of(sizes: Array, side: int) -> Array:
    """The x and y factors by which images of these `sizes` are resized."""
    return np.asarray(fitted_sizes(sizes, side) / sizes)


def frozen(x: Array) -> Array:
    """`x` as models get it: read-only, real, and uint8 or else float32."""
    x = np.asanyarray(x)
    if x.dtype not in (np.uint8, np.float32):
        pairs = np.iscomplexobj(x)
        single = blank_samples((*x.shape, *[2] * pairs))
        (single.view(np.complex64)[..., 0] if pairs else single)[...] = x
        x = single
    x = x.view()
    x.flags.writeable = False
    return x


def take(x: Array, rows: Array) -> Array:
    """A read-only copy of some samples."""
    copy = blank_samples((len(rows), *x.shape[1:]), x.dtype)
    np.take(np.asarray(x), rows, 0, copy, mode="clip")  # in any other mode it would first fill a buffer
    return frozen(copy)


def blank_samples(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """An array to fill. A large one is mapped from a file that goes when the array does."""
    if math.prod(shape) * np.dtype(dtype).itemsize <= LARGEST_IN_MEMORY:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile(dir=cache.root()) as file:
        return np.memmap(file, dtype, "w+", shape=shape)


def stacked(samples: Iterable[Array], count: int) -> Array:
    """`np.stack` for `count` samples that need not fit in memory. The first sets the shape and the type."""
    first = next(rest := iter(samples))
    whole = blank_samples((count, *first.shape), first.dtype)
    for row, sample in enumerate(chain([first], rest)):
        whole[row] = sample
    return whole
