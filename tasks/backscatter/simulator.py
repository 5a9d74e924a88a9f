"""The paper's bench: two horns side by side, 40 cm from a mug, a box of screws or an empty table."""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from radarbench import InputError
from radarbench.contract import Array
from radarbench.data.found import Found
from radarbench.dsp.scattering import sphere

FREQUENCIES = 37.5e9 + 40e6 * np.arange(25)
WAVELENGTHS = 299_792_458 / FREQUENCIES
K = 2 * np.pi / WAVELENGTHS
DISTANCE = 0.4
BEAM = np.radians(13.5)
HORN_GAIN = 10 ** (21 / 10)
HORN_MISMATCH = 0.15
"""The share of an arriving wave's amplitude that the horns send back, for a second round trip."""

REPEATS = 3
PLACEMENT = 0.003
TURN = np.radians(3)
"""Standard deviations, in metres and radians, of how an object is put back for a repeat."""

SCREWS = (40, 120)
BOX = (0.08, 0.10, 0.05)
"""Depth, width and height of the filled part, in metres."""

ROOM_DB = -56.0
NOISE_DB = -72.0
"""Of the transmitted power. Objects return about 20 dB more than the empty room."""

READING_ERROR_DB = 0.3
MOST_OBJECTS = 10_000

Echo = Callable[[float], Array]
"""From the angle by which an object is turned to its complex response, the wave's path there left out."""


def simulate(objects: int, seed: int) -> Found:
    """`objects` of each sort, and half as many empty scenes as there are sweeps of one sort."""
    if not 1 <= objects <= MOST_OBJECTS or not 0 <= seed < 2**32:
        raise InputError(f"simulated: objects must be from 1 to {MOST_OBJECTS:,}, and seed from 0 to 2**32 - 1.")
    room = _room(RandomState([seed, 0]))
    sweeps, names = [], []
    for sort, (label, make) in enumerate({"mug": _mug, "screws": _box}.items(), 1):
        for number in range(objects):
            random = RandomState([seed, sort, number])
            echo = make(random)
            for repeat in range(REPEATS):
                path = np.exp(-2j * K * random.normal(DISTANCE, PLACEMENT))
                once = echo(random.normal(0, TURN)) * path
                sweeps.append(_reading(room + once / (1 - HORN_MISMATCH * once), random))
                names.append((label, f"{label}{number:03d}", f"{label}{number:03d}_{repeat}"))
    for number in range(objects * REPEATS // 2):
        sweeps.append(_reading(room, RandomState([seed, 3, number])))
        names.append(("none", f"none{number:03d}", f"none{number:03d}"))
    labels, groups, ids = np.array(names).T
    return Found("simulated", np.array(sweeps), ids, {"label": labels, "group": groups}, frequencies=FREQUENCIES)


def _mug(random: RandomState) -> Echo:
    """The near wall, the far wall seen through it twice, and the handle."""
    radius, height, wall = random.uniform((0.035, 0.08, 0.003), (0.048, 0.12, 0.006))
    reflected, passed = _slab(random.uniform(5, 7) * (1 - 1j * random.uniform(0.01, 0.03)), wall)
    handle_at, handle = random.uniform(0, 2 * np.pi), 0.5 * sphere(0.006, WAVELENGTHS)
    # Geometrical optics for a spherical wave. The height counts only up to one Fresnel zone.
    zone = np.minimum(height, np.sqrt(WAVELENGTHS * DISTANCE / 2))
    near, far = (zone * np.sqrt(K * radius / (1 + sign * radius / DISTANCE)) for sign in (1, -1))

    def echo(turn: float) -> Array:
        depth, side = (radius + 0.025) * np.cos(handle_at + turn), (radius + 0.025) * np.sin(handle_at + turn)
        hidden = passed**2 if depth > 0 and abs(side) < radius else 1
        walls = _point(near, -radius, 0) + 1j * passed**2 * _point(far, radius, 0)
        return np.asarray(reflected * walls + hidden * _point(handle, depth, side))

    return echo


def _box(random: RandomState) -> Echo:
    """The cardboard face, and screws that glint at random and shade those behind them."""
    count = random.randint(*SCREWS)
    depth, side, up = (np.array(BOX) * random.uniform(-0.5, 0.5, (count, 3))).T[..., None]
    length, slant = random.uniform(0.015, 0.04, (count, 1)), np.arcsin(random.uniform(-1, 1, (count, 1)))
    head = sphere(random.uniform(0.003, 0.004), WAVELENGTHS)
    free_path = np.prod(BOX) / (count * 1e-4)  # each screw blocks a square centimetre
    shade = np.exp(-(depth + BOX[0] / 2) / free_path)
    detour = random.exponential(free_path, (count, 1))  # by way of its neighbours
    reflected, passed = _slab(1.8 - 0.1j, 0.0005)
    askew = random.normal(0, np.radians(5))

    def echo(turn: float) -> Array:
        shank = length * np.sqrt(K * 0.002) * np.sinc(2 * length * np.sin(slant + turn) / WAVELENGTHS)
        glints = shade * (head + shank) * np.exp(-2j * K * detour)
        screws = _point(glints, depth + side * turn, np.hypot(side, up))
        face = np.sqrt(np.pi) * DISTANCE * np.exp(-4 * np.log(2) * ((askew + turn) / BEAM) ** 2)
        return np.asarray(passed**2 * screws.sum(0) + reflected * _point(face, -BOX[0] / 2, 0))

    return echo


def _point(root_rcs: Array | float, depth: Array | float, off_axis: Array | float) -> Array:
    """The radar equation in amplitude, for a scatterer this far behind and beside the object's place."""
    distance = np.hypot(DISTANCE + depth, off_axis)
    gain = HORN_GAIN * np.exp(-4 * np.log(2) * (off_axis / distance / BEAM) ** 2)
    phase = np.exp(-2j * K * (distance - DISTANCE))
    return np.asarray(gain * WAVELENGTHS * root_rcs / (4 * np.pi) ** 1.5 / distance**2 * phase)


def _slab(permittivity: complex, thickness: float) -> tuple[Array, Array]:
    """What a dielectric wall reflects and lets through, echoes inside it included."""
    index = np.sqrt(permittivity)
    face, crossing = (1 - index) / (1 + index), np.exp(-1j * K * index * thickness)
    inside = 1 - (face * crossing) ** 2
    return face * (1 - crossing**2) / inside, (1 - face**2) * crossing * np.exp(1j * K * thickness) / inside


def _room(random: RandomState) -> Array:
    """Crosstalk between the horns, the table's edge and far walls: the same in every sweep."""
    paths = np.exp(-2j * (np.outer(K, np.r_[0.05, 0.3, random.uniform(0.5, 3.5, 6)]) + np.pi * random.rand(8)))
    levels = np.r_[1, 0.5, [0.15] * 6]
    return np.asarray(10 ** (ROOM_DB / 20) * paths @ levels / np.linalg.norm(levels))


def _reading(response: Array, random: RandomState) -> Array:
    noise = 10 ** (NOISE_DB / 20) * (random.normal(0, np.sqrt(0.5), (len(K), 2)) @ [1, 1j])
    return np.asarray((response + noise) * 10 ** (random.normal(0, READING_ERROR_DB, len(K)) / 20))
