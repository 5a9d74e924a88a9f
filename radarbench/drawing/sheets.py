"""Contact sheets: samples side by side, with true boxes in solid lines and predicted ones dashed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from ..contract import Array, Boxes
from ..dsp.arrays import as_complex, decibels
from ..dsp.spectrogram import doppler_spectrum
from ..spec import PULSES, Spec
from ..text import printable
from .figures import COLOURS, figure

LONGEST_CAPTION = 30


@dataclass(frozen=True)
class Tile:
    """A sample as a model gets it, with boxes in its pixels."""

    x: Array
    caption: str
    truth: Boxes | None = None
    found: Boxes | None = None


def draw_sheet(tiles: Sequence[Tile], spec: Spec, title: str, file: Path, columns: int = 6) -> None:
    wide = 2 if tiles[0].truth is not None and spec.shape[0] == 4 else 1
    columns = min(len(tiles), columns if wide == 1 else 3)
    rows = math.ceil(len(tiles) / columns)
    with figure(file, max(5, 2 * wide * columns), 2.2 * rows + 0.8) as drawn:
        drawn.suptitle(printable(title), wrap=True)
        for number, tile in enumerate(tiles, 1):
            axes = drawn.add_subplot(rows, columns, number)
            lines = (
                line if len(line) <= LONGEST_CAPTION else f"…{line[-LONGEST_CAPTION:]}"
                for line in tile.caption.split("\n")
            )
            axes.set_title(printable("\n".join(lines)), fontsize=7)
            _draw_sample(axes, tile, spec)
        labels = sorted({int(n) for tile in tiles for own in (tile.truth, tile.found) if own for n in own.labels})
        keys = [Patch(color=_colour(label), label=printable(spec.classes[label])) for label in labels]
        if any(tile.found is not None for tile in tiles):
            keys += [Patch(fill=False, label="truth"), Patch(fill=False, linestyle="--", label="predicted")]
        if keys:
            drawn.legend(handles=keys, loc="outside lower center", ncols=min(8, len(keys)))


def _draw_sample(axes: Axes, tile: Tile, spec: Spec) -> None:
    x = tile.x
    if spec.is_complex:
        x = (
            np.fft.fftshift(doppler_spectrum(as_complex(x), 0), 0)
            if spec.axes[0] == PULSES
            else decibels(as_complex(x))
        )
    if x.ndim == 1:
        axes.plot((spec.axes and spec.axes[0].points) or range(len(x)), x, color=COLOURS[0], linewidth=0.8)
        axes.tick_params(labelsize=6)
        return
    axes.set_axis_off()
    if tile.truth is None:
        axes.imshow(x.reshape(-1, x.shape[-1]), "viridis", aspect="auto", interpolation="nearest")
        return
    # Three bytes to a pixel are a colour picture. Any other channels lie side by side.
    colour = x.dtype == np.uint8 and len(x) in (3, 4)
    planes = [x[:3], *(np.stack([own] * 3) for own in x[3:])] if colour else list(x[:4])
    picture = np.concatenate(planes, -1)
    limits = (0, 255) if x.dtype == np.uint8 else (None, None)
    axes.imshow(
        picture.transpose(1, 2, 0) if colour else picture,
        "gray",
        vmin=limits[0],
        vmax=limits[1],
        extent=(0, picture.shape[-1], x.shape[1], 0),
    )
    for shift in range(0, picture.shape[-1], x.shape[2]):
        for boxes, dashes in ((tile.truth, "-"), (tile.found or Boxes([], []), "--")):
            for (x1, y1, x2, y2), label, ignore in zip(boxes.xyxy, boxes.labels, boxes.ignore, strict=True):
                line = {"edgecolor": _colour(label), "linestyle": ":" if ignore else dashes}
                axes.add_patch(Rectangle((x1 + shift, y1), x2 - x1, y2 - y1, fill=False, linewidth=1.1)).set(**line)


def _colour(label: int) -> str:
    """The lightest first, since they lie on dark pictures."""
    return COLOURS[(1, 4, 2, 3, 5, 0, 6)[label % len(COLOURS)]]
