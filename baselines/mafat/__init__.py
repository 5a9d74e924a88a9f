"""Models for segments of pulse-Doppler I/Q, from the MAFAT Radar Challenge."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

    from .shortcut import SnrOnly


@rb.model("mafat-cnn", kind="classification", batch=16, lr=0.001)
def mafat_cnn(spec: rb.Spec, low_snr: float = 0.25) -> "nn.Module":
    """The organisers' baseline: two convolutions on the spectrogram."""
    from .networks import Baseline

    return Baseline(spec, low_snr)


@rb.model("mafat-fusion", kind="classification", batch=32, lr=0.002)
def mafat_fusion(spec: rb.Spec, low_snr: float = 0.25) -> "nn.Module":
    """Two CNNs, an RNN and the SNR flag, on spectrogram and micro-Doppler."""
    from .networks import Fusion

    return Fusion(spec, low_snr)


@rb.model("snr-only", kind="classification", control=True)
def snr_only(spec: rb.Spec) -> "SnrOnly":
    """Guesses from the SNR flag alone, to show how far that shortcut goes."""
    from .shortcut import SnrOnly

    return SnrOnly(spec)
