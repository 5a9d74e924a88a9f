"""A table of class probabilities: an id in each row, and a column for each class or one for the positive class."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..contract import Array
from ..data.delimited import Table, to_number
from ..data.found import as_names, class_key, plain_name, role_of
from ..data.members import member_at
from ..errors import InputError
from ..spec import Spec

OF_THE_POSITIVE = re.compile(r"p|prob(a|ability)?|pred(ictions?)?|scores?|confidence")
PREFIX = re.compile(r"^(p|prob(a|ability)?|score|class)[_(:]+|\)$")


@dataclass(frozen=True)
class Probabilities:
    place: Path
    names: list[str]
    values: Array


def read_probabilities(path: Path, spec: Spec) -> Probabilities:
    if path.is_dir():
        raise InputError(f"{path} is a folder. A classifier's predictions are one CSV table.")
    table = Table(member_at(path))
    headings = [*map(plain_name, table.first_row)]
    ids = [column for column, heading in enumerate(headings) if role_of(heading) == "id"]
    if not ids or not table.starts_with_names:
        raise InputError(f"{path} has no column 'id' or 'file'. Rows are joined by id, never by position.")
    # `predict` names the file, and the sample too where a file holds several.
    ids = [column for column in ids if headings[column] not in ("", "index", "unnamed:_0")] or ids
    cells = table.words(ids, header=True)
    names = [next(filter(None, row[::-1]), "") for row in as_names(cells).reshape(cells.shape).tolist()]
    columns = _columns(path, headings, spec)
    for name, row in zip(names, table.words(columns, header=True).tolist(), strict=True):
        if not all(isinstance(value := to_number(cell), float) and 0 <= value <= 1 for cell in row):
            raise InputError(
                f"{path}: the sample '{name}' has {', '.join(map(repr, row))}, not probabilities from 0 to 1."
            )
    values = table.numbers(columns, header=True)
    if len(columns) == 1:
        values = np.c_[1 - values, values][:, :: -1 if spec.positive_index == 0 else 1]
    if (wrong := abs(values.sum(1) - 1) > 0.005 * len(spec.classes) + 1e-9).any():
        raise InputError(f"{path}: the probabilities of '{names[wrong.argmax()]}' do not sum to 1.")
    return Probabilities(path, names, values)


def _columns(path: Path, headings: list[str], spec: Spec) -> list[int]:
    named = {class_key(name): n for n, heading in enumerate(headings) for name in (heading, PREFIX.sub("", heading))}
    wanted = [class_key(plain_name(name)) for name in spec.classes]
    if set(wanted) <= named.keys():
        return [named[name] for name in wanted]
    positive = wanted[1 if spec.positive_index is None else spec.positive_index]
    known = spec.positive_index is not None or wanted == ["0", "1"]  # else a bare "prediction" could be of either
    alone = [n for n, h in enumerate(headings) if (known and OF_THE_POSITIVE.fullmatch(h)) or named.get(positive) == n]
    if len(wanted) == 2 and len(alone) == 1:
        return alone
    either = f", or one named 'p_{positive}'" if len(wanted) == 2 else ""
    raise InputError(f"{path} needs a column of probabilities for each of {', '.join(spec.classes)}{either}.")
