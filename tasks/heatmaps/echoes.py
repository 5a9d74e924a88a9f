"""What comes back to the radar: objects' own echoes, their multipath ghosts, and clutter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import RandomState

from radarbench.contract import Array
from radarbench.dsp.fmcw import beat_signal

from .bodies import scatterers_of
from .scene import Track
from .sensor import HEIGHT, RADAR, gain

FAR_SIDE_DB = -13.0
"""A solid object's far faces, which show only through bounces beneath and around it."""

SHADOW_DB = -20.0
FLASH_DB = 6.0
FLASH_WIDTH = np.radians(8)
CLUTTER_POINTS = 60
CLUTTER_SPREAD_DB = 5.0
CLUTTER_STEADY = 0.9


@dataclass(frozen=True)
class Echoes:
    """(frames, scatterers, ...) places, received amplitudes and radial velocities."""

    position: Array
    amplitude: Array
    velocity: Array

    def cubes(self) -> Array:
        return beat_signal(RADAR, self.position, self.amplitude, self.velocity)


def echoes_of(track: Track, others: Sequence[Track], random: RandomState) -> Echoes:
    """The direct echoes of one object, in the shadows of the others."""
    points = scatterers_of(track.sort, track.size, random)
    xy = track.centre[:, None] + track.turned(points.place[:, :2])
    position = np.concatenate([xy, np.broadcast_to(points.place[:, 2:] - HEIGHT, (*xy.shape[:2], 1))], -1)
    outward = xy / np.linalg.norm(xy, axis=-1, keepdims=True)

    level = np.zeros(xy.shape[:2])
    if track.sort.solid:
        incidence = np.arccos(-(track.turned(points.normal) * outward).sum(-1).clip(-1, 1))
        level += np.where(incidence < np.pi / 2, FLASH_DB * np.exp(-((incidence / FLASH_WIDTH) ** 2) / 2), FAR_SIDE_DB)
    for other in others:
        level += SHADOW_DB * other.hides(xy)
    amplitude = (
        np.sqrt(points.rcs) * 10 ** (level / 20) * gain(position) * _fading(level.shape, track.sort.steady, random)
    )
    return Echoes(position, amplitude, track.speed * (track.turned(np.array([[1.0, 0]])) * outward).sum(-1))


def ghosts_of(echoes: Echoes, mirror: Track, loss_db: float) -> list[Echoes]:
    """The echoes that also bounce off the long side of `mirror`, losing `loss_db` at each bounce.

    Bouncing both ways puts a ghost at the mirror image. Bouncing one way puts one at the mean of the two
    ranges, in the direction of either.
    """
    xy = echoes.position[..., :2]
    own, radar = mirror.to_own(xy), mirror.to_own(np.zeros_like(xy))
    side = np.sign(radar[..., 1])
    before, radar_before = (side * place[..., 1] - mirror.size[1] / 2 for place in (own, radar))
    met_at = radar[..., 0] + (own[..., 0] - radar[..., 0]) * radar_before / np.maximum(radar_before + before, 1e-9)
    bounces = (before > 0) & (radar_before > 0) & (np.abs(met_at) < mirror.size[0] / 2)
    if not bounces.any():
        return []
    image = echoes.position.copy()
    image[..., :2] -= (2 * side * before * bounces)[..., None] * mirror.turned(np.array([[0, 1.0]]))

    direct, mirrored = (np.linalg.norm(place, axis=-1, keepdims=True) for place in (echoes.position, image))
    twice = 10 ** (-loss_db / 10) * gain(image) / gain(echoes.position) * bounces
    once = replace(echoes, amplitude=echoes.amplitude * np.sqrt(twice))
    return [
        replace(echoes, position=image, amplitude=echoes.amplitude * twice),
        replace(once, position=image * (direct + mirrored) / (2 * mirrored)),
        replace(once, position=echoes.position * (direct + mirrored) / (2 * direct)),
    ]


def clutter(frames: int, rcs_db: float, random: RandomState) -> Echoes:
    """Stones, kerbs and plants on the ground, with log-normal cross-sections of median `rcs_db`."""
    distance = RADAR.max_range * np.sqrt(random.uniform(0.01, 1, CLUTTER_POINTS))
    azimuth = random.uniform(-np.pi / 2, np.pi / 2, CLUTTER_POINTS)
    place = np.c_[distance * np.sin(azimuth), distance * np.cos(azimuth), np.full(CLUTTER_POINTS, -HEIGHT)]
    size = 10 ** (random.normal(rcs_db, CLUTTER_SPREAD_DB, CLUTTER_POINTS) / 20)
    shape = (frames, CLUTTER_POINTS)
    amplitude = size * gain(place) * _fading(shape, CLUTTER_STEADY, random)
    return Echoes(np.broadcast_to(place, (*shape, 3)), amplitude, np.zeros(shape))


def complex_noise(shape: tuple[int, ...], random: RandomState) -> Array:
    """Circular Gaussian, of unit power."""
    return np.asarray(random.normal(0, np.sqrt(0.5), (*shape, 2)).astype(np.float32).view(np.complex64)[..., 0])


def _fading(shape: tuple[int, ...], steady: float, random: RandomState) -> Array:
    """(frames, scatterers) Rician factors of unit mean power."""
    fixed = np.exp(2j * np.pi * random.rand(shape[1]))
    return np.asarray(np.sqrt(steady) * fixed + np.sqrt(1 - steady) * complex_noise(shape, random))
