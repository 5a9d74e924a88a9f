"""Monostatic echoes of perfect conductors, as complex amplitudes whose squared magnitude is the RCS in m^2."""

from functools import cache

import numpy as np
from scipy.special import j1, spherical_jn, spherical_yn

from ..contract import Array


def frustum(small: float, large: float, height: float, aspect: Array, wavelength: float) -> Array:
    """A closed frustum with these two radii, by physical optics; a cone has `small` 0, a cylinder equal radii.

    `aspect` is in radians from the axis, 0 facing the large end. The phase is that of the axis's middle.
    """
    delay = np.exp(2j * np.pi / wavelength * height * np.cos(aspect))
    ends = disc(large, aspect, wavelength) * delay + disc(small, np.pi - aspect, wavelength) / delay
    return np.asarray(ends + mantle(small, large, height, aspect, wavelength))


def disc(radius: float, aspect: Array, wavelength: float) -> Array:
    """One face of a flat disc, which is dark from behind."""
    x = 4 * np.pi / wavelength * radius * np.abs(np.sin(aspect)) + 1e-12
    return np.asarray(np.sqrt(4 * np.pi) / wavelength * np.pi * radius**2 * np.cos(aspect).clip(0) * 2 * j1(x) / x)


def mantle(small: float, large: float, height: float, aspect: Array, wavelength: float) -> Array:
    """A frustum's curved side: integrated exactly along the slant, and by quadrature around the lit arc."""
    k, flare, middle = 2 * np.pi / wavelength, large - small, (large + small) / 2
    sine, cosine = np.sin(aspect)[..., None], np.cos(aspect)[..., None]
    lit = np.arccos(np.clip(flare * cosine / (height * sine + 1e-300), -1, 1))
    nodes, weights = _quadrature(16 + int(1.2 * k * large))
    across = sine * np.cos(lit * nodes)
    facing = height * across - flare * cosine  # the slant's length times the cosine of incidence
    half = k * (flare * across + height * cosine)
    along = middle * np.sinc(half / np.pi) + 0.5j * flare * spherical_jn(1, np.abs(half)) * np.sign(half)
    around = (facing * along * np.exp(2j * k * middle * across)) @ weights
    return np.asarray(np.sqrt(4 * np.pi) / wavelength * 2 * lit[..., 0] * around)


def sphere(radius: float, wavelength: Array) -> Array:
    """By the Mie series, which holds at any size."""
    size = 2 * np.pi * radius / np.asarray(wavelength)[..., None]
    n = np.arange(1, int(size.max() + 4 * size.max() ** (1 / 3)) + 4)
    bessel, hankel = (
        [spherical_jn(n, size, slope) + imaginary * spherical_yn(n, size, slope) for slope in (False, True)]
        for imaginary in (0, -1j)
    )
    electric = (bessel[0] + size * bessel[1]) / (hankel[0] + size * hankel[1])
    series = ((-1.0) ** n * (2 * n + 1) * (electric - bessel[0] / hankel[0])).sum(-1)
    return np.asarray(np.sqrt(np.pi) * radius * series / size[..., 0])


@cache
def _quadrature(count: int) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2
