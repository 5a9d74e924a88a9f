"""YOLO labels: a text file for each image, with lines of `class x y width height` as fractions of the image."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...errors import InputError
from ...spec import MOST_CLASSES
from ..members import read_text
from .annotations import FRACTIONS, MOST_BOXES, OVERRUN, Annotations, Row
from .folders import Export
from .yolo_config import Config


def read_yolo(export: Export, config: Config | None, classes: tuple[str, ...]) -> Annotations:
    """`classes` replace the names that the export gives."""
    images = list(config.images(export.repairs)) if config and export.samples else []
    images = sorted({pair for pair in images if export.may_be_sample(pair[0])}) or list(
        zip(export.samples, export.splits(export.samples), strict=True)
    )
    classes = classes or (config.classes() if config else ()) or export.class_names()

    def read(file: Path) -> tuple[list[Row], tuple[float, float]]:
        lines = islice(read_lines(file, len(classes), export.repairs), MOST_BOXES + 1)  # enough to refuse it
        return [(*row[:5], False) for row in lines], FRACTIONS

    entries = export.entries(images, export.labels(".txt"), read)
    highest = max((row[0] for entry in entries for row in entry.rows), default=0)
    return export.annotations(entries, classes or tuple(map(str, range(int(highest) + 1))))


def read_lines(
    path: Path, classes: int, repairs: Counter[str], scored: bool = False
) -> Iterator[tuple[float, float, float, float, float, float]]:
    """Class, corners and score of each box. `classes` is their number, if known. Predictions are `scored`."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if fields := _fields(line):
            try:
                if scored and (len(fields) < 6 or len(fields) % 2):
                    raise ValueError("expected 6 values (class x y width height score); save the confidences too")
                score = _number(fields.pop()) if scored else 1.0
                label, (left, top, right, bottom) = _parse(fields, classes or MOST_CLASSES, repairs)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}. The line is '{line.strip()[:80]}'.") from None
            yield label, left, top, right, bottom, score


def _fields(line: str) -> list[str]:
    """Fields between spaces, tabs or semicolons, where a comma is a decimal mark; else between commas."""
    text = line.partition("#")[0].replace('"', " ")
    spaced = text.replace(";", " ").split()
    if len(spaced) >= 5 and not any(field.endswith(",") for field in spaced):
        return [field.replace(",", ".") for field in spaced]
    return text.replace(";", " ").replace(",", " ").split()


def _parse(fields: list[str], classes: int, repairs: Counter[str]) -> tuple[float, list[float]]:
    """The class and the corners of one line."""
    if len(fields) < 5 or len(fields) % 2 == 0:
        raise ValueError(f"expected 5 values (class x y width height) or a polygon, but found {len(fields)}")
    label, *values = map(_number, fields)
    if not label.is_integer() or not 0 <= label < classes:
        raise ValueError(f"the class must be a whole number from 0 to {classes - 1}")
    if len(values) == 4 and min(values[2:]) < 0:
        raise ValueError("width and height cannot be negative")
    if min(values) < -OVERRUN or max(values) > 1 + OVERRUN:
        raise ValueError("coordinates must be fractions of the image, from 0 to 1, not pixels")
    if len(values) > 4:
        repairs["polygons read as their bounding boxes"] += 1
        return label, [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]
    x, y, width, height = values
    return label, [x - width / 2, y - height / 2, x + width / 2, y + height / 2]


def _number(field: str) -> float:
    try:
        if math.isfinite(value := float(field)):
            return value
    except ValueError:
        pass
    raise ValueError(f"'{field[:20]}' is not a number")
