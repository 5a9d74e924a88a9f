"""Lets one transform serve NumPy arrays and torch tensors alike, the latter on their own device."""

import sys
from typing import Any, TypeVar

import numpy as np

Values = TypeVar("Values", bound=Any)
"""A NumPy array or a torch tensor. What comes out is of the same sort."""


def library_of(x: Any) -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(x, torch.Tensor) else np


def fft_of(x: Any) -> Any:
    """The FFT functions for `x`. SciPy's keep single precision, and are the faster for it."""
    from scipy import fft

    return fft if library_of(x) is np else library_of(x).fft


def beside(x: Any, constant: Any) -> Any:
    """A real NumPy array as float32, of the same sort as `x` and on its device."""
    single = np.asarray(constant, np.float32)
    return single if library_of(x) is np else library_of(x).as_tensor(single, device=x.device)


def as_complex(x: Values) -> Values:
    """From samples whose last axis is (re, im)."""
    joined: Values = x[..., 0] + 1j * x[..., 1]
    return joined


def decibels(amplitude: Values) -> Values:
    """Of real or complex amplitudes, with a floor far below any measurement in place of minus infinity."""
    level: Values = 20 * library_of(amplitude).log10(abs(amplitude) + 1e-12)
    return level
