"""NumPy and MATLAB files: `.npy`, `.npz` and `.mat`. Nothing in them is unpickled."""

import math
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..contract import Array
from ..errors import InputError, unknown
from .dataset import blank_samples
from .files import split_named
from .found import Found, Wanted, cast_roles, plain_name, role_of, with_columns
from .members import Member, open_archive

SUFFIXES = (".mat", ".npy", ".npz")
SAMPLES = r"x|data|samples|features|signals?|iq"
OF_ONE_SPLIT = re.compile(r"(.*?)_?(train(?:ing)?|val(?:id(?:ation)?)?(?!ue)|test(?:ing)?)_?(.*)")
FREQUENCIES = r"f|freqs?|frequency|frequencies"


def read_arrays(member: Member) -> dict[str, Array]:
    """A file's arrays of numbers or text, by name. That of a `.npy` file is named "x"."""
    with member.open() as file, _reading(member.place):
        if member.suffix == ".npy":
            return {"x": _npy(file, member.size)}
        if member.suffix == ".mat":
            return dict(_mat(file))
        with open_archive(member.place, file) as archive:
            arrays = {}
            for entry in archive.infolist():
                name = entry.filename.removesuffix(".npy")
                with archive.open(entry) as own, _reading(f"{member.place}, array '{name}',"):
                    arrays[name] = _npy(own, entry.file_size)
            return arrays


def read_array(member: Member, wanted: Wanted) -> Array:
    """A file that is one sample."""
    arrays = read_arrays(member)
    return arrays[_samples_name(member.place, arrays, wanted.x * (member.suffix != ".npy"))]


def read_stack(member: Member, wanted: Wanted) -> Found:
    """A file of many samples, with an array for each of their columns."""
    arrays = _joined(member.place, read_arrays(member))
    x = arrays.pop(_samples_name(member.place, arrays, wanted.x * (member.suffix != ".npy")))
    if wanted.like and x.shape in (wanted.like.shape, wanted.like.shape_as_read):
        x, arrays = x[None], {name: own for name, own in arrays.items() if own.size > 1}
    arrays = {name: own.ravel() if own.size == max(own.shape, default=1) else own for name, own in arrays.items()}
    cast = cast_roles(member.place, arrays, wanted)
    if "label" in cast:
        labels = arrays[cast["label"]]
        if labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(1) == 1).all():
            labels = arrays[cast["label"]] = labels.argmax(1)
        if len(x) != len(labels) == x.shape[-1]:
            x = np.moveaxis(x, -1, 0)  # as is the custom in MATLAB
    if x.ndim < 2:
        raise InputError(f"{member.place}: the samples have shape {x.shape}, and (samples, values) is the least.")
    cast = {role: name for role, name in cast.items() if role != "id" or arrays[name].shape == (len(x),)}
    for name in cast.values():
        if arrays[name].shape != (len(x),):
            raise InputError(f"{member.place}: there are {len(x):,} samples, but '{name}' is {arrays[name].shape}.")
    grid = [
        name for name, own in arrays.items() if re.fullmatch(FREQUENCIES, name.lower()) and own.shape == x.shape[1:]
    ]
    columns = {
        n: own for n, own in arrays.items() if own.shape == (len(x),) and own.dtype.kind != "c" and n not in grid
    }
    found = with_columns(member.place, x, columns, cast, member.name)
    return replace(found, headings=tuple(map(str, arrays[grid[0]].tolist())) if grid else ())


def _samples_name(place: str, arrays: Mapping[str, Array], given: str) -> str:
    numeric = [name for name, own in arrays.items() if own.dtype.kind in "biufc" and own.size > 1]
    if given and given not in numeric:
        raise unknown(f"array of samples in {place}:", given, numeric)
    for fitting in (
        [given] * bool(given),
        [name for name in numeric if re.fullmatch(SAMPLES, plain_name(name))],
        [name for name in numeric if arrays[name].squeeze().ndim > 1 and not role_of(name)],
        numeric,
    ):
        if len(fitting) == 1:
            return fitting[0]
    hint = f"Say which, as in --dataset 'files[x={numeric[0]}]'." if numeric else "It holds none of numbers."
    raise InputError(f"{place}: which of the arrays {', '.join(arrays)} holds the samples? {hint}")


def _joined(place: str, arrays: dict[str, Array]) -> dict[str, Array]:
    """With x_train, x_test and their like laid end to end, and the split as an array of its own."""
    parts: dict[str, dict[str, Array]] = {}
    for name, own in arrays.items():
        if match := OF_ONE_SPLIT.fullmatch(plain_name(name)):
            column = own.ravel() if own.size == max(own.shape, default=1) else own
            parts.setdefault(split_named(match[2]), {})[match[1] + match[3]] = column
    if len(parts) < 2:
        return arrays
    lengths = [{len(own) for own in part.values()} for part in parts.values()]
    if len({frozenset(part) for part in parts.values()}) > 1 or max(map(len, lengths)) > 1:
        shapes = ", ".join(f"{name} {own.shape}" for name, own in arrays.items())
        raise InputError(f"{place}: each split needs the same arrays, a row for each sample, but it holds {shapes}.")
    with _reading(place):
        whole = {name: np.concatenate([part[name] for part in parts.values()]) for name in next(iter(parts.values()))}
    return whole | {"split": np.repeat(list(parts), [length.pop() for length in lengths])}


def _npy(file: IO[bytes], size: int) -> Array:
    old = np.lib.format.read_magic(file) == (1, 0)
    shape, fortran, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise ValueError("it holds Python objects, which could run code. Save numbers or text, in equal rows")
    if math.prod(shape) * dtype.itemsize > size:
        raise ValueError("it is cut short")
    values = blank_samples(shape[::-1] if fortran else shape, dtype)
    for part in np.array_split(values.reshape(-1), 1 + values.nbytes // 2**24):
        part[:] = np.frombuffer(file.read(part.nbytes), dtype, len(part))
    return values.T if fortran else values


def _mat(file: IO[bytes]) -> Iterator[tuple[str, Array]]:
    from pymatreader import read_mat

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        with (path := Path(folder) / "copy.mat").open("wb") as copy:  # it reads only from the disk
            shutil.copyfileobj(file, copy)
        pending: list[tuple[str, Any]] = list(read_mat(path).items())
    for name, value in pending:
        if isinstance(value, dict):
            pending += value.items()  # the fields of a struct
        elif not name.startswith("_"):
            if isinstance(value, list) and len(shapes := {np.shape(row) for row in value}) > 1:
                row = next(n for n, own in enumerate(value, 1) if np.shape(own) != np.shape(value[0]))
                raise ValueError(f"the cells of '{name}' have {len(shapes)} different shapes, from row {row} on")
            if (array := np.asarray(value)).dtype.kind in "biufcU":
                yield name, array


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the parsers meet arbitrary bytes, and fail in as many ways
        raise InputError(f"{place} cannot be read: {error}.") from error
