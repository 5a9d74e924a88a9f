import os
import time

import numpy as np

import radarbench as rb


@rb.model("guess", kind="classification")
class Guess:
    """The nearest class mean, blurred by `noise`."""

    def __init__(self, noise: float = 0.0, fault: str = "", pause: float = 0.0):
        self.noise, self.fault, self.pause = noise, fault, pause

    def fit(self, train, val, run):
        time.sleep(self.pause)
        if self.fault == "crash":
            os._exit(9)
        if self.fault == "raise":
            raise KeyError("the adapter's own")
        means = np.stack([train.x[train.y == label].mean(0) for label in range(len(run.spec.classes))])
        self.means = means + self.noise * np.random.RandomState(run.seed).normal(size=means.shape)

    def predict(self, test):
        closeness = 1 / (
            1e-9 + np.square(test.x[:, None] - self.means).reshape(len(test.x), len(self.means), -1).sum(2)
        )
        return closeness / closeness.sum(1, keepdims=True)
