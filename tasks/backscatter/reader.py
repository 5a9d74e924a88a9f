"""Sweeps from files, with their frequencies wherever the files give them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from radarbench import InputError
from radarbench.contract import Array
from radarbench.data import touchstone
from radarbench.data.found import Found, Wanted
from radarbench.data.members import Member, members_of
from radarbench.data.sample_files import SUFFIXES, SampleReader

HEADING = re.compile(r"(?:[a-z]+\d*[\s_@:=(\[]+|[a-z]*)(\d+(?:\.\d*)?(?:e\+?\d+)?)[\s_(\[]*(?:([kmg]?)hz)?[)\]]?")
UNITS = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}


def read_sweeps(path: Path | Member, wanted: Wanted, parameter: str) -> Found:
    def two_columns(member: Member) -> Array:
        return np.stack(touchstone.read_touchstone(member, parameter), 1)

    with members_of(path, (*SUFFIXES, *touchstone.SUFFIXES)) as members:
        found = SampleReader(wanted, dict.fromkeys(touchstone.SUFFIXES, two_columns)).find(path, members)
        from_ports = members[0].suffix in touchstone.SUFFIXES
    found = replace(found, notes=(*found.notes, f"The values are {parameter.upper()}.")) if from_ports else found
    x = found.x
    if x.ndim == 3 and x.shape[2] in (2, 3) and (np.diff(x[..., 0].real) > 0).all():
        return _from_columns(found, in_hertz=from_ports)
    if x.ndim != 2:
        raise InputError(
            f"{found.place}: a sample has shape {x.shape[1:]}. A sweep is a row of values, or columns of "
            "frequency and value, or of frequency, real part and imaginary part."
        )
    if wanted.like and not found.headings and len(x) > 1 and _is_grid(x[0]):  # a header of bare numbers
        return replace(found.only(np.arange(1, len(x))), frequencies=_hertz(x[0]))
    return replace(found, frequencies=_from_headings(found.headings))


def _from_columns(found: Found, in_hertz: bool) -> Found:
    grids, x = found.x[..., 0].real, found.x
    if not (same := np.isclose(grids, grids[0], rtol=1e-7, atol=0).all(1)).all():
        raise InputError(f"{found.place}: '{found.ids[same.argmin()]}' has other frequencies than '{found.ids[0]}'.")
    values = x[..., 1] if x.shape[2] == 2 else x[..., 1] + 1j * x[..., 2]
    return replace(found, x=values, frequencies=grids[0] if in_hertz else _hertz(grids[0]))


def _from_headings(headings: Sequence[str]) -> Array | None:
    matches = [match for name in headings if (match := HEADING.fullmatch(name.lower().replace(",", ".")))]
    if not matches or len(matches) < len(headings):
        return None
    numbers = np.array([float(match[1]) for match in matches])
    return _hertz(numbers) if matches[0][2] is None else numbers * [UNITS[match[2] or ""] for match in matches]


def _hertz(numbers: Array) -> Array | None:
    """Bare numbers are GHz under 330, MHz under a million, and else Hz. A count from 0 or 1 is no frequency."""
    if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        return None
    return np.asarray(numbers * (1e9 if numbers.max() < 330 else 1e6 if numbers.max() < 1e6 else 1))


def _is_grid(row: Array) -> bool:
    steps = np.diff(row)
    return bool(np.isrealobj(row) and row[0] >= 0 and len(row) > 3 and 0 < steps.max() < 1.5 * steps.min())
