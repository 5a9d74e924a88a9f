"""Delimited text as people save it: any usual separator, a title above the header, empty rows, decimal commas."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from unicodedata import normalize

import numpy as np

from ..contract import Array
from ..errors import InputError
from .members import Member

SUFFIXES = (".csv", ".tsv")
LARGEST_TABLE = 2**30
ROWS_LOOKED_AT = 50
SEPARATORS = "\t;|,"
GROUPED_DIGITS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


class Table:
    """The rows of a file from its header on, each of which must have `width` cells."""

    def __init__(self, member: Member):
        self.place = member.place
        self.lines = re.split(r"\r\n?|\n", text) if "\r" in (text := member.text(LARGEST_TABLE)) else text.split("\n")
        filled = list(islice(filter(str.strip, self.lines), ROWS_LOOKED_AT))
        late = [re.sub(r'"[^"]*"', "", line) for line in filled[len(filled) // 2 :][-3:]]  # below any title
        self.separator = next((mark for mark in SEPARATORS if all(mark in line for line in late)), " ")
        top = list(islice(self._filled_rows(), ROWS_LOOKED_AT))
        if not top:
            raise InputError(f"{self.place} is empty.")
        self.is_short = len(top) < ROWS_LOOKED_AT
        widths = [_width(cells) for _, cells in top]
        self.width = Counter(widths[::-1]).most_common(1)[0][0]
        titles = 0
        while widths[titles] < self.width and not all(map(is_number, top[titles][1][: widths[titles]])):
            titles += 1
        while self.width == 1 and titles + 1 < len(top) and not is_number(top[titles + 1][1][0]):
            titles += 1
        self.top = top[titles:]
        self.width = max(self.width, widths[titles]) if self.starts_with_names else self.width

    @cached_property
    def starts_with_names(self) -> bool:
        """Whether the first row is a header: it has a word above a number, or words only."""
        first, below = self.top[0][1][: self.width], self.top[-1][1]
        words = [column for column, cell in enumerate(first) if not is_number(cell)]
        return len(words) == len(first) or any(
            column < len(below) and is_number(below[column]) and (first[column].strip() or not column)
            for column in words
        )

    @property
    def first_row(self) -> list[str]:
        return [cell.strip().lstrip("#").strip() for cell in self.top[0][1][: self.width]]

    def rows(self, header: bool) -> Iterator[Row]:
        start = self.top[0][0] + header
        for line, cells in self.top if self.is_short else self._filled_rows():
            if line >= start:
                if len(cells) != self.width and not _width(cells) <= self.width < len(cells):
                    raise InputError(
                        f"{self.place}, line {line}: {_width(cells)} values, where other rows have {self.width}."
                    )
                yield line, cells

    def is_numeric(self, column: int) -> bool:
        """Whether most of a column's first cells are numbers, so that a mistyped one is an error."""
        cells = [cells[column] for _, cells in self.top[1:] or self.top if column < len(cells)]
        return 2 * sum(is_number(cell) or not cell.strip() for cell in cells) > len(cells)

    def words(self, columns: Sequence[int], header: bool) -> Array:
        """(rows, columns) text, without space around it."""
        cells = [[cells[column].strip() for column in columns] for _, cells in self.rows(header)]
        return np.array(cells, str).reshape(len(cells), len(columns))

    def numbers(self, columns: Sequence[int], header: bool) -> Array:
        """(rows, columns) finite numbers: float64, or complex where cells are written as 1+2j or 1+2i."""
        try:
            values, lines = self._converted(columns, header, lambda line, cells: np.fromiter(map(float, cells), float))
        except ValueError:
            marks: set[str] = set()
            values, lines = self._converted(columns, header, partial(self._spelled_out, columns=columns, marks=marks))
            if "," in marks and ("." in marks or ("decimal" not in marks and self.separator != ";")):
                raise InputError(
                    f"{self.place}: is the comma in its numbers a decimal mark, or does it group thousands? "
                    "Save the numbers without grouping, and with one kind of decimal mark."
                ) from None
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(
                f"{self.place}, line {lines[row]}, column {columns[int(column)] + 1}: the value is NaN or infinite. "
                "Replace it, or leave the sample out."
            )
        return values

    def _converted(
        self, columns: Sequence[int], header: bool, convert: Callable[[int, list[str]], Array]
    ) -> tuple[Array, list[int]]:
        found, lines, every = [], [], list(columns) == list(range(self.width))
        for line, cells in self.rows(header):
            found.append(convert(line, cells[: self.width] if every else [cells[n] for n in columns]))
            lines.append(line)
        if not found:
            raise InputError(f"{self.place} has a header but no rows.")
        return np.array(found), lines

    def _spelled_out(self, line: int, cells: list[str], columns: Sequence[int], marks: set[str]) -> Array:
        values = []
        for column, cell in zip(columns, map(str.strip, cells), strict=True):
            if (value := to_number(cell)) is None:
                problem = f"'{cell[:40]}' is not a number" if cell else "the value is missing"
                raise InputError(f"{self.place}, line {line}, column {column + 1}: {problem}.")
            marks.update(mark for mark in ".," if mark in cell)
            marks.update(["decimal"] if "," in cell and not GROUPED_DIGITS.fullmatch(cell) else [])
            values.append(value)
        return np.array(values)

    def _filled_rows(self) -> Iterator[Row]:
        lines = map(str.strip, self.lines) if self.separator == " " else self.lines
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
        except csv.Error as error:
            raise InputError(f"{self.place}, line {reader.line_num}: {error}.") from error


def read_matrix(member: Member) -> Array:
    """A file that is one sample: (rows, columns), or (values,) for a single row or column. A header is skipped."""
    table = Table(member)
    first, header = table.first_row, table.starts_with_names
    counting = first[1:] in ([str(n + start) for n in range(len(first) - 1)] for start in (0, 1))
    if header and not counting and 2 * sum(map(is_number, first)) > len(first):
        header = False  # a row of numbers with a slip in it, which must not be dropped as if it were names
    indexed = header and not first[0]  # pandas and R write row numbers under an empty heading
    values = table.numbers(range(indexed, table.width), header)
    return values.ravel() if 1 in values.shape else values


def to_number(cell: str) -> float | complex | None:
    plain = normalize("NFKC", cell).strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        if plain.rstrip(")").endswith(("i", "j")) and any(map(str.isdigit, plain)):
            return complex(plain.replace(" ", "").replace("i", "j"))
        return float(plain)
    except ValueError:
        return None


def numbers_if_all_are(cells: Array) -> Array:
    names, which = np.unique(cells, return_inverse=True)
    numbers = [to_number(name or "nan") for name in names.tolist()]
    return np.array(numbers)[which] if all(isinstance(number, float) for number in numbers) else cells


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return to_number(cell) is not None
    return True


def _width(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    count = len(cells)
    while not cells[count - 1].strip():
        count -= 1
    return count
