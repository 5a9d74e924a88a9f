"""A table of ids and labels without samples, to score predictions against."""

from pathlib import Path

import numpy as np

from ..definitions import Card, Task
from ..hashing import digest
from ..spec import Spec
from . import delimited
from .dataset import Dataset
from .found import class_key, role_of
from .leaks import identified
from .members import member_at
from .meta import Meta
from .sample_table import series_among


def labels_alone(path: Path, task: Task, card: Card) -> Dataset | None:
    """None if `path` is anything else, such as a table with a series of values in each row."""
    if path.suffix.lower() not in delimited.SUFFIXES or any(path.with_suffix(s).exists() for s in card.companions):
        return None
    names = delimited.Table(member_at(path)).first_row
    if series_among(names) or not {"id", "label"} <= set(map(role_of, names)):
        return None
    meta = Meta.read(member_at(path))
    labels, ids = [*map(class_key, meta.rows.labels().tolist())], meta.rows.ids
    # The truth may show only some of the classes that the predictions are about.
    for classes, positive in ((card.classes or task.spec.classes, task.spec.positive), (("0", "1"), "1")):
        if set(labels) <= set(keys := [*map(class_key, classes)]):
            spec, y = Spec((0,), classes, positive=positive), np.array([keys.index(label) for label in labels])
            break
    else:
        classes, y = meta.rows.classes()
        spec = Spec((0,), classes)
    dataset = Dataset(
        spec=spec, x=np.empty((len(ids), 0)), y=y, ids=ids, digests=np.array([*map(digest, ids.tolist())])
    )
    return meta.described(identified(dataset))
