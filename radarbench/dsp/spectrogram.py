"""Doppler spectra of bursts of pulses, for a whole batch at once."""

from typing import Any

import numpy as np

from .arrays import beside, decibels, fft_of


def doppler_spectrum[Values: Any](iq: Values, axis: int = 1, trim: bool = False) -> Values:
    """The Hann-weighted spectrum of complex pulses along `axis`, in dB, with zero Doppler in bin 0.

    `trim` drops the first and last pulse, whose weight is zero, so that there are two bins fewer.
    """
    pulses = iq.swapaxes(axis, -1)
    weighted = pulses * beside(iq, np.hanning(int(pulses.shape[-1])))
    level: Values = decibels(fft_of(iq).fft(weighted[..., 1:-1] if trim else weighted)).swapaxes(axis, -1)
    return level


def micro_doppler[Values: Any](iq: Values, window: int, hop: int) -> Values:
    """Spectra of short windows within each burst, which show fast limbs: (batch, window, steps), in dB.

    `iq` is (batch, pulses, bursts). No window spans two bursts, which need not be coherent with each other.
    """
    starts = np.arange(0, int(iq.shape[1]) - window + 1, hop)
    frames = iq.swapaxes(1, 2)[:, :, beside(iq, starts[:, None] + np.arange(window))]
    level: Values = doppler_spectrum(frames, -1).reshape(iq.shape[0], -1, window).swapaxes(1, 2)
    return level
