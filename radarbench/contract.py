"""What a model or step is handed, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .spec import Spec

Array = NDArray[Any]


class Boxes:
    """The boxes of one image.

    Attributes:
        xyxy: (n, 4) left, top, right and bottom edges in pixels. The image spans 0 to its width and height.
        labels: (n,) class indices.
        scores: (n,) confidences from 0 to 1; all 1 when not given, as for true boxes.
        ignore: (n,) marks true boxes that are neither to be found nor held against a detector.
    """

    __slots__ = ("ignore", "labels", "scores", "xyxy")

    def __init__(
        self,
        xyxy: ArrayLike,
        labels: ArrayLike,
        scores: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> None:
        corners = np.asarray(xyxy, np.float64)
        self.xyxy: Array = corners if corners.size else corners.reshape(0, 4)
        self.labels: Array = np.asarray(labels, np.int64)
        count = self.labels.size
        self.scores: Array = np.ones(count) if scores is None else np.asarray(scores, np.float64)
        self.ignore: Array = np.zeros(count, bool) if ignore is None else np.asarray(ignore, bool)
        shapes = [part.shape for part in (self.xyxy, self.labels, self.scores, self.ignore)]
        if shapes != [(count, 4), (count,), (count,), (count,)]:
            raise ValueError(f"Boxes needs xyxy (n, 4) and labels, scores and ignore (n,), but got {shapes}.")

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: Array | slice) -> "Boxes":
        part = Boxes.__new__(Boxes)  # what is checked already needs no second look
        if isinstance(which, slice):
            part.xyxy = self.xyxy[which]
        else:
            which = np.arange(len(self))[which].ravel()
            part.xyxy = self.xyxy.take(which, 0)  # several times quicker than indexing
        part.labels, part.scores, part.ignore = self.labels[which], self.scores[which], self.ignore[which]
        return part

    def __repr__(self) -> str:
        return f"Boxes(xyxy={self.xyxy.tolist()}, labels={self.labels.tolist()}, scores={self.scores.tolist()})"

    def scaled(self, x: float, y: float) -> "Boxes":
        """The same boxes in an image stretched by these factors."""
        return Boxes(self.xyxy * (x, y, x, y), self.labels.copy(), self.scores.copy(), self.ignore.copy())


@dataclass(frozen=True)
class Inputs:
    """Samples without their answers.

    Attributes:
        x: Read-only, samples on axis 0; (N, C, H, W) for detection. uint8 as stored, else float32.
        aux: Named arrays, a row for each sample, that the task declares known at test time.
    """

    x: Array
    aux: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Samples(Inputs):
    """Samples to learn from.

    Attributes:
        y: (N,) class indices, or one `Boxes` for each image, in the pixels of `x`.
        groups: (N,) the recording, track or object that each sample comes from.
        tags: Named (N,) arrays to slice by, such as SNR.
        clean: The noise-free twin of `x`, where the dataset has one.
        paired: (N,) which rows of `clean` are true twins. The others repeat `x`.
        weights: (N,) with mean 1, where the task asks that training be balanced over classes and tags.
    """

    y: Any
    groups: Array
    tags: Mapping[str, Array] = field(default_factory=dict)
    clean: Array | None = None
    paired: Array | None = None
    weights: Array | None = None


class Watcher:
    """Is told how a piece of work is going. This one shows nothing."""

    def advance(self, done: int) -> None:
        """So much of the work is done."""

    def status(self, text: str) -> None:
        """The latest figures, which the next ones replace."""

    def say(self, text: str) -> None:
        """A message that stays."""


@dataclass
class RunContext:
    """The terms of one fit, and its log.

    Attributes:
        seed: The source of all of a model's randomness.
        samples: The budget: how many training samples may be seen, counting repeats.
        metric: The name of the metric that the task ranks by.
        workdir: A private folder that outlives a killed run, for checkpoints.
    """

    seed: int
    samples: int
    spec: Spec
    metric: str
    workdir: Path
    requested_device: str = "auto"
    watcher: Watcher = field(default_factory=Watcher)
    samples_seen: int | None = None
    curve: list[dict[str, float | None]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def device(self) -> str:
        """The torch device to train on, such as "cpu" or "cuda". Asking for it loads torch."""
        from .training.device import choose_device

        return choose_device(self.requested_device)

    def progress(self, seen: int) -> None:
        """Report how many training samples have been seen so far. The record keeps the last figure."""
        self.samples_seen = int(seen)
        self.watcher.advance(self.samples_seen)

    def log(self, **figures: float | None) -> None:
        """Add a point to the record's learning curve, such as `log(epoch=3, loss=0.2)`."""
        point = {k: float(v) if v is not None and np.isfinite(v) else None for k, v in figures.items()}
        self.curve.append(point)
        self.watcher.status(", ".join(f"{k} {round(v, 4):.8g}" for k, v in point.items() if v is not None))

    def note(self, text: str) -> None:
        """Tell the user something, and keep it in the record."""
        self.notes.append(text)
        self.watcher.say(text)


Predictions = Array | Sequence[Boxes]
"""(samples, classes) probabilities, or one `Boxes` for each image."""


class Model(Protocol):
    """An adapter. It may add the hooks `save(folder)`, `load(folder)` and `cost(spec)`."""

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None: ...

    def predict(self, test: Inputs) -> Predictions: ...


class Step(Protocol):
    """Preprocessing in front of a model. It may add the same hooks as a `Model`."""

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None: ...

    def transform(self, inputs: Inputs) -> Array: ...
