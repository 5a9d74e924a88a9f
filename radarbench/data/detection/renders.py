"""`--labels`: boxes that were drawn on colour renders, carried back to the matrices that those show.

No colour map is assumed. A render fits its matrix, turned a certain way, if one predicts the other.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from PIL import Image

from ...contract import Array
from ...errors import InputError
from ...hashing import digest, file_digest
from .. import cache
from ..images import read_image
from ..likeness import ranked
from .annotations import FRACTIONS, Annotations, Entry
from .folders import Export

TRANSPOSED, MIRRORED, UPSIDE_DOWN = 4, 2, 1
TURNS = range(8)
"""Sums of the above: what was done to a matrix, in that order, to draw it."""

GOOD_FIT = 0.8
"""The share of the variance that must be explained."""

AS_GOOD = 0.02
MARGIN = 0.02
LARGEST_GRID = 128
ADDED_TO_NAME = re.compile(r"^[0-9a-f]{8}-|(?:[._-](?:png|jpe?g|bmp|tiff?|csv|npy|mat))*(?:\.rf\.\w+)?$", re.I)


def joined(found: Annotations, data: Export, samples: Sequence[Path]) -> Annotations:
    """`found`, with each source's one faithful render replaced by its matrix among `samples`."""
    renders = _by_source(found, data, samples)
    fits = _all_fits(renders)
    # Augmentation mirrors some copies. The way that most renders lie is the way that they were drawn.
    votes = sum((fit >= max(GOOD_FIT, fit.max() - AS_GOOD)).any(0) / len(fit) for fit in fits.values())
    usual, entries, repairs = int(np.argmax(votes)), [], Counter[str]()
    for sample, own in renders.items():
        fit = fits[sample] + AS_GOOD * (np.arange(len(TURNS)) == usual)
        best, turn = map(int, np.unravel_index(fit.argmax(), fit.shape))
        if fits[sample][best, turn] >= GOOD_FIT:
            entries.append(_turned_back(own[best], turn, sample, data))
            repairs["augmented copies of a render, set aside"] += len(own) - 1
        elif len(own) == 1 or any(entry.split not in ("", "train") for entry in own) or not np.any(votes):
            raise InputError(_misfit(own[best], sample, turn))
        else:
            repairs["samples whose every render is augmented, set aside"] += 1
    repairs["samples without a render, and so without labels, left out"] = len(samples) - len(renders)
    ways = {TRANSPOSED: "transposed", MIRRORED: "mirrored", UPSIDE_DOWN: "upside down"}
    lie = " and ".join(word for bit, word in ways.items() if usual & bit) or "the same way up"
    checked = all(entry.image for entry in found.entries)
    note = f"The renders show the samples {lie}." if checked else "The labels have no renders to check them against."
    entries.sort(key=lambda entry: entry.name)
    return replace(found, entries=entries, repairs=found.repairs + repairs, notes=[*found.notes, note])


def _by_source(found: Annotations, data: Export, samples: Sequence[Path]) -> dict[Path, list[Entry]]:
    def key(stem: str) -> str:  # labelling tools replace spaces and punctuation
        return re.sub(r"[\W_]+", "_", stem.lower()).strip("_")

    named, renders = defaultdict(list), defaultdict(list)
    for sample in samples:
        named[key(sample.stem)].append(sample)
    for entry in found.entries:
        stem = Path(entry.name).stem
        fitting = named.get(key(stem)) or named.get(key(ADDED_TO_NAME.sub("", stem)), [])
        if len(fitting) != 1:
            why = f"fits both {fitting[0]} and {fitting[1]}" if fitting else f"has no sample of its name in {data.root}"
            raise InputError(f"{entry.image or entry.source} {why}.")
        renders[fitting[0]].append(entry)
    return renders


def _all_fits(renders: dict[Path, list[Entry]]) -> dict[Path, Array]:
    """For each sample, (renders, turns) how well each fits."""
    pairs = [(sample, entry.image) for sample, own in renders.items() for entry in own]
    key = digest(file_digest(Path(__file__)), [[file and file_digest(file) for file in pair] for pair in pairs])
    entry = cache.filled(
        cache.root() / "renders" / key[:32], lambda to: np.save(to / "fits", [_fit(*p) for p in pairs])
    )
    ends = np.cumsum([len(own) for own in renders.values()])
    return dict(zip(renders, np.split(np.load(entry / "fits.npy"), ends[:-1]), strict=True))


def _fit(sample: Path, render: Path | None) -> Array:
    matrix = read_image(sample).mean(0, np.float32)
    if not render or matrix.min() == matrix.max():
        return np.ones(len(TURNS))
    picture, scores = _picture(render), np.zeros(len(TURNS))
    if max(matrix.shape) > LARGEST_GRID:
        size = np.ceil(np.array(matrix.shape[::-1]) * LARGEST_GRID / max(matrix.shape)).astype(int).tolist()
        matrix = np.asarray(Image.fromarray(matrix).resize(size, Image.Resampling.BOX))
    # Renders are of the values or of their logarithms, often clipped; ranks serve for whatever else.
    above = matrix - min(0, matrix.min())
    levels = np.stack([matrix, np.log(above + 1e-9 * above.max()), ranked(matrix[None])[0]])
    for turns in (TURNS[:TRANSPOSED], TURNS[TRANSPOSED:]):
        scores[turns] = _explained(picture, [_turned(levels, turn) for turn in turns], 0)
    # A frame or a margin too thin to spoil the fit would still move every box.
    within = _explained(picture, [_turned(levels, int(scores.argmax()))], MARGIN)[0]
    return scores * bool(1 - within > 0.7 * (1 - scores.max()) or scores.max() > 0.999)


def _explained(picture: Image.Image, candidates: list[Array], margin: float) -> Array:
    """For each (levels, rows, columns) candidate, the share of variance that colours or values explain.

    A cubic in the colours bears blur and a lone peak. Colour as any function of the value bears a clipped scale.
    """
    rows, columns = candidates[0].shape[1:]
    inner = (
        margin * picture.width,
        margin * picture.height,
        (1 - margin) * picture.width,
        (1 - margin) * picture.height,
    )
    colours = np.asarray(picture.resize((columns, rows), Image.Resampling.BOX, inner)).reshape(-1, 3).T / 128 - 1
    base = [np.ones(rows * columns), *colours]
    degree = 3 if rows * columns > 200 else 1
    terms = np.array([np.prod(factors, 0) for factors in combinations_with_replacement(base, degree)])
    values = np.array(candidates, float).reshape(-1, rows * columns)
    values -= values.mean(1, keepdims=True)
    moments = terms @ values.T
    fitted = (np.linalg.lstsq(terms @ terms.T, moments, rcond=1e-11)[0] * moments).sum(0)
    of_values = (fitted / ((values**2).sum(1) + 1e-300)).reshape(len(candidates), -1).max(1)
    shuffled = np.random.RandomState(0).permutation(rows * columns)  # so that equal values are not neighbours too
    by_value = (colours[:, shuffled[np.argsort(own[0].ravel()[shuffled])]] for own in candidates)
    of_colours = [1 - (np.diff(own) ** 2).mean() / (2 * colours.var(1).mean() + 1e-300) for own in by_value]
    return np.asarray(np.maximum(of_values, np.multiply(of_colours, colours.var(1).any())))


def _turned(matrix: Array, turn: int) -> Array:
    turned = matrix.swapaxes(-1, -2) if turn & TRANSPOSED else matrix
    return turned[..., :: -1 if turn & UPSIDE_DOWN else 1, :: -1 if turn & MIRRORED else 1]


def _turned_back(entry: Entry, turn: int, sample: Path, data: Export) -> Entry:
    size = entry.frame or (_picture(entry.image).size if entry.image else None)
    rows = []
    for label, left, top, right, bottom, ignore in entry.rows:
        width, height = size or FRACTIONS
        x, y = (left / width, right / width), (top / height, bottom / height)
        x, y = (1 - x[1], 1 - x[0]) if turn & MIRRORED else x, (1 - y[1], 1 - y[0]) if turn & UPSIDE_DOWN else y
        x, y = (y, x) if turn & TRANSPOSED else (x, y)
        rows.append((label, x[0], y[0], x[1], y[1], ignore))
    return replace(entry, name=data.name(sample), image=sample, rows=rows, frame=size and FRACTIONS)


def _picture(render: Path) -> Image.Image:
    pixels = read_image(render)[:3]
    levels = pixels if pixels.dtype == np.uint8 else ranked(pixels)
    return Image.fromarray(np.broadcast_to(levels, (3, *levels.shape[1:])).transpose(1, 2, 0))


def _misfit(entry: Entry, sample: Path, turn: int) -> str:
    """Draw the render, the matrix and both in one, and say where that is."""
    assert entry.image
    picture = _picture(entry.image)
    matrix = Image.fromarray(_turned(ranked(read_image(sample)[:1])[0], turn)).resize(picture.size).convert("RGB")
    overlay = cache.root() / "overlays" / f"{sample.stem}.png"
    overlay.parent.mkdir(exist_ok=True)
    Image.fromarray(np.hstack([*map(np.asarray, (picture, matrix, Image.blend(picture, matrix, 0.5)))])).save(overlay)
    return (
        f"{entry.image} does not fit {sample}, however it is flipped or transposed. A render must show the matrix "
        f"alone: no axes, margins, colour bar or cropping. The overlay {overlay} shows both."
    )
