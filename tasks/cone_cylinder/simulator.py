"""Conducting cones and cylinders that rock about broadside, as the dataset of the cone-cylinder task."""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from radarbench import Dataset, InputError
from radarbench.contract import Array
from radarbench.dsp.arrays import decibels
from radarbench.dsp.scattering import frustum

from . import SPEC

WAVELENGTH = 3e8 / 850e6
RADIUS = (0.3, 1.5)
HEIGHT = (2.0, 10.0)
MEAN_TILT = (-20.0, 20.0)
SWING = (20.0, 70.0)
"""Degrees. The tilt is the angle from broadside."""

CYCLES = (0.5, 3.0)
TILTS = np.linspace(-90, 90, 1441)
"""Where the echo is computed: eight points to the narrowest lobe."""

MOST_SERIES = 1_000_000


def simulate(bodies: int, histories: int, snr_db: Sequence[float], seed: int) -> Dataset:
    if bodies < 2 or not 1 <= histories <= MOST_SERIES / bodies or not snr_db or not 0 <= seed < 2**32:
        raise InputError(
            f"simulated: give at least 2 bodies, 1 history and 1 SNR, at most {MOST_SERIES:,} series, "
            "and a seed from 0 to 2**32 - 1."
        )
    y = np.arange(bodies) % 2
    # Dealt in turn within each class, so that the SNR says nothing about it.
    snr = np.array(snr_db, float)[(np.arange(bodies)[:, None] // 2 * histories + np.arange(histories)) % len(snr_db)]
    x = [_returns(SPEC.classes[y[number]], snr[number], RandomState([seed, number])) for number in range(bodies)]
    names = np.array([f"body{number:04d}" for number in range(bodies)])
    return Dataset(
        spec=SPEC,
        x=np.concatenate(x),
        y=y.repeat(histories),
        ids=np.array([f"{name}_{history:02d}" for name in names for history in range(histories)]),
        groups=names.repeat(histories),
        tags={"snr": snr.ravel()},
    )


def _returns(shape: str, snr_db: Array, random: RandomState) -> Array:
    """One body's (histories, time) returns in dB over the noise. The SNR is that of the mean echo power."""
    radius, height = random.uniform(*RADIUS), random.uniform(*HEIGHT)
    echo = frustum(radius * (shape == "cylinder"), radius, height, np.radians(90 - TILTS), WAVELENGTH)
    mean, swing, cycles, start = (
        random.uniform(*span, (len(snr_db), 1)) for span in (MEAN_TILT, SWING, CYCLES, (0.0, 1.0))
    )
    tilt = mean + swing * np.sin(2 * np.pi * (cycles * np.linspace(0, 1, SPEC.shape[0]) + start))
    signal = np.interp(tilt, TILTS, echo)
    signal *= 10 ** (snr_db[:, None] / 20) / np.sqrt(np.mean(np.abs(signal) ** 2, 1, keepdims=True))
    noise = random.normal(0, np.sqrt(0.5), (2, *signal.shape))
    return np.asarray(decibels(signal + noise[0] + 1j * noise[1]))
