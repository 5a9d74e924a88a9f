"""Makes a whole adapter of what a decorated function returns: an estimator or a torch module."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .contract import Array, Inputs, RunContext, Samples
from .errors import InputError
from .spec import Kind, Spec


class Estimator:
    """A scikit-learn classifier on flattened samples. One fit counts as seeing each sample once."""

    def __init__(self, estimator: Any, classes: int):
        self.estimator, self.classes = estimator, classes

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        unseeded = [k for k, v in self.estimator.get_params().items() if k.endswith("random_state") and v is None]
        self.estimator.set_params(**dict.fromkeys(unseeded, run.seed))
        x, y = train.x, train.y
        if len(y) > run.samples:
            within_budget = np.random.RandomState(run.seed).permutation(len(y))[: run.samples]
            x, y = x[within_budget], y[within_budget]
        self.estimator.fit(x.reshape(len(x), -1), y)
        run.progress(len(y))

    def predict(self, test: Inputs) -> Array:
        x = test.x.reshape(len(test.x), -1)
        known = self.estimator.classes_
        probabilities = np.zeros((len(x), self.classes))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, known] = self.estimator.predict_proba(x)
        elif hasattr(self.estimator, "decision_function"):
            from scipy.special import softmax

            margin = self.estimator.decision_function(x)
            probabilities[:, known] = softmax(np.c_[np.zeros(len(x)), margin] if margin.ndim == 1 else margin, 1)
        else:
            probabilities[np.arange(len(x)), self.estimator.predict(x)] = 1
        return probabilities


def wrap(name: str, made: Any, kind: Kind | None, spec: Spec, training: Mapping[str, Any], start: Path | None) -> Any:
    """The adapter for `made`. `training` holds those of the training loop's settings that are set."""
    torch = sys.modules.get("torch")  # no module can exist before torch has been imported
    if torch and isinstance(made, torch.nn.Module) and kind:
        from .training.classification import TorchClassifier
        from .training.detection import TorchDetector
        from .training.loop import Recipe

        recipe = Recipe(**{key: value for key, value in training.items() if key != "weights"})
        return (TorchDetector if kind == "detection" else TorchClassifier)(made, spec, recipe, start)
    if training:
        raise InputError(f"'{name}' is not a torch model, so it takes no setting '{min(training)}'.")
    if hasattr(made, "get_params") and kind == "classification":
        return Estimator(made, len(spec.classes))
    return made
