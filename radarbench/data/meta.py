"""`--meta`: a table that states the label, group, split and tags of any reader's samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ..contract import Array
from ..errors import InputError
from ..text import from_spreadsheet
from .dataset import Dataset
from .delimited import Table, numbers_if_all_are
from .files import META_TABLE
from .found import Found, Wanted, cast_roles, class_key, with_columns
from .members import Member, contents_key, member_at, open_archive
from .names import Names
from .unpacking import is_zip


@dataclass(frozen=True)
class Meta:
    """`rows` holds the table as samples without values. An empty cell leaves what the reader inferred."""

    path: Path
    digest: str
    rows: Found

    @classmethod
    def beside(cls, data: Path) -> "Meta | None":
        """The table that `data export` left with this data, if any."""
        if not is_zip(data):
            file = (data if data.is_dir() else data.parent) / META_TABLE
            return (
                cls.read(member_at(file))
                if file.is_file() and (data.is_dir() or data.stem in ("data", "samples"))
                else None
            )
        with open_archive(str(data), data) as archive:
            names = [entry for entry in archive.infolist() if entry.filename.split("/")[-1] == META_TABLE]
            own = [Member(META_TABLE, f"{data}/{e.filename}", e.file_size, partial(archive.open, e)) for e in names]
            return cls.read(own[0]) if len(own) == 1 else None

    @classmethod
    def read(cls, member: Member) -> "Meta":
        table, path = Table(member), Path(member.place)
        cast = cast_roles(table.place, table.first_row, Wanted())
        if "id" not in cast:
            raise InputError(f"{path} has no column 'file' or 'id'; its first row is {', '.join(table.first_row[:6])}.")
        if (repeated := Counter(filter(None, table.first_row)).most_common(1)[0])[1] > 1:
            raise InputError(f"{path} has {repeated[1]} columns named '{repeated[0]}'.")
        cells = np.array(np.frompyfunc(from_spreadsheet, 1, 1)(table.words(range(table.width), header=True)), str)
        columns = {
            name: own if name in cast.values() else numbers_if_all_are(own)
            for name, own in zip(table.first_row, cells.T, strict=True)
            if name or name in cast.values()
        }
        names, counts = np.unique(columns[cast["id"]], return_counts=True)
        if not len(names) or counts.max() > 1 or not names[0]:
            problem = (
                f"lists '{names[counts.argmax()]}' twice" if counts.max(initial=0) > 1 else "has a row without a name"
            )
            raise InputError(f"{path} {problem if len(names) else 'has no rows'}.")
        return cls(
            path, contents_key([member]), with_columns(table.place, np.empty((len(cells), 0)), columns, cast, path.name)
        )

    @property
    def has_labels(self) -> bool:
        return "label" in self.rows.columns

    def rows_for(self, ids: Sequence[str]) -> Array:
        """Each sample's row in the table, or -1. Rows may be spare, or missing, but both at once means a slip."""
        names = self.rows.ids.tolist()
        sample = Names(ids).rows(self.path, names)
        row = np.full(len(ids), -1)
        row[sample[sample >= 0]] = np.flatnonzero(sample >= 0)
        if (doubled := (sample >= 0) & (row[sample] != np.arange(len(names)))).any():
            first = int(doubled.argmax())
            raise InputError(f"{self.path}: '{names[first]}' and '{names[row[sample[first]]]}' are the same sample.")
        if sample.min() < 0 > row.min():
            spare, unnamed = names[sample.argmin()], ids[int(row.argmin())]
            raise InputError(f"{self.path}: no sample is named '{spare}', and no row names '{unnamed}'.")
        return row

    def column(self, role: str, row: Array, inferred: Array) -> Array:
        stated = np.append(self.rows.splits() if role == "split" else self.rows.columns[role], "")[row]
        return np.where(stated != "", stated, inferred)

    def labelled(self, found: Found) -> Found:
        inferred = found.columns.get("label", np.full(len(found.ids), ""))
        labels = self.column("label", self.rows_for(found.ids.tolist()), inferred)
        return replace(found, columns={**found.columns, "label": labels})

    def described(self, dataset: Dataset) -> Dataset:
        """With the table's groups, splits and tags."""
        row, stated = self.rows_for(dataset.ids.tolist()), self.rows.columns
        tags = {
            name: np.append(own, np.nan if own.dtype.kind == "f" else "")[row] for name, own in self.rows.tags.items()
        }
        counts = {
            f"samples without a row in {self.path.name}, left as read": int((row < 0).sum()),
            f"rows of {self.path.name} without a sample": len(self.rows.ids) - int((row >= 0).sum()),
        }
        return replace(
            dataset,
            groups=self.column("group", row, dataset.groups) if "group" in stated else dataset.groups,
            splits=self.column("split", row, dataset.splits) if "split" in stated else dataset.splits,
            tags={**dataset.tags, **tags},
            repairs={**dataset.repairs, **{what: count for what, count in counts.items() if count}},
            notes=[*dataset.notes, *self.rows.notes],
        )

    def relabelled(self, dataset: Dataset) -> Dataset:
        """For readers that do not ask for the labels themselves."""
        if not self.has_labels:
            return dataset
        if isinstance(dataset.y, list):
            raise InputError(f"{self.path} has a label column, but an image's labels are its boxes. Rename or drop it.")
        labels = self.column("label", self.rows_for(dataset.ids.tolist()), np.array(dataset.spec.classes)[dataset.y])
        classes, y = Found(str(self.path), dataset.x, dataset.ids, {"label": labels}).classes()
        if set(map(class_key, classes)) <= set(own := [*map(class_key, dataset.spec.classes)]):
            return replace(dataset, y=np.array([own.index(class_key(name)) for name in classes])[y])
        return replace(dataset, y=y, spec=replace(dataset.spec, classes=classes, positive=""))
