"""How the parts of a walker move along its path, relative to its steady advance."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from radarbench.contract import Array

GRAVITY = 9.81
WALK = (0.0, 0.25, 0.5, 0.75)
TROT = (0.0, 0.5, 0.5, 0.0)
"""When in the stride each of four feet lands."""

TROT_FROM_FROUDE = 0.4
ALONG_LIMB = np.linspace(0.2, 1, 5)
"""Where a limb's scatterers sit, from the joint (0) to the foot or hand (1)."""


@dataclass(frozen=True)
class Gait:
    """A body on the move. Lengths are in metres, and shares are of the torso's RCS.

    Attributes:
        footfalls: When in the stride each foot lands, from 0 to 1.
        duty: The share of the stride for which a foot stands.
        arm_swing: How far the hands swing each way, against the leg on their side. 0 for no arms.
        surge: How far the torso runs ahead and falls back, once with each step.
        nod: The same for the head.
    """

    speed: float
    stride_rate: float
    footfalls: tuple[float, ...]
    duty: float
    leg_share: float
    arm_swing: float = 0.0
    surge: float = 0.0
    nod: float = 0.0

    def scatterers(self, phase: Array) -> tuple[Array, Array]:
        """At these points of the stride, each scatterer's (scatterers, phases) lead; and its share of the RCS."""
        step = np.sin(4 * np.pi * phase)
        leads, shares = [self.surge * step, self.nod * step], [1.0, 0.15]
        limbs = [(self._foot((phase - landing) % 1), self.leg_share) for landing in self.footfalls]
        if self.arm_swing:
            limbs += [(-self.arm_swing * np.cos(2 * np.pi * (phase - landing)), 0.15) for landing in self.footfalls]
        for end, share in limbs:
            leads += [along * end + (1 - along) * leads[0] for along in ALONG_LIMB]
            shares += (share * (1.4 - ALONG_LIMB) / (1.4 - ALONG_LIMB).sum()).tolist()  # a limb tapers
        return np.array(leads), np.array(shares)

    def _foot(self, phase: Array) -> Array:
        """It stands still while the body passes, and then swings a whole stride ahead along a cycloid."""
        swing = ((phase - self.duty) / (1 - self.duty)).clip(0)
        ahead = swing - np.sin(2 * np.pi * swing) / (2 * np.pi)
        return np.asarray(self.speed / self.stride_rate * (self.duty / 2 - phase + ahead))


def stride_rate(speed: float, hip: float) -> float:
    """By dynamic similarity, which holds for two legs and for four: a stride is 2.3 hip heights x Froude^0.3."""
    return float(speed / (2.3 * hip * (speed**2 / (GRAVITY * hip)) ** 0.3))


def human(random: RandomState) -> tuple[Gait, float]:
    """A walker, and the RCS of the torso in m^2. One in five carries something, and hardly swings the arms."""
    hip, speed = random.uniform(0.78, 1.0), random.uniform(0.7, 1.9)
    arms = speed * random.uniform(0.08, 0.18) * (0.15 if random.rand() < 0.2 else 1)
    rate, duty = stride_rate(speed, hip) * random.uniform(0.92, 1.08), 0.68 - 0.06 * speed
    surge = random.uniform(0.012, 0.022)
    return Gait(speed, rate, (0.0, 0.5), duty, random.uniform(0.2, 0.45), arms, surge, surge / 2), (hip / 0.9) ** 2


def animal(random: RandomState) -> tuple[Gait, float]:
    """From a jackal to a cow, walking or trotting, and the RCS of its torso in m^2."""
    hip, froude = random.uniform(0.35, 1.15), np.exp(random.uniform(np.log(0.06), np.log(0.9)))
    speed, trots = np.sqrt(froude * GRAVITY * hip), froude > TROT_FROM_FROUDE
    footfalls = tuple((np.array(TROT if trots else WALK) + random.normal(0, 0.03, 4)).tolist())
    rate, duty = stride_rate(speed, hip) * random.uniform(0.92, 1.08), 0.48 if trots else 0.72 - 0.3 * froude
    surge, nod = hip * random.uniform(0.004, 0.018), hip * random.uniform(0.01, 0.04)
    return Gait(speed, rate, footfalls, duty, random.uniform(0.05, 0.2), 0, surge, nod), (hip / 0.9) ** 2
