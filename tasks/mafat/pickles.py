"""Pickled dictionaries of NumPy arrays, read without calling anything that the file names."""

import math
import pickle
from typing import Any

import numpy as np

from radarbench import InputError
from radarbench.contract import Array
from radarbench.data.members import Member


class _Type:
    """Stands in for `numpy.dtype`, whose own state can smuggle in pointers."""

    def __init__(self, code: str, *_: object):
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = state[1] + self.code

    def checked(self) -> np.dtype[Any]:
        if (dtype := np.dtype(str(self.code))).kind not in "biufc":
            raise pickle.UnpicklingError(f"it holds an array of {dtype.name}, and only numbers are admitted")
        return dtype


class _Array:
    """Stands in for `numpy.ndarray`. The values are only ever a view of bytes in the file."""

    def __init__(self, *_: object):
        self.values: Array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, shape, dtype, fortran, data = state
        own = dtype.checked()
        if math.prod(shape) * own.itemsize != len(data):
            raise pickle.UnpicklingError("an array's size does not match its shape")
        self.values = np.frombuffer(data, own).reshape(shape, order="F" if fortran else "C")


def _from_buffer(data: bytes, dtype: _Type, shape: tuple[int, ...], order: str, axes: Any = None) -> _Array:
    array = _Array()
    array.__setstate__((shape, dtype, order == "F", data))
    array.values = array.values if axes is None else array.values.transpose(axes)
    return array


ADMITTED = {
    "numpy.dtype": _Type,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: str(text).encode("latin-1"),  # how protocol 2 writes bytes
    "__builtin__.bytes": lambda: b"",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (known := f"{module}.{name}".replace("numpy._core.", "numpy.core.")) not in ADMITTED:
            raise pickle.UnpicklingError(f"it names {module}.{name}, and only NumPy arrays are admitted")
        # A fresh function each time, since a pickle can set attributes on whatever it is handed.
        return lambda *arguments: ADMITTED[known](*arguments)  # type: ignore[operator]


def read_pickle(member: Member) -> dict[str, Array]:
    with member.open() as file:
        try:
            found = _Unpickler(file).load()
        except Exception as error:  # arbitrary bytes fail in as many ways
            raise InputError(f"{member} is refused: {error or 'it is cut short'}. Nothing in it was run.") from error
    if not isinstance(found, dict):
        raise InputError(f"{member} does not hold a dictionary of arrays.")
    for name, value in found.items():
        if not isinstance(value, _Array) or not isinstance(value.values, np.ndarray):
            raise InputError(f"{member} is refused: '{name}' is a {type(value).__name__}, not a NumPy array.")
    return {str(name): value.values for name, value in found.items()}
