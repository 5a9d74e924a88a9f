"""Finding samples by what other files call them."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np

from ..contract import Array
from ..errors import InputError

SUFFIX = re.compile(r"\.(bmp|csv|jpe?g|mat|np[yz]|png|s\dp|tiff?|tsv|txt|webp|xml)$")


class Names:
    """A name may be an id, a path that ends as one does, a stem, or a number without its leading zeros.

    Args:
        aliases: Other sets of names for the same samples, such as a COCO file's image ids.
        preference: Of several samples that fit a name, the one highest in this is meant.
    """

    def __init__(self, ids: Sequence[str], aliases: Sequence[Sequence[str]] = (), preference: Array | None = None):
        self.ids, self.aliases = ids, aliases
        self.preference = np.zeros(len(ids)) if preference is None else preference

    def rows(self, place: object, names: Sequence[str]) -> Array:
        """The row of each name, or -1. All are read in one way: the first of those that finds the most."""
        best: list[Sequence[int]] = [()] * len(names)
        for alias in (*self.aliases, None):
            index = _index(alias or self.ids)
            found = [index.get(name) or (() if alias else self._by_tail(name)) for name in names]
            best = max(best, found, key=lambda rows: sum(map(bool, rows)))
            if all(best):
                break
        return np.array([self._one(place, name, rows) for name, rows in zip(names, best, strict=True)], int)

    @cached_property
    def _tails(self) -> dict[tuple[str, ...], list[int]]:
        tails = defaultdict(list)
        for row, parts in enumerate(map(_parts, self.ids)):
            for start in range(len(parts)):
                tails[parts[start:]].append(row)
        return tails

    def _by_tail(self, name: str) -> Sequence[int]:
        parts = _parts(name)
        return next(filter(None, (self._tails.get(parts[start:]) for start in range(len(parts)))), ())

    def _one(self, place: object, name: str, rows: Sequence[int]) -> int:
        if len(rows) > 1:
            rows = np.array(rows)[self.preference[rows] == self.preference[rows].max()].tolist()
            rows = [row for row in rows if f"/{self.ids[row]}".endswith(f"/{name}")] or rows
        if len(rows) > 1:
            raise InputError(f"{place}: is '{name}' the sample '{self.ids[rows[0]]}' or '{self.ids[rows[1]]}'?")
        return rows[0] if rows else -1


def _index(names: Sequence[str]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for row, name in enumerate(names):
        index[name].append(row)
    return index


def _parts(name: str) -> tuple[str, ...]:
    *folders, stem = re.split(r"[\\/]", SUFFIX.sub("", normalize("NFC", name).strip().lower()))
    return (*folders, stem.lstrip("0") if stem.isdecimal() else stem)


def in_counting_order(names: Sequence[str]) -> Array:
    """The permutation that sorts these with frame9 before frame10."""
    return np.argsort([re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in names], kind="stable")


def file_stems(ids: Sequence[str]) -> list[str]:
    """What an export calls these samples: distinct, also in letter case, and safe on any system."""
    whole = [re.sub(r"[^\w.()-]+", "_", re.sub(SUFFIX.pattern, "", name, flags=re.I)) for name in ids]
    own = [re.sub(r"[^\w.()-]+", "_", re.sub(SUFFIX.pattern, "", name.rpartition("/")[2], flags=re.I)) for name in ids]
    stems = [stem.lstrip(".")[-150:] or "_" for stem in (own if len({*map(str.lower, own)}) == len(own) else whole)]
    counts = Counter(map(str.lower, stems))
    return [stem if counts[stem.lower()] == 1 else f"{stem}~{row}" for row, stem in enumerate(stems)]


def image_number(stem: str) -> int:
    """A COCO id for an export. It follows from the name, so that no other numbering is ever taken for it."""
    return int(hashlib.sha256(stem.encode()).hexdigest()[:13], 16)
