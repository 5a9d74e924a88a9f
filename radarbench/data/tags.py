"""How samples are sliced by a tag."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..contract import Array

MOST_TAG_VALUES = 12


def slices(values: Array) -> Iterator[tuple[str, Array]]:
    """The rows with each value of a tag; of many numbers, each quarter; of many names, the commonest."""
    numeric = values.dtype.kind in "fiu"
    known = values[np.isfinite(values)] if numeric else values[values != ""]
    distinct, counts = np.unique(known, return_counts=True)
    if numeric and len(distinct) > MOST_TAG_VALUES:
        edges = np.unique(np.quantile(known, np.linspace(0, 1, 5), method="nearest"))
        for low, high in pairwise(edges):
            within = (values >= low) & ((values < high) | (values == edges[-1]) & (high == edges[-1]))
            yield f"{low:.4g} to {high:.4g}", np.flatnonzero(within)
    else:
        for value in np.sort(distinct[np.argsort(-counts, kind="stable")[:MOST_TAG_VALUES]]):
            yield f"{value:g}" if numeric else str(value), np.flatnonzero(values == value)
