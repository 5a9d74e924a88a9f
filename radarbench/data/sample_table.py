"""A table with a row for each sample: its values, and columns such as label and group."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..errors import InputError
from .delimited import Table, is_number, numbers_if_all_are, read_matrix
from .found import Found, Wanted, cast_roles, plain_name, role_of, with_columns
from .members import Member

USUAL_TAGS = re.compile(r"snr(_?db)?|site|repeat|view|day|date|fold|.+_id")
SMALLEST_SERIES = 4


def read_table(member: Member, wanted: Wanted) -> Found:
    table = Table(member)
    names = table.first_row
    if wanted.like and not table.starts_with_names:
        return _without_header(member, wanted.like.shape_as_read)
    cast = cast_roles(member.place, names, wanted)
    if "label" not in cast and wanted.needs_labels:
        raise InputError(
            f"{member.place} has no column named 'label'; its first row starts {', '.join(names[:4])}. "
            "Add one, or give its name as --dataset 'files[label=NAME]'."
        )
    values = _value_columns(table, names, set(cast.values()))
    values = _as_trained(member, names, wanted.like.columns) or values if wanted.like else values
    if not values:
        raise InputError(f"{member.place} has no columns of numbers to classify.")
    others = sorted(set(range(table.width)) - set(values))
    for name, count in Counter(plain_name(names[column]) for column in others).items():
        if count > 1 and name:
            raise InputError(f"{member.place} has {count} columns named '{name}'.")
    words = table.words(others, header=True)
    columns = {
        names[column]: own if names[column] in cast.values() else numbers_if_all_are(own)
        for column, own in zip(others, words.T, strict=True)
    }
    if "label" in cast and np.char.lower(columns[cast["label"]][-1:]).tolist() in (["total"], ["sum"], ["average"]):
        raise InputError(f"{member.place}: its last row is a summary and not a sample. Remove it.")
    found = with_columns(member.place, table.numbers(values, header=True), columns, cast, member.name)
    return replace(found, headings=tuple(names[column] for column in values))


def _value_columns(table: Table, names: list[str], cast: set[str]) -> list[int]:
    """The columns that a model may see. A stray number such as a counter or an SNR must not be among them."""
    open_ = [n for n, name in enumerate(names) if name not in cast and not role_of(name)]
    series = [open_[n] for n in series_among([names[n] for n in open_])]
    numeric = [n for n in open_ if table.is_numeric(n) and not USUAL_TAGS.fullmatch(plain_name(names[n]))]
    return series if 2 * len(series) > len(numeric) else numeric


def series_among(names: list[str]) -> list[int]:
    """The columns that are numbered, such as f0, f1, ... or 37.50, 37.54, ..."""
    patterns = ["#" if is_number(name) else re.sub(r"\d[\d.,]*", "#", plain_name(name)) for name in names]
    sizes = Counter(patterns)
    return [column for column, pattern in enumerate(patterns) if sizes[pattern] >= SMALLEST_SERIES]


def _as_trained(member: Member, names: list[str], trained: tuple[str, ...]) -> list[int]:
    """The columns that a model was trained on, in that order. None if the table names its values quite otherwise."""
    place = {plain_name(name): column for column, name in enumerate(names)}
    wanted = [plain_name(name) for name in trained]
    missing = [name for name in wanted if name not in place]
    if len(missing) == len(wanted) or len(set(wanted)) < len(wanted):
        return []
    if missing:
        raise InputError(f"{member.place} lacks the column '{missing[0]}', on which the model was trained.")
    return [place[name] for name in wanted]


def _without_header(member: Member, shape: tuple[int, ...]) -> Found:
    """Numbers only, to be predicted: one sample, or a row for each."""
    values = read_matrix(member)
    if values.ndim == 2 and values.shape[1:] == shape:
        return with_columns(member.place, values, {}, {}, member.name)
    return Found(member.place, values[None], np.array([member.name]))
