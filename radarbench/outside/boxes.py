"""Files of detections: COCO results, a folder of YOLO text, or the table that `predict` writes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from operator import attrgetter
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from ..contract import Array, Boxes
from ..data import delimited
from ..data.dataset import Dataset
from ..data.detection.coco import Id
from ..data.detection.folders import Export
from ..data.detection.yolo import read_lines
from ..data.documents import as_id, read_json
from ..data.found import class_key, plain_name
from ..data.members import member_at
from ..data.unpacking import unpacked
from ..errors import InputError, unknown
from ..scoring.matching import BoxTable
from ..text import from_spreadsheet

BOX_COLUMNS = ("file", "class", "score", "x1", "y1", "x2", "y2")


class Result(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: tuple[float | None, float | None, float | None, float | None]
    score: float | None
    file_name: str = ""


class Wrapped(msgspec.Struct):
    annotations: list[Result]


@dataclass(frozen=True)
class Claims:
    """Detections as a file gives them.

    Attributes:
        names, sample: What it calls the images, and for each detection an index into that.
        categories, category: Likewise for the classes.
        format: "yolo" has fractions of the image, and classes from 0. "coco" has the truth's category ids.
    """

    place: Path
    names: Sequence[str]
    sample: Array
    categories: Sequence[str]
    category: Array
    xyxy: Array
    scores: Array
    format: Literal["coco", "yolo", "names"]

    def of_rows(self, dataset: Dataset, rows: Array, test: Array, first_class: int | None) -> list[Boxes]:
        """For each of the dataset's `test` rows, given the row of each of `names`. Nothing is rounded."""
        xyxy, scores, row = self.xyxy, self.scores, rows[self.sample]
        for wrong, problem in (
            (~np.isfinite(scores), "a score that is NaN or missing"),
            (~np.isfinite(sum(xyxy.T)), "a box that is NaN or missing"),
            ((xyxy[:, 2] < xyxy[:, 0]) | (xyxy[:, 3] < xyxy[:, 1]), "a box with reversed corners or a negative size"),
        ):
            if wrong.any():
                expected = "x1, y1, x2, y2" if self.format == "names" else "x, y, width, height"
                where = f"detection {wrong.argmax() + 1:,}, on '{self.names[self.sample[wrong.argmax()]]}'"
                raise InputError(f"{self.place}: {where}, has {problem}. The format is {expected} and a score.")
        if self.format == "yolo":
            xyxy = xyxy * np.tile(dataset.image_sizes(row), 2)
        elif not dataset.in_pixels:
            raise InputError(
                f"{self.place} is in pixels, but YOLO labels alone state no image size. Give the images too."
            )
        elif len(xyxy) and xyxy.max() <= 1.5:
            raise InputError(f"{self.place}: every box is within 1.5 pixels of the corner. Give pixels, not fractions.")
        position = np.zeros(len(dataset), int)
        position[test] = np.arange(len(test))
        table = BoxTable(position[row], Boxes(xyxy, self._labels(dataset, first_class)[self.category], scores))
        return table.in_order().split(len(test))

    def _labels(self, dataset: Dataset, first_class: int | None) -> Array:
        classes = dataset.spec.classes
        if self.format == "names" or not all(name.lstrip("-").isdecimal() for name in self.categories):
            known = [*map(class_key, classes)]
        elif self.format == "coco" and dataset.class_ids and first_class is None:
            known = list(dataset.class_ids)
        else:
            first = 0 if self.format == "yolo" and first_class is None else self._first(len(classes), first_class)
            known = [str(first + number) for number in range(len(classes))]
        for name in self.categories:
            if class_key(name) not in known:
                raise unknown(f"class in {self.place}:", name, known)
        return np.array([known.index(class_key(name)) for name in self.categories], int)

    def _first(self, classes: int, given: int | None) -> int:
        """Tools number COCO categories from 0 or from 1."""
        if given is None and self.categories and not {"0", str(classes)} & {*self.categories}:
            raise InputError(f"{self.place}: does its category_id count from 0 or from 1? Say so with --first-class.")
        return int("0" not in self.categories) if given is None else given


def numbered(values: Iterable[Hashable]) -> tuple[list[str], Array]:
    """The distinct values as ids, and each value's index among them."""
    index = defaultdict[Hashable, int](count().__next__)
    numbers = np.fromiter(map(index.__getitem__, values), int)
    return [*map(as_id, index)], numbers


def read_boxes(path: Path) -> Claims:
    if path.suffix.lower() == ".json":
        return _coco_results(path)
    if path.suffix.lower() in delimited.SUFFIXES:
        return _table(path)
    with unpacked(path) as place:
        export = Export(place if place.is_dir() else place.parent)
        files = export.labels(".txt") if place.is_dir() else [place]
        if not files and any(place.iterdir()):
            raise InputError(f"{path} holds no YOLO .txt files. Give the folder that has them, or a COCO .json file.")
        rows = [(n, *row) for n, file in enumerate(files) for row in read_lines(file, 0, Counter(), scored=True)]
    columns = np.array(rows).reshape(-1, 7)
    names, classes = [export.name(file) for file in files], numbered(columns[:, 1].tolist())
    return Claims(path, names, columns[:, 0].astype(int), *classes, columns[:, 2:6], columns[:, 6], "yolo")


def _coco_results(path: Path) -> Claims:
    found: list[Result] | Wrapped = read_json(path, list[Result] | Wrapped)
    results = found.annotations if isinstance(found, Wrapped) else found
    images = numbered(map(attrgetter("file_name" if results and results[0].file_name else "image_id"), results))
    xyxy = np.fromiter(chain.from_iterable(map(attrgetter("bbox"), results)), float, 4 * len(results)).reshape(-1, 4)
    xyxy[:, 2:] += xyxy[:, :2]
    scores = np.fromiter(map(attrgetter("score"), results), float, len(results))
    return Claims(path, *images, *numbered(map(attrgetter("category_id"), results)), xyxy, scores, "coco")


def _table(path: Path) -> Claims:
    table = delimited.Table(member_at(path))
    names = [*map(plain_name, table.first_row)]
    if not set(BOX_COLUMNS) <= set(names):
        raise InputError(f"{path}: a table of detections has the columns {', '.join(BOX_COLUMNS)}.")
    columns = [names.index(name) for name in BOX_COLUMNS]
    words = table.words(columns[:2], header=True)
    numbers = table.numbers(columns[2:], header=True).real if len(words) else np.empty((0, 5))
    images, classes = (numbered(map(from_spreadsheet, own.tolist())) for own in words.T)
    return Claims(path, *images, *classes, numbers[:, 1:], numbers[:, 0], "names")
