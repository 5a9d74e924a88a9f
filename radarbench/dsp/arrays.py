"""Lets one transform serve NumPy arrays and torch tensors alike, the latter on their own device."""

import sys
from functools import cache
from typing import Any

import numpy as np


def library_of(x: Any) -> Any:
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(x, torch.Tensor) else np


def fft_of(x: Any) -> Any:
    """The FFT functions for `x`. SciPy's keep single precision, and are the faster for it."""
    from scipy import fft

    return fft if library_of(x) is np else library_of(x).fft


def beside(x: Any, constant: Any) -> Any:
    """Real numbers, whole numbers or flags, of the same sort as `x` and on its device. Floats become float32."""
    values = np.asarray(constant)
    values = values.astype(np.float32) if values.dtype.kind == "f" else values
    if library_of(x) is np:
        return values
    if x.is_cuda:
        return _kept_on(x.device, values.tobytes(), values.dtype.str, values.shape)
    return library_of(x).as_tensor(values, device=x.device)


@cache
def _kept_on(device: Any, values: bytes, dtype: str, shape: tuple[int, ...]) -> Any:
    """Sent once: a copy would make the host wait, and a CUDA graph reads the same memory at each replay."""
    return sys.modules["torch"].tensor(np.frombuffer(values, dtype).reshape(shape), device=device)


def as_complex[Values: Any](x: Values) -> Values:
    """From samples whose last axis is (re, im)."""
    joined: Values = x[..., 0] + 1j * x[..., 1]
    return joined


def decibels[Values: Any](amplitude: Values) -> Values:
    """Of real or complex amplitudes, with a floor far below any measurement in place of minus infinity."""
    level: Values = 20 * library_of(amplitude).log10(abs(amplitude) + 1e-12)
    return level
