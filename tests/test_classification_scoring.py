import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from radarbench.scoring.classification import ClassificationScorer


def random_answers(seed, classes, samples=40):
    random = np.random.RandomState(seed)
    truth = np.r_[np.arange(classes), random.randint(classes, size=samples - classes)]
    votes = random.randint(1, 5, (samples, classes)) + 2 * np.eye(classes)[truth] * random.randint(2, size=(samples, 1))
    return truth, votes / votes.sum(1, keepdims=True), random.randint(1, 4, samples)


@given(st.integers(0, 2**31), st.integers(2, 5))
def test_metrics_equal_scikit_learn(seed, classes):
    truth, probabilities, weights = random_answers(seed, classes)
    figures = ClassificationScorer(truth, probabilities, 1 if classes == 2 else None).weighted(weights[None] + 0.0)
    predicted, weighted = probabilities.argmax(1), {"sample_weight": weights}
    averaged = {"average": "binary" if classes == 2 else "macro", "zero_division": 0, **weighted}
    ranked = probabilities[:, 1] if classes == 2 else probabilities
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted, **weighted),
        "precision": metrics.precision_score(truth, predicted, **averaged),
        "recall": metrics.recall_score(truth, predicted, **averaged),
        "f1": metrics.f1_score(truth, predicted, **averaged),
        "roc_auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr", **weighted),
    }
    if classes == 2:
        false_alarms, detected, _ = metrics.roc_curve(truth, ranked, drop_intermediate=False, **weighted)
        expected |= {f"pd_at_{n}pct": detected[false_alarms <= n / 100].max() for n in (1, 5, 10)}
    assert set(expected) == set(figures.overall)
    assert {name: figures.overall[name][0] for name in expected} == pytest.approx(expected, abs=1e-12)


def test_auc_is_the_mean_over_folds():
    truth, probabilities, _ = random_answers(0, 2)
    folds = np.arange(len(truth)) % 3
    each = [metrics.roc_auc_score(truth[folds == n], probabilities[folds == n, 1]) for n in range(3)]
    assert ClassificationScorer(truth, probabilities, folds=folds).plain()["roc_auc"] == pytest.approx(np.mean(each))


def test_one_class_has_no_auc():
    assert np.isnan(ClassificationScorer(np.array([0, 0]), np.array([[0.9, 0.1], [0.3, 0.7]])).plain()["roc_auc"])
