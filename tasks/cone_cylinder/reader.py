"""The layout of gen_data.csv: a header, and a column for each series."""

import re
from pathlib import Path

import numpy as np

from radarbench import Dataset, InputError
from radarbench.contract import Array
from radarbench.data import delimited
from radarbench.data.found import Found, Wanted, role_of
from radarbench.data.members import Member, members_of
from radarbench.data.sample_files import SUFFIXES, read_samples
from radarbench.data.writers import write_rows

NOT_A_SERIES = re.compile(r"t|time.*|index|sample|unnamed: 0|", re.IGNORECASE)


def read_series(path: Path | Member, wanted: Wanted) -> Dataset:
    with members_of(path, SUFFIXES) as members:
        if (
            len(members) == 1
            and members[0].suffix in delimited.SUFFIXES
            and not wanted.label
            and (wanted.needs_labels or wanted.like)
        ):
            table = delimited.Table(members[0])
            # A row for each sample shows by its label column, or by its length if that is known.
            by_rows = wanted.like and table.width >= wanted.like.shape[0]
            if not by_rows and not any(role_of(name) == "label" for name in table.first_row):
                return _by_columns(table, wanted).dataset(wanted.like)
    return read_samples(path, **vars(wanted))


def _by_columns(table: delimited.Table, wanted: Wanted) -> Found:
    counting = table.first_row in ([str(n + first) for n in range(table.width)] for first in (0, 1))
    header = table.starts_with_names or counting or not table.first_row[0]
    columns = [n for n, name in enumerate(table.first_row) if not (header and NOT_A_SERIES.fullmatch(name))]
    names = [table.first_row[column] if header else "" for column in columns]
    ids = np.array([_column_id(column, name) for column, name in zip(columns, names, strict=True)])
    x = table.numbers(columns, header).T
    if wanted.like:
        return Found(table.place, x, ids)
    labels = np.array([next(iter(re.findall("cone|cyl", name.lower())), "") for name in names])
    if any(labels):
        return Found(table.place, x, ids, {"label": np.where(labels == "cyl", "cylinder", labels)})
    note = "The header names no class, so as in gen_data.csv the first half are cylinders and the second cones."
    return Found(table.place, x, ids, {"label": _by_halves(table.place, x)}, notes=(note,))


def _by_halves(place: str, x: Array) -> Array:
    if len(x) % 2 or len(x) >= x.shape[1]:
        raise InputError(
            f"{place} has {len(x)} columns of {x.shape[1]} values, and nothing that names a class. Put 'cone' or "
            "'cylinder' in each column's heading, or give a row for each series and a column named 'label'."
        )
    return np.repeat(["cylinder", "cone"], len(x) // 2)


def write_series(dataset: Dataset, folder: Path) -> list[str]:
    """As gen_data.csv, with each column's class in its heading."""
    headings = [f"{dataset.spec.classes[label]} {name}" for label, name in zip(dataset.y, dataset.ids, strict=True)]
    write_rows(folder / "gen_data.csv", [headings, *dataset.x.T])
    return [_column_id(column, heading) for column, heading in enumerate(headings)]


def _column_id(column: int, heading: str) -> str:
    return f"column {column + 1:04d} {heading}".strip()
