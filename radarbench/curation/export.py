"""`data export`: a dataset with the split in use, for training elsewhere."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..contract import Watcher
from ..data import cache, writers
from ..data.dataset import Dataset
from ..data.detection import writers as box_writers
from ..data.files import FOLDS_TABLE, META_TABLE
from ..data.names import file_stems
from ..data.splits import Split
from ..errors import unknown
from ..terms import Terms

FORMATS: dict[str, dict[str, Callable[[Dataset, Path], Iterable[str]]]] = {
    "detection": {"yolo": box_writers.write_yolo, "coco": box_writers.write_coco, "voc": box_writers.write_voc},
    "classification": {"npz": writers.write_npz, "csv": writers.write_csv},
}


@dataclass(frozen=True)
class Exported:
    folder: str
    format: str
    samples: int
    notes: list[str]


def export_data(task: str, out: str | Path, format: str | None = None, **data: Any) -> Exported:
    """Write the samples, their targets and their split into the new folder `out`."""
    terms, folder = Terms.given(task, **data), Path(out).expanduser().absolute()
    own = FORMATS[terms.task.kind]
    formats = {**own, "paper": terms.task.export or list(own.values())[-1]}
    if (format := (format or next(iter(formats))).lower()) not in formats:
        raise unknown("format", format, formats)
    arena = replace(terms, request=replace(terms.request, as_made=True)).arena(Watcher())
    whole, split = arena.dataset, arena.split
    parts = _parts(whole, split)
    rows = np.flatnonzero((parts != "").any(1))
    dataset = replace(
        whole.subset(rows),
        ids=np.array(file_stems(whole.ids.tolist()))[rows],
        groups=_group_names(whole, split)[rows],
        splits=parts[rows, 0] if len(split.folds) == 1 else np.empty(0),
    )
    with cache.new_folder(folder) as draft:
        names = list(formats[format](dataset, draft))
        columns = {"file": names, "split": dataset.splits, "group": dataset.groups, **dataset.tags}
        writers.write_table(draft / META_TABLE, columns)
        if len(split.folds) > 1:
            folds = {f"fold{number}": own[rows] for number, own in enumerate(parts.T, 1)}
            writers.write_table(draft / FOLDS_TABLE, {"file": names, **folds})
    notes = [*split.notes, *[f"{FOLDS_TABLE} says what each sample is in each fold."] * (len(split.folds) > 1)]
    if format == "yolo" and (ignored := sum(boxes.ignore.sum() for boxes in dataset.y)):
        notes.append(f"YOLO cannot mark boxes to ignore, so {ignored:,} are left out. COCO and VOC keep them.")
    return Exported(str(folder), format, len(rows), notes)


def _parts(dataset: Dataset, split: Split) -> Any:
    """(samples, folds) "train", "val", "test", or "" for a sample that is set aside."""
    parts = np.full((len(dataset), len(split.folds)), "", "U5")
    for number, fold in enumerate(split.folds):
        for name, rows in vars(fold).items():
            parts[rows, number] = name
    return parts


def _group_names(dataset: Dataset, split: Split) -> Any:
    """The dataset's own names if they are the groups in use; else numbers."""
    pairs = set(zip(dataset.groups.tolist(), split.group.tolist(), strict=True))
    same = all(dataset.groups) and len(pairs) == len(set(dataset.groups)) == len(set(split.group))
    return dataset.groups if same else np.char.add("group", split.group.astype(str))
