"""Writing samples for classification. Each writer gives the names that the samples have when read back."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..contract import Array
from ..text import spreadsheet_cell
from .dataset import Dataset


def write_rows(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(spreadsheet_cell, row) for row in rows)


def write_table(path: Path, columns: Mapping[str, Any]) -> None:
    write_rows(path, [columns, *zip(*columns.values(), strict=True)])


def write_matrix(path: Path, matrix: Array) -> None:
    """With the nine digits that single precision needs to come back the same."""
    np.savetxt(path, matrix, "%.9g%+.9gj," * matrix.shape[-1] if np.iscomplexobj(matrix) else "%.9g", ",")


def as_read(dataset: Dataset) -> Array:
    """The samples, complex if they were."""
    return dataset.x.view(np.complex64)[..., 0] if dataset.spec.is_complex else dataset.x


def write_npz(dataset: Dataset, folder: Path) -> Iterable[str]:
    arrays: dict[str, Any] = {"id": dataset.ids, "label": np.array(dataset.spec.classes)[dataset.y], **dataset.aux}
    if points := dataset.spec.axes and dataset.spec.axes[0].points:
        arrays["frequency"] = points
    np.savez(folder / "samples.npz", x=as_read(dataset), **arrays)
    return dataset.ids


def write_csv(dataset: Dataset, folder: Path) -> Iterable[str]:
    """Series as the rows of one table; any other samples as files in a folder for each class."""
    x, spec, labels = as_read(dataset), dataset.spec, np.array(dataset.spec.classes)[dataset.y].tolist()
    if x.ndim == 2:
        grid = [f"{point!r} {axis.unit}" for axis in spec.axes[:1] for point in axis.points]
        heading = ["id", "label", *(grid or [f"x{number}" for number in range(x.shape[1])])]
        rows = ([name, label, *own] for name, label, own in zip(dataset.ids.tolist(), labels, x, strict=True))
        write_rows(folder / "samples.csv", [heading, *rows])
        return dataset.ids
    names = []
    for name, label, sample in zip(dataset.ids.tolist(), labels, x, strict=True):
        names.append("{}/{}.{}".format(re.sub(r"[^\w -]+", "_", label), name, "csv" if x.ndim == 3 else "npy"))
        (file := folder / names[-1]).parent.mkdir(exist_ok=True)
        write_matrix(file, sample) if x.ndim == 3 else np.save(file, sample)
    return names
