"""Street scenes drawn from simple shapes, each with a colour and a temperature, as two sensors would see them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import RandomState
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

from radarbench import Boxes, Dataset, InputError
from radarbench.contract import Array
from radarbench.scoring.miss_rate import LIGHT

from . import SPEC

SIDE, FINE = SPEC.shape[-1], 2
FRAMES = 5
MOST_SCENES = 20_000
LEAST_HEIGHT = 16
"""Pixels. Smaller people, and those cut by the border, are regions to ignore."""

NIGHT_LIGHT = 0.02
FOG_TRANSMISSION = (0.03, 0.15)
READ_NOISE, INFRARED_NOISE = 1.5, 3.0
BODY_CONTRAST, CROSSOVER_CONTRAST = (35, 80), (-4, 4)
"""In grey levels of the infrared image."""

Paint = tuple[int, int, int, int]
"""Red, green, blue and warmth."""


@dataclass(frozen=True)
class Walker:
    x: float
    feet: float
    height: float
    speed: float
    phase: float
    paints: tuple[Paint, Paint, Paint]


def simulate(scenes: int, night: float, fog: float, crossover: float, seed: int) -> Dataset:
    if (
        not 1 <= scenes <= MOST_SCENES
        or not 0 <= seed < 2**32
        or min(night, fog, crossover, 1 - night, 1 - fog - crossover) < 0
    ):
        raise InputError(
            f"simulated: give 1 to {MOST_SCENES:,} scenes, a seed from 0, and shares from 0 to 1, of which fog and "
            "crossover add up to at most 1."
        )
    x, y, blinded = np.empty((scenes * FRAMES, *SPEC.shape), np.uint8), [], []
    for number in range(scenes):
        random = RandomState([seed, number])
        by_day = random.choice(["fog", "crossover", "clear"], p=[fog, crossover, 1 - fog - crossover])
        blinded.append("dark" if random.rand() < night else by_day)
        street, walkers, lit = _scene(blinded[-1], random)
        for frame in range(FRAMES):
            canvas = street.copy()
            y.append(_draw_walkers(canvas, walkers, frame))
            x[number * FRAMES + frame] = _sensed(canvas, lit, random)
    groups, weather = np.repeat([f"scene{n:04d}" for n in range(scenes)], FRAMES), np.repeat(blinded, FRAMES)
    ids = np.array([f"{group}_{row % FRAMES}" for row, group in enumerate(groups)])
    tags = {LIGHT: np.where(weather == "dark", "night", "day"), "condition": weather}
    return Dataset(spec=SPEC, x=x, y=y, ids=ids, groups=groups, tags=tags)


def _scene(condition: str, random: RandomState) -> tuple[Image.Image, list[Walker], tuple[Array, float]]:
    """The empty street, who walks on it, and its light: what reaches each pixel, and the veil of any fog."""
    ambient, horizon = random.uniform(60, 110), random.uniform(0.3, 0.5) * SIDE

    def paint(warmth: float, low: int = 20, high: int = 235) -> Paint:
        red, green, blue = random.randint(low, high, 3).tolist()
        return red, green, blue, int(np.clip(ambient + warmth, 0, 255))

    street = Image.new("RGBA", (SIDE * FINE,) * 2, paint(-40, 150))
    draw = ImageDraw.Draw(street)

    def block(x: float, bottom: float, width: float, height: float, own: Paint, radius: float = 0) -> None:
        draw.rounded_rectangle([FINE * v for v in (x, bottom - height, x + width, bottom)], FINE * radius, own)

    for _ in range(8):  # houses
        block(
            random.uniform(-20, SIDE),
            horizon,
            random.uniform(15, 50),
            random.uniform(15, 50),
            paint(random.normal(0, 12)),
        )
    block(0, SIDE, SIDE, SIDE - horizon, paint(0, 80, 130))
    for bottom in np.sort(random.uniform(horizon + 5, SIDE, 7)):  # posts, bins and cars, some of them warm
        size, (wide, tall) = 0.6 * (bottom - horizon) + 10, [(0.1, 1.3), (0.35, 0.7), (1.6, 0.6)][random.randint(3)]
        block(
            random.uniform(-10, SIDE),
            bottom,
            size * wide,
            size * tall,
            paint(random.choice([8, 50]) * random.rand()),
            2,
        )

    walkers = []
    for feet in np.sort(random.uniform(horizon + 5, SIDE - 2, random.randint(5))):
        warmth = random.uniform(*CROSSOVER_CONTRAST if condition == "crossover" else BODY_CONTRAST)
        paints = paint(0.8 * warmth, 10, 120), paint(0.7 * warmth), paint(1.2 * warmth, 110, 220)
        height = (0.6 * (feet - horizon) + 10) * random.uniform(0.9, 1.1)
        walkers.append(
            Walker(random.uniform(10, SIDE - 10), feet, height, random.normal(0, 0.1), random.rand(), paints)
        )

    lamp = np.exp(-np.square(np.indices((SIDE, SIDE)) - random.uniform(0, SIDE, (2, 1, 1))).sum(0) / (2 * 15**2))
    through = random.uniform(*FOG_TRANSMISSION) if condition == "fog" else 1.0
    light = NIGHT_LIGHT + 0.5 * lamp * (random.rand() < 0.5) if condition == "dark" else np.full_like(lamp, through)
    texture = gaussian_filter(random.normal(0, 25, (SIDE * FINE, SIDE * FINE, 4)), (1.5, 1.5, 0))
    textured = Image.fromarray((np.asarray(street) + texture).clip(0, 255).astype(np.uint8))
    return textured, walkers, (light, 190 * (1 - through))


def _draw_walkers(canvas: Image.Image, walkers: list[Walker], frame: int) -> Boxes:
    draw, corners = ImageDraw.Draw(canvas), []
    for walker in (replace(own, x=own.x + own.speed * own.height * frame) for own in walkers):
        legs, coat, skin = walker.paints
        swing = 0.15 * np.sin(2 * np.pi * (walker.phase + 0.3 * frame))
        # Each limb's two ends and thickness, in heights from between the feet.
        limbs = [((0.0, 0.5, side * swing, 0.0), 0.09, legs) for side in (-1, 1)]
        limbs += [((side * 0.08, 0.8, side * (0.1 + abs(swing) / 2), 0.48), 0.06, coat) for side in (-1, 1)]
        origin, scale = FINE * np.array([walker.x, walker.feet] * 2), FINE * walker.height * np.array([1, -1] * 2)
        for ends, thickness, own in [*limbs, ((0, 0.84, 0, 0.46), 0.2, coat)]:
            draw.line((origin + scale * ends).tolist(), own, max(1, round(thickness * scale[0])))
        draw.ellipse((origin + scale * (-0.07, 1, 0.07, 0.84)).tolist(), skin)
        corners.append((origin + scale * (-0.205, 1, 0.205, 0)) / FINE)
    xyxy = np.array(corners).reshape(-1, 4)
    inside = xyxy.clip(0, SIDE)
    ignore = (inside != xyxy).any(1) | (xyxy[:, 3] - xyxy[:, 1] < LEAST_HEIGHT)
    return Boxes(inside, np.zeros(len(xyxy)), ignore=ignore)[np.flatnonzero((inside[:, 2:] > inside[:, :2]).all(1))]


def _sensed(canvas: Image.Image, lit: tuple[Array, float], random: RandomState) -> Array:
    planes = np.stack([np.asarray(band.reduce(FINE), np.float32) for band in canvas.split()])
    light = planes[:3] * lit[0] + lit[1]
    visible = light + random.normal(0, 1, light.shape) * np.sqrt(READ_NOISE**2 + light / 25)
    infrared = gaussian_filter(planes[3], 0.8) + random.normal(0, INFRARED_NOISE, (SIDE, SIDE))
    return np.asarray(np.r_[visible, infrared[None]].round().clip(0, 255), np.uint8)
