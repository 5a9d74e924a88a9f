"""One set of the challenge: a CSV of what is known about each segment, and a pickle of the segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radarbench import InputError
from radarbench.contract import Array
from radarbench.data.delimited import Table
from radarbench.data.found import plain_name
from radarbench.data.members import Member

from . import SPEC
from .pickles import read_pickle

AUXILIARY = ("experiment", "synthetic", "background")
TARGETS = {"animal": 0, "human": 1, "empty": 0}
HIGH_SNR = {"highsnr": 1, "lowsnr": 0, "synthsnr": 0}
SEGMENTS_AT_ONCE = 1024


@dataclass(frozen=True)
class Pair:
    table: Member
    pickle: Member

    @property
    def role(self) -> str:
        """One of `AUXILIARY`, "training", "full" or "test", by the words of its name; else ""."""
        name = self.table.name.rpartition("/")[2].lower()
        words = {**{word: word for word in AUXILIARY}, "full": "full", "test": "test", "train": "training"}
        return next((role for word, role in words.items() if word in name), "")

    @cached_property
    def _columns(self) -> dict[str, Array]:
        table = Table(self.table)
        words = table.words(range(table.width), header=True)
        lines = np.array([line for line, _ in table.rows(header=True)])
        return {"line number": lines, **dict(zip(map(plain_name, table.first_row), words.T, strict=True))}

    def __len__(self) -> int:
        return len(self._columns["line number"])

    def has(self, name: str) -> bool:
        return any(self._columns.get(name, ()))

    def words(self, name: str) -> Array:
        if name not in self._columns:
            raise InputError(f"{self.table} has no column '{name}'.")
        return np.char.lower(self._columns[name])

    def numbers(self, name: str, codes: dict[str, int] | None = None) -> Array:
        """A column of whole numbers, or of the words in `codes`."""
        numbers = []
        for line, word in zip(self._columns["line number"], self.words(name).tolist(), strict=True):
            digits = word.removesuffix(".0")
            if word not in codes if codes else not (digits.isdecimal() and len(digits) < 19):
                wanted = f"one of {', '.join(codes)}" if codes else "a whole number"
                raise InputError(f"{self.table}, line {line}: {name} is '{word}', not {wanted}.")
            numbers.append(codes[word] if codes else int(digits))
        return np.array(numbers, np.int64)

    def read_into(self, x: Array) -> Array:
        """Fill `x` with the segments in the CSV's order, and give their `doppler_burst`."""
        arrays, ids = read_pickle(self.pickle), self.numbers("segment_id")
        for name, shape in {"iq_sweep_burst": SPEC.shape_as_read, "doppler_burst": SPEC.shape[1:2]}.items():
            if name not in arrays or arrays[name].shape[1:] != shape:
                raise InputError(f"{self.pickle} holds no '{name}' of shape (N, {', '.join(map(str, shape))}).")
        for name in ("iq_sweep_burst", "doppler_burst", "segment_id"):
            if (count := len(np.atleast_1d(arrays.get(name, ids)))) != len(ids):
                raise InputError(
                    f"{self.table} has {len(ids):,} rows, but {self.pickle} has {count:,} of {name}: "
                    f"row {min(count, len(ids)) + 1:,} is the first without a partner."
                )
        rows = self._rows_of(ids, arrays.get("segment_id", ids).ravel())
        for first in range(0, len(rows), SEGMENTS_AT_ONCE):
            some = rows[first : first + SEGMENTS_AT_ONCE]
            iq = arrays["iq_sweep_burst"][some].astype(np.complex64, order="C")
            if not (finite := np.isfinite(iq).all((1, 2))).all():
                where = f"row {some[finite.argmin()] + 1} (segment {ids[first + finite.argmin()]})"
                raise InputError(f"{self.pickle}, {where}: the segment holds NaN or infinite values.")
            x[first : first + len(some)] = iq[..., None].view(np.float32)
        return arrays["doppler_burst"][rows].astype(np.int16)

    def _rows_of(self, ids: Array, pickled: Array) -> Array:
        """Joined by id, so that a CSV sorted in a spreadsheet still gives each segment its own label."""
        row_of = {number: row for row, number in enumerate(pickled.tolist())}
        if self.role == "full" and set(row_of) != set(ids.tolist()) and (np.diff(ids) > 0).all():
            return np.arange(len(ids))  # this set was renumbered, and its own loader pairs rows by position
        for line, number in zip(self._columns["line number"], ids.tolist(), strict=True):
            if number not in row_of:
                raise InputError(f"{self.table}, line {line}: segment {number} is not in {self.pickle}.")
        if len(set(ids.tolist())) < len(ids):
            raise InputError(f"{self.table} lists segment {np.sort(ids)[np.diff(np.sort(ids)).argmin()]} twice.")
        return np.array([row_of[number] for number in ids.tolist()], int)
