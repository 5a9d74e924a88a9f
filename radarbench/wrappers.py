"""Makes a whole adapter of what a decorated function returns: an estimator or a torch module."""

import inspect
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
        rows = _within_budget(train.y, run)
        *_, (step, last) = getattr(self.estimator, "steps", [("", self.estimator)])
        weighted = {}
        if train.weights is not None and "sample_weight" in inspect.signature(last.fit).parameters:
            weighted = {f"{step}__sample_weight".lstrip("_"): train.weights[rows]}
        self.estimator.fit(self.features(train.x[rows]), train.y[rows], **weighted)
        run.progress(len(rows))

    def features(self, x: Array) -> Array:
        """A row of numbers for each sample."""
        return x.reshape(len(x), -1)

    def predict(self, test: Inputs) -> Array:
        x = self.features(test.x)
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


def _within_budget(y: Array, run: RunContext) -> Array:
    """Every row, or a random choice of as many as the budget allows, in which no class is missing."""
    order = np.random.RandomState(run.seed).permutation(len(y))
    one_of_each = np.isin(np.arange(len(y)), np.unique(y[order], return_index=True)[1])
    return np.sort(order[np.argsort(~one_of_each, kind="stable")][: run.samples])


def wrap(
    name: str, made: Any, kind: Kind | None, spec: Spec, training: Mapping[str, Any], start: Path | str | None
) -> Any:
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
