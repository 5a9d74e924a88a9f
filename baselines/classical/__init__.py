"""Baselines without a network, for any classification dataset."""

from typing import TYPE_CHECKING, Any

import radarbench as rb

if TYPE_CHECKING:
    from .adapters import Chance, OnRealView


@rb.model("chance", kind="classification", control=True)
def chance(spec: rb.Spec) -> "Chance":
    """Gives every class the same probability."""
    from .adapters import Chance

    return Chance(len(spec.classes))


@rb.model("logistic", kind="classification")
def logistic(spec: rb.Spec, c: float = 1.0) -> "OnRealView":
    """Logistic regression on standardised values."""
    from sklearn.linear_model import LogisticRegression

    return _standardised(
        spec, LogisticRegression(alpha=1 / _positive("c", c), max_iter=300, class_weight=_balance(spec))
    )


@rb.model("knn", kind="classification")
def knn(spec: rb.Spec, k: int = 1, scale: bool = False) -> "OnRealView":
    """The k nearest training samples vote, by Euclidean distance."""
    from .adapters import Neighbours, OnRealView

    voters = Neighbours(int(_positive("k", k)))
    return _standardised(spec, voters) if scale else OnRealView(voters, spec)


@rb.model("svm", kind="classification")
def svm(spec: rb.Spec, c: float = 10.0, components: int = 64) -> "OnRealView":
    """A support vector machine with a Gaussian kernel, on the leading principal components."""
    from sklearn.svm import SVC

    from .adapters import Leading

    machine = SVC(C=_positive("c", c), class_weight=_balance(spec))
    return _standardised(spec, Leading(int(_positive("components", components))), machine)


@rb.model("extra-trees", kind="classification")
def extra_trees(spec: rb.Spec, trees: int = 200) -> "OnRealView":
    """Extremely randomised trees."""
    from sklearn.ensemble import ExtraTreesClassifier

    from .adapters import Forest

    return Forest(ExtraTreesClassifier(int(_positive("trees", trees)), class_weight=_balance(spec)), spec)


def _standardised(spec: rb.Spec, *stages: Any) -> "OnRealView":
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from .adapters import OnRealView

    return OnRealView(make_pipeline(StandardScaler(), *stages), spec)


def _balance(spec: rb.Spec) -> str | None:
    """Where the task gives weights, they balance the classes already."""
    return None if spec.balance else "balanced"


def _positive(name: str, value: float) -> float:
    if value <= 0:
        raise rb.InputError(f"The setting {name}={value} must be above zero.")
    return value
