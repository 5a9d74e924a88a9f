"""Recordings of simulated scenes, as the dataset of the heatmaps task."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from radarbench import Axis, Boxes, Dataset, InputError, Spec
from radarbench.contract import Array

from .bodies import SORTS
from .echoes import clutter, complex_noise, echoes_of, ghosts_of
from .scene import Track, make_scene
from .sensor import GRID, LEVELS_DB, heatmaps, noise_gain

FRAMES = 15
SNR_SPREAD_DB = 7.5
MOST_RECORDINGS = 10_000

SPEC = Spec(
    shape=(1, GRID.pixels, GRID.pixels),
    classes=tuple(SORTS),
    axes=(Axis("channel"), Axis("y", "m", (GRID.side, 0.0)), Axis("x", "m", (-GRID.side / 2, GRID.side / 2))),
    dtype="uint8",
    units="dB",
    value_range=LEVELS_DB,
    # A pixel is a fixed distance, and blur and level follow from the place, so no zoom is physical.
    flips=("x",),
    shift=0.04,
)


@dataclass(frozen=True)
class Recording:
    tracks: list[Track]
    snr_db: float
    noisy: Array
    clean: Array


def simulate(recordings: int, snr_db: float, clutter_dbsm: float, bounce_loss_db: float, seed: int) -> Dataset:
    if not 1 <= recordings <= MOST_RECORDINGS or not 0 <= seed < 2**32:
        raise InputError(f"simulated: recordings must be from 1 to {MOST_RECORDINGS:,}, and seed from 0 to 2**32 - 1.")
    made = [
        _record(number % len(SORTS), snr_db, clutter_dbsm, bounce_loss_db, RandomState([seed, number]))
        for number in range(recordings)
    ]
    names = np.array([f"rec{number:04d}" for number in range(recordings)])
    mean_range = [np.linalg.norm([track.centre for track in one.tracks], axis=-1).mean(0) for one in made]
    return Dataset(
        spec=SPEC,
        x=np.concatenate([one.noisy for one in made]),
        clean=np.concatenate([one.clean for one in made]),
        y=[
            Boxes(xyxy, [track.label for track in one.tracks])
            for one in made
            for xyxy in np.stack([track.boxes() for track in one.tracks], 1)
        ],
        ids=np.array([f"{name}_{frame:02d}" for name in names for frame in range(FRAMES)]),
        groups=names.repeat(FRAMES),
        tags={
            "snr": np.repeat([one.snr_db for one in made], FRAMES).round(1),
            "range": np.concatenate(mean_range).round(2),
        },
    )


def _record(label: int, snr_db: float, clutter_dbsm: float, bounce_loss_db: float, random: RandomState) -> Recording:
    tracks = make_scene(label, FRAMES, random)
    snr_db += random.uniform(-SNR_SPREAD_DB, SNR_SPREAD_DB)
    direct, unwanted = [], [clutter(FRAMES, clutter_dbsm, random)]
    for track in tracks:
        others = [other for other in tracks if other is not track]
        direct.append(echoes_of(track, others, random))
        for mirror in (other for other in others if other.sort.solid):
            unwanted += ghosts_of(direct[-1], mirror, bounce_loss_db)
    clean, rest = (np.sum([echoes.cubes() for echoes in part], 0) for part in (direct, unwanted))
    noise = complex_noise(clean.shape, random) * float(np.sqrt(10 ** (-snr_db / 10) / noise_gain()))
    return Recording(tracks, snr_db, heatmaps(clean + rest + noise), heatmaps(clean))
