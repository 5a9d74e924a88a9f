"""The continuous Morlet wavelet transform, for a whole batch at once."""

import math
from typing import Any

import numpy as np

from ..contract import Array
from .arrays import beside, fft_of, library_of

OMEGA = 6.0
"""The wavelet is exp(i OMEGA t - t^2 / 2), so its period is 2 pi / OMEGA times its scale."""

SHORTEST_PERIOD = 3.0


def scales_for(length: int, count: int) -> Array:
    """`count` scales in equal ratios, whose periods run from 3 samples to a third of the series."""
    return np.geomspace(SHORTEST_PERIOD, max(length / 3, 2 * SHORTEST_PERIOD), count) * OMEGA / (2 * math.pi)


def scalogram[Values: Any](series: Values, scales: Array) -> Values:
    """(batch, scales, time) magnitudes of real (batch, time) series, each extended by its mirror image.

    A sinusoid reads as its amplitude at its own scale, whatever its frequency.
    """
    library, fft, length = library_of(series), fft_of(series), int(series.shape[1])
    size = 2 ** math.ceil(math.log2(1.4 * length))  # room between the two ends, which the FFT joins
    before = (size - length) // 2
    extended = series[:, beside(series, np.pad(np.arange(length), (before, size - length - before), "symmetric"))]
    response = 2 * np.exp(-0.5 * (scales[:, None] * 2 * math.pi * np.fft.rfftfreq(size) - OMEGA) ** 2)
    spectrum = fft.rfft(extended)[:, None] * beside(series, response * (response > 1e-7))
    magnitude: Values = library.abs(fft.ifft(spectrum, size)[..., before : before + length])
    return magnitude
