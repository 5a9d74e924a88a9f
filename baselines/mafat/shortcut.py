"""A classifier that never looks at the signal."""

import numpy as np

from radarbench import Cost, InputError, Inputs, RunContext, Samples, Spec
from radarbench.contract import Array


class SnrOnly:
    """How common each class is at high and at low SNR. It is not balanced, which would hide just that."""

    def __init__(self, spec: Spec):
        if "snr" not in spec.aux:
            raise InputError("'snr-only' needs each sample's SNR flag at test time, which this data does not give.")
        self.counts = np.ones((2, len(spec.classes)))

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        rows = np.random.RandomState(run.seed).permutation(len(train.y))[: run.samples]
        np.add.at(self.counts, (_high(train)[rows], train.y[rows]), 1)
        run.progress(len(rows))

    def predict(self, test: Inputs) -> Array:
        return np.asarray(self.counts / self.counts.sum(1, keepdims=True))[_high(test)]

    def cost(self, spec: Spec) -> Cost:
        return Cost(params=self.counts.size, macs=0)


def _high(inputs: Inputs) -> Array:
    return (np.asarray(inputs.aux["snr"]) > 0.5).astype(int)
