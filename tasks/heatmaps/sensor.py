"""The paper's sensor (its Table 2), and the heatmaps that it makes."""

from functools import cache

import numpy as np

from radarbench.contract import Array
from radarbench.dsp.fmcw import LIGHT_SPEED, CartesianGrid, Radar, Resampler, range_azimuth

MAX_RANGE = 9.3743
SAMPLE_RATE = 2.5e6
FRAME_RATE = 4.0
HEIGHT = 0.8
"""Metres above the ground."""

RADAR = Radar(
    frequency=77e9,
    slope=LIGHT_SPEED * SAMPLE_RATE / (2 * MAX_RANGE),
    sample_rate=SAMPLE_RATE,
    samples=128,
    chirp_period=60e-6,
    # The third transmitter is raised, which leaves eight places in azimuth: the table's 14.5 degrees.
    transmitters=((0, 0), (4, 0), (2, 1)),
)
GRID = CartesianGrid(side=MAX_RANGE, pixels=100)
RANGE_BINS, ANGLE_BINS = 256, 64

REFERENCE_RANGE = 5.0
LEVELS_DB = (-45.0, 35.0)
"""What 0 and 255 stand for. 0 dB is the echo of one square metre, straight ahead at the reference range."""


def gain(position: Array) -> Array:
    """The received amplitude of one square metre at (..., 3) places: the radar equation, with patch antennas."""
    distance = np.linalg.norm(position, axis=-1)
    return np.asarray((REFERENCE_RANGE / distance) ** 2 * (position[..., 1] / distance).clip(0))


@cache
def noise_gain() -> float:
    """The mean power in a heatmap of noise that has unit power in each ADC sample."""
    impulses = np.eye(len(RADAR.antennas) * RADAR.samples, dtype=np.complex64)
    cubes = impulses.reshape(-1, 1, len(RADAR.antennas), RADAR.samples)
    return float(range_azimuth(cubes, RADAR, angle_bins=RADAR.aperture).sum(0, float).mean())


def heatmaps(cubes: Array) -> Array:
    """(frames, 1, 100, 100) uint8 log-power from the frames' cubes."""
    power = _resampler()(range_azimuth(cubes, RADAR, RANGE_BINS, ANGLE_BINS))
    low, high = LEVELS_DB
    level = (10 * np.log10(power + 1e-12) - low) * (255 / (high - low))
    return np.asarray(level.round().clip(0, 255).astype(np.uint8)[:, None])


@cache
def _resampler() -> Resampler:
    return GRID.resampler(RADAR, RANGE_BINS, ANGLE_BINS)
