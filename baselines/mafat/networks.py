"""The challenge's baseline network, and our reading of the one in "Radar Target Classification (Competition)"."""

import torch
from torch import Tensor, nn

from radarbench import Spec
from radarbench.dsp.arrays import as_complex
from radarbench.dsp.spectrogram import doppler_spectrum, micro_doppler

from ..cnn2d.network import block
from .segments import SegmentClassifier

WINDOW = 32
"""Pulses in each micro-Doppler spectrum."""


class Baseline(SegmentClassifier):
    def __init__(self, spec: Spec, low_snr: float):
        super().__init__(spec, low_snr)
        rows, columns = (((side - 2) // 2 - 2) // 2 for side in (self.pulses - 2, self.bursts))
        self.layers = nn.Sequential(
            *(nn.Conv2d(1, 16, 3), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(16, 32, 3), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Linear(32 * rows * columns, 128), nn.ReLU()),
            *(nn.Linear(128, 32), nn.ReLU()),
            nn.Linear(32, len(spec.classes) - 1),  # the first class's logit is zero: of two, one sigmoid
        )
        for layer in self.layers:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.xavier_normal_(layer.weight)
                nn.init.zeros_(layer.get_parameter("bias"))

    def forward(self, x: Tensor, doppler_burst: Tensor | None = None, snr: Tensor | None = None) -> Tensor:
        """`snr` is taken only so that augmentation knows which segments are strong."""
        return nn.functional.pad(self.layers(marked_spectrogram(x, doppler_burst)[:, None]), (1, 0))


def marked_spectrogram(x: Tensor, doppler_burst: Tensor | None) -> Tensor:
    """The organisers' input: the body's bin set to the image's maximum, and the whole standardised."""
    image = doppler_spectrum(as_complex(x), trim=True)
    if doppler_burst is not None:
        body = torch.arange(image.shape[1], device=x.device)[:, None] == doppler_burst[:, None]
        image = torch.where(body, image.amax((1, 2), keepdim=True), image)
    deviation, mean = torch.std_mean(image, (1, 2), correction=0, keepdim=True)
    return (image - mean) / (deviation + 1e-9)


class Fusion(SegmentClassifier):
    """A CNN on the spectrogram, a CNN and a GRU on the micro-Doppler spectrogram, and the SNR flag."""

    def __init__(self, spec: Spec, low_snr: float):
        super().__init__(spec, low_snr)
        self.coarse = nn.Sequential(block(1, 16, 2), block(16, 32), block(32, 64, 2), block(64, 64))
        self.fine = nn.Sequential(block(1, 16, 2), block(16, 32), block(32, 64, 2), block(64, 64))
        self.listener = nn.GRU(2 * WINDOW, 32, batch_first=True)
        self.strength = nn.Sequential(nn.Linear(1, 4), nn.ReLU())
        self.head = nn.Sequential(nn.Linear(2 * 128 + 32 + 4, 64), nn.ReLU(), nn.Linear(64, len(spec.classes)))

    def forward(self, x: Tensor, doppler_burst: Tensor | None = None, snr: Tensor | None = None) -> Tensor:
        iq = as_complex(x)
        if doppler_burst is not None:  # the body goes to zero Doppler, which leaves the limbs' own motion
            pulse = torch.arange(self.pulses, device=x.device)[:, None]
            iq = iq * torch.exp(-2j * torch.pi / self.pulses * (pulse * doppler_burst[:, None]))
        coarse, fine = (_over_noise(s) for s in (doppler_spectrum(iq), micro_doppler(iq, WINDOW, WINDOW)))
        with torch.autocast(x.device.type, enabled=False):
            pairs = fine[..., : fine.shape[2] // 2 * 2].mT.reshape(len(x), -1, 2 * WINDOW)
            heard = self.listener(pairs)[0].mean(1)
        maps = [cnn(image[:, None]) for cnn, image in ((self.coarse, coarse), (self.fine, fine))]
        seen = [pooled for own in maps for pooled in (own.mean((2, 3)), own.mean(3).amax(2))]
        flag = x.new_full((len(x), 1), 0.5) if snr is None else snr[:, None].float()
        logits: Tensor = self.head(torch.cat([*seen, heard, self.strength(flag)], 1))
        return logits


def _over_noise(level: Tensor) -> Tensor:
    """Tens of dB over the median bin, with zero Doppler in the middle. Dips below the noise carry nothing."""
    floor = level[:, :, ::2].flatten(1).median(1).values[:, None, None]
    return ((level - floor).clamp(min=-3) / 10).roll(level.shape[1] // 2, 1)
