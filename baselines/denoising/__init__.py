"""Steps that clean images, for use in front of any detector."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from .adversarial import Pix2Pix
    from .filters import Median

PAPER = rb.Citation(
    "Image-to-Image Translation with Conditional Adversarial Networks",
    "Isola, Phillip and others",
    2017,
    "https://arxiv.org/abs/1611.07004",
)


@rb.step("pix2pix", kind="detection", cite=PAPER)
def pix2pix(
    spec: rb.Spec, width: int = 32, levels: int = 5, batch: int = 8, lr: float = 0.002, weights: str = ""
) -> "Pix2Pix":
    """A U-Net trained against a patch discriminator, on noisy and clean pairs."""
    from pathlib import Path

    from radarbench.training.loop import Recipe

    from .adversarial import Pix2Pix
    from .networks import Generator

    if width < 1 or not 2 <= levels <= 8 or batch < 2 or not lr > 0:
        raise rb.InputError("pix2pix: give a width from 1, 2 to 8 levels, a batch from 2 and an lr above 0.")
    return Pix2Pix(Generator(spec.shape[0], width, levels), spec, Recipe(batch, lr), Path(weights) if weights else None)


@rb.step("median", kind="detection")
def median(size: int = 3) -> "Median":
    """A median filter over square windows."""
    from .filters import Median

    return Median(size)
