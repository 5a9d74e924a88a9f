"""What label files say, whatever their format, and how it is checked and mended."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...contract import Array, Boxes
from ...errors import InputError
from ...scoring.matching import BoxTable
from ...spec import MOST_CLASSES
from ..found import class_key

MOST_BOXES = 2000
OVERRUN = 0.05
"""How far a box's centre may lie outside its image, as a share of the side, and the box still be clipped."""

FRACTIONS = (1.0, 1.0)
LARGEST_CHANGE_OF_SHAPE = 0.02

Row = tuple[float, float, float, float, float, bool]
"""Class index, left, top, right, bottom, and whether the box is to be ignored."""


@dataclass(frozen=True)
class Entry:
    """One image and its boxes.

    Attributes:
        image: None when there are only labels.
        frame: The width and height that the boxes' coordinates span; None if the labels do not say.
        source: Where its labels are, for messages.
        alias: What the label file calls it, if not by its name.
    """

    name: str
    image: Path | None
    split: str = ""
    rows: Sequence[Row] = ()
    frame: tuple[float, float] | None = None
    source: str = ""
    alias: str = ""


@dataclass
class Annotations:
    """`class_ids` are the numbers that the label files give the classes, where those are not their indices."""

    place: Path
    entries: list[Entry]
    classes: tuple[str, ...]
    class_ids: tuple[str, ...] = ()
    repairs: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def boxes(self, sizes: Array) -> list[Boxes]:
        """Each entry's boxes in an image of its (width, height) in `sizes`: clipped, sorted and without repeats."""
        counts = np.array([len(entry.rows) for entry in self.entries])
        if not counts.any():
            raise InputError(f"{self.place}: its labels hold no boxes, so there is nothing to learn or score.")
        self._refuse(counts > MOST_BOXES, f"over {MOST_BOXES:,} boxes, the limit for one image. Cut it into tiles")
        image = np.repeat(np.arange(len(counts)), counts)
        rows = np.array([row for entry in self.entries for row in entry.rows], float)
        xyxy, size = rows[:, 1:5] * np.tile(self._stretch(sizes, counts > 0), 2)[image], sizes[image]
        centre, extent = (xyxy[:, :2] + xyxy[:, 2:]) / 2 / size, (xyxy[:, 2:] - xyxy[:, :2]) / size
        for wrong, problem in (
            (~np.isfinite(xyxy), "a box that is not a finite number"),
            (extent < 0, "a box with reversed corners or a negative size; expected x1 <= x2 and y1 <= y2"),
            ((abs(centre - 0.5) > 0.5 + OVERRUN) & (extent > 0), "a box that lies mostly outside the image"),
        ):
            self._refuse(np.bincount(image, wrong.any(1), len(counts)) > 0, problem)

        inside = xyxy.clip(0, np.tile(size, 2))
        with_area = (inside[:, 2:] > inside[:, :2]).all(1)
        kept = np.unique(np.c_[image, rows[:, 0], inside, rows[:, 5]][with_area], axis=0)
        self.repairs += {
            "boxes clipped to their image": int(
                ((abs(inside - xyxy) > 1e-5 * size.max(1)[:, None]).any(1) & with_area).sum()
            ),
            "boxes without area dropped": int((~with_area).sum()),
            "repeated boxes dropped": int(with_area.sum()) - len(kept),
        }
        return BoxTable(kept[:, 0].astype(int), Boxes(kept[:, 2:6], kept[:, 1], ignore=kept[:, 6])).split(len(counts))

    def _stretch(self, sizes: Array, boxed: Array) -> Array:
        """From each entry's frame to its image, which may have been resized since, but not turned or cropped."""
        frames = np.array([entry.frame or size for entry, size in zip(self.entries, sizes.tolist(), strict=True)])
        stretch, stated = sizes / frames, boxed & (frames != FRACTIONS).any(1)
        unlike = stated & (abs(stretch[:, 0] / stretch[:, 1] - 1) > LARGEST_CHANGE_OF_SHAPE)
        shapes = (*frames[unlike.argmax()], *sizes[unlike.argmax()])
        self._refuse(unlike, "labels for a size of {:g}x{:g}, but the image is {}x{}".format(*shapes))
        self.repairs += {
            "images of another size than their labels state, boxes rescaled": int(
                (stated & (stretch != 1).any(1)).sum()
            )
        }
        return np.asarray(stretch)

    def _refuse(self, wrong: Array, problem: str) -> None:
        if wrong.any():
            entry = self.entries[int(wrong.argmax())]
            raise InputError(f"{entry.source}: the sample '{entry.name}' has {problem}.")


def class_list(place: object, names: Iterable[str]) -> tuple[str, ...]:
    """Checked: no class twice, and not too many."""
    listed = tuple(names)
    if len(listed) > MOST_CLASSES:
        raise InputError(f"{place} names {len(listed):,} classes, over the limit of {MOST_CLASSES:,}.")
    if len(set(map(class_key, listed))) < len(listed):
        raise InputError(f"{place}: the class '{Counter(map(class_key, listed)).most_common(1)[0][0]}' is named twice.")
    return listed
