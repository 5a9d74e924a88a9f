"""Complex samples as the real numbers that a general-purpose model can learn from."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..spec import PULSES, Spec
from .arrays import as_complex, library_of
from .spectrogram import doppler_spectrum


def real_view[Values: Any](x: Values, spec: Spec) -> Values:
    """(batch, channels, ...) for a batch of `spec`'s samples.

    Real samples of up to two axes are one channel; with more, the first holds the channels. Complex pulses
    become their Doppler spectrum in dB, zero Doppler in the middle, since their raw phase is all but random.
    Other complex samples give three channels: magnitude, real part and imaginary part.
    """
    library = library_of(x)
    if PULSES in spec.axes:
        axis = 1 + spec.axes.index(PULSES)
        x = library.roll(doppler_spectrum(as_complex(x), axis), spec.shape[axis - 1] // 2, axis)
    elif spec.is_complex:
        x = library.stack([abs(as_complex(x)), x[..., 0], x[..., 1]], 1)
    view: Values = x.reshape(x.shape[0], -1, *spec.shape_as_read[-2:])
    return view


def view_shape(spec: Spec) -> tuple[int, ...]:
    """The shape of one sample's real view."""
    return tuple(real_view(np.zeros((1, *spec.shape), np.float32), spec).shape[1:])


def series_shape(spec: Spec, model: str) -> tuple[int, int]:
    """The channels and length of a real view, for a `model` that takes only 1-D samples."""
    if len(shape := view_shape(spec)) != 2:
        raise InputError(f"'{model}' takes 1-D samples, and these have shape {spec.shape_as_read}. Try resnet18.")
    return shape[0], shape[1]
