"""scikit-learn's classifiers, fitted to radar samples of any size and sort."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier

from radarbench import Cost, Inputs, RunContext, Samples, Spec
from radarbench.contract import Array
from radarbench.dsp.views import real_view
from radarbench.wrappers import Estimator

SAMPLES_AT_ONCE = 256


class Chance:
    """Uniform, not the training frequencies: under cross-validation those lean against the test fold."""

    def __init__(self, classes: int):
        self.classes = classes

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        run.progress(0)

    def predict(self, test: Inputs) -> Array:
        return np.full((len(test.x), self.classes), 1 / self.classes)

    def cost(self, spec: Spec) -> Cost:
        return Cost(params=0, macs=0)


class OnRealView(Estimator):
    def __init__(self, estimator: Any, spec: Spec):
        super().__init__(estimator, len(spec.classes))
        self.spec = spec

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        # The cap on iterations is part of the model.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            super().fit(train, val, run)

    def describe(self, view: Array) -> Array:
        """The features of some (samples, channels, ...) real values."""
        return view

    def features(self, x: Array) -> Array:
        chunks = (x[first : first + SAMPLES_AT_ONCE].astype(np.float32) for first in range(0, len(x), SAMPLES_AT_ONCE))
        return np.concatenate([self.describe(real_view(own, self.spec)).reshape(len(own), -1) for own in chunks])


class Forest(OnRealView):
    """Grows on every core, but votes on one: threads would add the votes up in any order."""

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        self.estimator.n_jobs = -1
        super().fit(train, val, run)
        self.estimator.n_jobs = None


class Leading(PCA):  # type: ignore[misc]
    """At most `n_components`: small data has fewer."""

    def fit_transform(self, x: Array, y: Array | None = None) -> Any:
        self.n_components: int = min(self.n_components, *x.shape)
        return super().fit_transform(x)


class Neighbours(KNeighborsClassifier):  # type: ignore[misc]
    """At most `n_neighbors`, by exhaustive search."""

    def fit(self, x: Array, y: Array) -> Any:
        self.set_params(n_neighbors=min(self.n_neighbors, len(x)), algorithm="brute")
        return super().fit(x, y)
