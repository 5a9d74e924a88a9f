"""Tracks of people and animals before a pulse-Doppler radar, as the dataset of the mafat task."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState
from scipy import fft

from radarbench import Dataset, InputError
from radarbench.contract import Array
from radarbench.data.dataset import blank_samples

from . import SPEC
from .gait import Gait, animal, human

WAVELENGTH = 0.03
PULSE_RATE = 1280.0
PULSES, BURSTS = SPEC.shape_as_read
INTEGRATION_GAIN = np.hanning(PULSES).sum() ** 2 / (np.hanning(PULSES) ** 2).sum()
PHASES = np.linspace(0, 1, 4097)
"""The points of one stride at which the body's echo is computed."""

REFERENCE_RANGE = 400.0
HIGH_SNR_FROM_DB = 14.0
LONGEST_TRACK = 8
WIDEST_HEADING = np.radians(65)
MOST_TRACKS = 50_000


@dataclass(frozen=True)
class Site:
    """`wind` is the clutter's spread in m/s; `clutter_db` is added to the setting; ranges are in metres."""

    humans: float
    wind: float
    clutter_db: float
    human_range: tuple[float, float]
    animal_range: tuple[float, float]
    split: str


STAGED, WILD, ANYWHERE = (300.0, 1100.0), (400.0, 1900.0), (350.0, 1800.0)
# As in the challenge, training has sites without people, and its people are mostly near and so strong.
SITES = (
    *(Site(0.6, wind, level, STAGED, WILD, "train") for wind, level in ((0.03, -5), (0.1, 0), (0.05, 5), (0.15, -8))),
    *(Site(0.0, wind, level, STAGED, WILD, "train") for wind, level in ((0.08, 8), (0.04, -10))),
    *(
        Site(0.5, wind, level, ANYWHERE, ANYWHERE, "test")
        for wind, level in ((0.02, 10), (0.06, -3), (0.12, 4), (0.18, -6))
    ),
)
TRACKS_IN_TURN = (0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)


def simulate(tracks: int, snr_db: float, clutter_db: float, seed: int) -> Dataset:
    """`snr_db` is that of 1 m^2 at 400 m, in its Doppler bin; `clutter_db` is the ground's, likewise."""
    if not 2 * len(TRACKS_IN_TURN) <= tracks <= MOST_TRACKS or not 0 <= seed < 2**32:
        raise InputError(f"simulated: tracks must be from 32 to {MOST_TRACKS:,}, and seed from 0 to 2**32 - 1.")
    lengths = RandomState([seed, 0]).randint(1, LONGEST_TRACK + 1, tracks)
    sites = np.resize(TRACKS_IN_TURN, tracks)
    x, bursts = blank_samples((int(lengths.sum()), *SPEC.shape)), []
    y, snr = np.zeros(tracks, int), []
    for number, own in enumerate(np.split(x, np.cumsum(lengths)[:-1])):
        random, site = RandomState([seed, 1, number]), SITES[sites[number]]
        y[number] = random.rand() < site.humans
        gait, rcs = (human if y[number] else animal)(random)
        distance = random.uniform(*(site.human_range if y[number] else site.animal_range))
        snr.append(snr_db + 10 * np.log10(rcs * (REFERENCE_RANGE / distance) ** 4) + random.normal(0, 2, len(own)))
        heading = random.uniform(-WIDEST_HEADING, WIDEST_HEADING) + np.pi * random.randint(2)
        echo, doppler = walker_echo(gait, heading, len(own) * BURSTS * PULSES, random)
        strength = np.interp(np.linspace(-0.5, len(own) - 0.5, len(echo)), np.arange(len(own)), 10 ** (snr[-1] / 20))
        iq = echo * strength / np.sqrt(INTEGRATION_GAIN) + _surroundings(site, clutter_db, len(echo), random)
        own[:] = iq.astype(np.complex64).view(np.float32).reshape(-1, BURSTS, PULSES, 2).swapaxes(1, 2)
        tracked = doppler.reshape(-1, BURSTS, PULSES).mean(2) / PULSE_RATE * PULSES
        bursts.append((tracked + random.normal(0, 0.5, tracked.shape)).round().astype(np.int16) % PULSES)
    names = np.array([f"track{number:05d}" for number in range(tracks)])
    high = np.concatenate(snr) >= HIGH_SNR_FROM_DB
    return Dataset(
        spec=SPEC,
        x=x,
        y=y.repeat(lengths),
        ids=np.array([f"{name}_{part}" for name, length in zip(names, lengths, strict=True) for part in range(length)]),
        groups=names.repeat(lengths),
        splits=np.array([SITES[site].split for site in sites]).repeat(lengths),
        tags={"snr": np.where(high, "high", "low"), "site": (sites + 1).repeat(lengths)},
        aux={"snr": high.astype(np.float32), "doppler_burst": np.concatenate(bursts)},
    )


def walker_echo(gait: Gait, heading: float, pulses: int, random: RandomState) -> tuple[Array, Array]:
    """The echo of a body whose torso has unit RCS, and its steady Doppler shift in Hz, at each pulse.

    `heading` is in radians from straight at the radar. The pace wanders by a few percent.
    """
    to_phase, time = 4 * np.pi / WAVELENGTH * np.cos(heading), np.arange(pulses) / PULSE_RATE
    pace = 1 + 0.05 * np.sin(2 * np.pi * (time / random.uniform(4, 12) + random.rand()))
    strides = np.cumsum(pace) * gait.stride_rate / PULSE_RATE
    leads, shares = gait.scatterers(PHASES)
    angles = (to_phase * leads + random.uniform(0, 2 * np.pi, (len(leads), 1))).astype(np.float32)
    body = np.sqrt(shares) @ np.cos(angles) + 1j * (np.sqrt(shares) @ np.sin(angles))
    advance = np.exp(1j * to_phase * gait.speed / gait.stride_rate * strides)
    return np.interp((strides + random.rand()) % 1, PHASES, body) * advance, to_phase * gait.speed * pace / (2 * np.pi)


def _surroundings(site: Site, clutter_db: float, pulses: int, random: RandomState) -> Array:
    """Unit noise, fixed ground, and a tenth as much wind-blown clutter with an exponential spectrum."""
    power = 10 ** ((clutter_db + site.clutter_db + random.normal(0, 3)) / 10) / INTEGRATION_GAIN
    speeds = np.abs(fft.fftfreq(pulses, 1 / PULSE_RATE)) * WAVELENGTH / 2
    blown = np.exp(-speeds / (site.wind * random.uniform(0.7, 1.4)))
    white = random.normal(0, np.sqrt(0.5), 2 * pulses).view(complex)
    moving = fft.ifft(white * np.sqrt(1 + 0.1 * power * blown / blown.mean()), norm="ortho")
    return np.asarray(moving + np.sqrt(power) * np.exp(2j * np.pi * random.rand()))
