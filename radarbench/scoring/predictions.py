"""What a model predicts: checked, mapped back to the original samples, rounded once, and written out."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from ..contract import Array, Boxes
from ..data.dataset import stretch_of
from ..errors import RunError
from ..spec import Spec
from .matching import BoxTable

PIXEL_DECIMALS = 2
SCORE_DECIMALS = 6
PROBABILITY_DIGITS = 9


def finish_boxes(found: Any, names: Array, sizes: Array, spec: Spec) -> list[Boxes]:
    """A detector's output for the samples `names`, in the pixels of their original `sizes`."""
    if not isinstance(found, Sequence) or len(found) != len(names) or not all(isinstance(b, Boxes) for b in found):
        raise RunError(f"predict() must return a list of {len(names)} radarbench.Boxes, one for each image.")
    table, classes = BoxTable.of(found), len(spec.classes)
    xyxy, labels, scores = table.boxes.xyxy, table.boxes.labels, table.boxes.scores
    for wrong, problem in (
        (~np.isfinite(xyxy).all(1), "a box that is not finite"),
        ((xyxy[:, 2:] < xyxy[:, :2]).any(1), "a box with reversed corners; the format is x1, y1, x2, y2"),
        ((labels < 0) | (labels >= classes), f"a class outside 0 to {classes - 1}"),
        (~((scores >= 0) & (scores <= 1)), "a score outside 0 to 1"),
    ):
        if wrong.any():
            raise RunError(f"For the sample '{names[table.image[wrong.argmax()]]}', predict() gave {problem}.")
    stretch, limit = (np.tile(pair[table.image], 2) for pair in (stretch_of(sizes, spec.shape[-1]), sizes))
    xyxy = (xyxy / stretch).clip(0, limit).round(PIXEL_DECIMALS)
    table = BoxTable(table.image, Boxes(xyxy, labels, scores.round(SCORE_DECIMALS)))
    # A box that lay wholly in the padding is no claim about the image.
    return table[(xyxy[:, 2:] > xyxy[:, :2]).all(1)].best(classes).split(len(names))


def finish_probabilities(found: Any, names: Array, spec: Spec) -> Array:
    """A classifier's output for the samples `names`."""
    probabilities = np.asarray(found, float)
    if probabilities.shape != (shape := (len(names), len(spec.classes))):
        raise RunError(f"predict() must return probabilities of shape {shape}, not {probabilities.shape}.")
    if (wrong := ~((probabilities >= 0).all(1) & (abs(probabilities.sum(1) - 1) < 0.01))).any():
        raise RunError(
            f"For the sample '{names[wrong.argmax()]}', predict() gave {probabilities[wrong.argmax()]}, "
            "which are not probabilities that sum to 1."
        )
    return probabilities.round(PROBABILITY_DIGITS)


def encode(found: list[Boxes] | Array, names: Array, folds: Array) -> bytes:
    """The predictions as a record stores them: JSON, a list for each column."""
    columns = {"samples": names, "fold": folds}
    if isinstance(found, list):
        table = BoxTable.of(found)
        columns |= {"sample": table.image, "label": table.boxes.labels}
        columns |= {"xyxy": table.boxes.xyxy, "score": table.boxes.scores}
    else:
        columns["probabilities"] = found
    return msgspec.json.encode({name: column.tolist() for name, column in columns.items()})


def decode(encoded: bytes) -> tuple[Any, Array, Array]:
    """The inverse of `encode`."""
    columns = {name: np.array(column) for name, column in msgspec.json.decode(encoded).items()}
    found = columns.get("probabilities")
    if found is None:
        table = BoxTable(columns["sample"], Boxes(columns["xyxy"], columns["label"], columns["score"]))
        return table.split(len(columns["samples"])), columns["samples"], columns["fold"]
    return found.astype(float), columns["samples"], columns["fold"]
