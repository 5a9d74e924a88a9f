"""Spectrograms and scalograms of a whole dataset, against a loop over SciPy and PyWavelets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radarbench.dsp.spectrogram import doppler_spectrum
from radarbench.dsp.wavelets import OMEGA, scales_for, scalogram

from .measuring import against, call

BATCH = 64


def spectrograms(folder: Path) -> Iterator[str]:
    from scipy.signal import spectrogram

    iq = np.random.RandomState(3).normal(size=(6000, 128, 64)).astype(np.float32).view(np.complex64)
    options = {
        "window": np.hanning(128),
        "noverlap": 0,
        "detrend": False,
        "return_onesided": False,
        "mode": "magnitude",
    }
    own = call(lambda: [doppler_spectrum(iq[first : first + BATCH]) for first in range(0, len(iq), BATCH)])
    peer = call(lambda: [20 * np.log10(spectrogram(one.T.ravel(), **options)[2]) for one in iq])
    yield against("Spectrograms of 6,000 segments (SciPy)", own, peer, 5)


def scalograms(folder: Path) -> Iterator[str]:
    import pywt

    series, scales = np.random.RandomState(4).normal(size=(1000, 701)).astype(np.float32), scales_for(701, 32)
    own = call(lambda: [scalogram(series[first : first + BATCH], scales) for first in range(0, len(series), BATCH)])
    peer = call(
        lambda: [abs(pywt.cwt(one, scales, f"cmor2.0-{OMEGA / (2 * np.pi)}", method="fft")[0]) for one in series],
        1,
        traced=False,
    )
    yield against("Scalograms of 1,000 series (PyWavelets)", own, peer, 5)


CASES = (spectrograms, scalograms)
