"""Which channels of a pair are whose."""

from radarbench import Cost, InputError, Inputs, RunContext, Samples, Spec
from radarbench.contract import Array

VISIBLE, INFRARED = slice(0, 3), slice(3, 4)


def check_paired(spec: Spec, name: str) -> None:
    if spec.shape[0] != INFRARED.stop:
        raise InputError(
            f"{name} needs visible and infrared pairs (4 channels, not {spec.shape[0]}): --task pedestrians."
        )


class OneSensor:
    def __init__(self, spec: Spec, channels: slice):
        check_paired(spec, "A step that keeps one sensor")
        self.channels = channels

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        """There is nothing to learn."""

    def transform(self, inputs: Inputs) -> Array:
        return inputs.x[:, self.channels]

    def cost(self, spec: Spec) -> Cost:
        return Cost(params=0, macs=0)
