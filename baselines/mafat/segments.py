"""What the networks for (pulses, bursts) I/Q segments share: their check of the input, and their augmentation."""

import torch
from torch import Tensor

from radarbench import InputError, Spec
from radarbench.dsp.arrays import as_complex
from radarbench.dsp.spectrogram import doppler_spectrum
from radarbench.training.classification import Classifier

SMALLEST = (32, 16)
LEAST_RISE_DB, MOST_RISE_DB = 3.0, 12.0


class SegmentClassifier(Classifier):
    """`forward` may take `doppler_burst`, the body's Doppler bin in each burst, and `snr`, 1 for high and 0 for low.

    Args:
        low_snr: The share of high-SNR training segments to which noise is added.
    """

    def __init__(self, spec: Spec, low_snr: float):
        super().__init__()
        shape = spec.shape_as_read
        if not spec.is_complex or len(shape) != 2 or shape[0] < SMALLEST[0] or shape[1] < SMALLEST[1]:
            raise InputError(f"This model takes complex (pulses, bursts) of at least {SMALLEST}, not {spec.shape}.")
        if not 0 <= low_snr <= 1:
            raise InputError(f"low_snr={low_snr}: give a share from 0 to 1.")
        self.pulses, self.bursts = shape
        self.low_snr = low_snr

    def augment(self, x: Tensor, aux: dict[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
        """Have half of the targets move the other way, and synthesise low SNR."""
        reverse, weaken, rise = torch.rand(3, len(x), device=x.device)
        sign = torch.where(reverse < 0.5, -1, 1)
        x = x * torch.stack([torch.ones_like(sign), sign], 1)[:, None, None]  # the conjugate mirrors Doppler
        weaken = (weaken < self.low_snr) * aux.get("snr", torch.ones_like(weaken))
        # The median bin is noise. That of complex noise is ln 2 of its mean, and Hann's weights pass 3/8 of it.
        floor_db = doppler_spectrum(as_complex(x[:, :, ::4])).flatten(1).median(1).values
        noise = 10 ** (floor_db / 10) / (0.693 * 0.375 * self.pulses)
        added = weaken * noise * (10 ** ((LEAST_RISE_DB + rise * (MOST_RISE_DB - LEAST_RISE_DB)) / 10) - 1)
        x = x + (added / 2).sqrt()[:, None, None, None] * torch.randn_like(x)
        if "snr" in aux:
            aux = aux | {"snr": aux["snr"] - weaken}
        if "doppler_burst" in aux:
            aux = aux | {"doppler_burst": aux["doppler_burst"] * sign[:, None] % self.pulses}
        return x, aux
