"""One YOLO label file: a line for each object, `class x y width height`, as fractions of the image."""

import math
from collections import Counter
from pathlib import Path

from ..contract import Boxes
from ..errors import InputError
from ..spec import MOST_CLASSES
from .files import read_text

MOST_BOXES = 2000
OVERRUN = 0.05
"""How far a value may lie outside 0 to 1, through rounding or a careless drag, and still be mended."""


def read_labels(path: Path, classes: int | None, repairs: Counter[str]) -> Boxes:
    """The boxes in `path`, as fractions of the image. `classes` is their number, if known."""
    rows: dict[tuple[float, ...], None] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (fields := _fields(line)):
            continue
        try:
            label, corners = _parse(fields, classes or MOST_CLASSES, repairs)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}. The line is '{line.strip()[:80]}'.") from None
        left, top, right, bottom = inside = [min(max(value, 0.0), 1.0) for value in corners]
        if right <= left or bottom <= top:
            repairs["boxes without area dropped"] += 1
        elif (label, *inside) in rows:
            repairs["repeated boxes dropped"] += 1
        else:
            rows[(label, *inside)] = None
            if min(corners) < -1e-5 or max(corners) > 1 + 1e-5:
                repairs["boxes clipped to their image"] += 1
        if len(rows) > MOST_BOXES:
            raise InputError(f"{path} has over {MOST_BOXES:,} boxes, the limit for one image. Cut it into tiles.")
    ordered = sorted(rows)
    return Boxes([row[1:] for row in ordered], [row[0] for row in ordered])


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
