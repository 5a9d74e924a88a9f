"""The classical yardstick for a learned denoiser."""

import numpy as np
from scipy.ndimage import median_filter

from radarbench import Cost, InputError, Inputs, RunContext, Samples, Spec
from radarbench.contract import Array
from radarbench.data.dataset import blank_samples

LARGEST = 31


class Median:
    def __init__(self, size: int):
        if size % 2 == 0 or not 1 <= size <= LARGEST:
            raise InputError(f"median[size={size}]: give an odd size from 1 to {LARGEST}.")
        self.size = size

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        """There is nothing to learn."""

    def transform(self, inputs: Inputs) -> Array:
        filtered = blank_samples(inputs.x.shape, inputs.x.dtype)
        return np.asarray(median_filter(inputs.x, self.size, output=filtered, axes=(2, 3)))

    def cost(self, spec: Spec) -> Cost:
        return Cost(params=0, macs=0, uncounted=["median"])
