from dataclasses import replace

import numpy as np
import pytest
from oracles import stored_predictions
from sklearn import metrics

import radarbench as rb
from radarbench import registry

GENERAL = ["logistic", "knn", "svm", "extra-trees[trees=20]", "resnet18[batch=16]"]
SMALL = {
    "mafat": "simulated[tracks=160]",
    "backscatter": "simulated",
    "cone-cylinder": "simulated[bodies=40,histories=3]",
}


def easy_set(shape, complex_values):
    """Saved with a given split: the second class is stronger in the first half of its last axis."""
    random = np.random.RandomState(0)
    y = np.arange(120) % 2
    x = random.normal(3, 0.5, (120, *shape)) + 3 * np.multiply.outer(
        y, np.broadcast_to(np.arange(shape[-1]) < shape[-1] / 2, shape)
    )
    x = x * np.exp(1j * random.uniform(0, 1, x.shape)) if complex_values else x
    np.savez("easy.npz", x=x, y=y, split=np.repeat(["train", "val", "test"], [80, 20, 20]))
    return x[100:], y[100:]


def assert_learns(model, shape, complex_values, epochs=5):
    x, y = easy_set(shape, complex_values)
    (record,) = rb.run("range-doppler", model, data="easy.npz", epochs=epochs, quiet=True)
    assert record.metrics["roc_auc"].value > 0.95
    stored = np.array(stored_predictions(record.to_json())["probabilities"])
    assert np.allclose(rb.load(record).predict(x), stored, atol=1e-5)
    assert record.metrics["accuracy"].value == metrics.accuracy_score(y, stored.argmax(1))
    return record


@pytest.mark.parametrize(
    ("shape", "complex_values"), [((20,), False), ((20,), True), ((6, 10), False), ((6, 10), True)]
)
@pytest.mark.parametrize("model", GENERAL)
def test_baselines_learn_any_sort_of_sample_and_reload(model, shape, complex_values):
    assert_learns(model, shape, complex_values, epochs=3)


@pytest.mark.parametrize(
    ("model", "shape", "complex_values"),
    [
        ("cnn1d", (25,), False),
        ("cnn1d", (6,), True),
        ("cnn2d[batch=8]", (11, 61), False),
        ("lstm", (40,), False),
        ("wavelet-svm", (64,), False),
        ("squeezenet", (64,), False),
        ("mafat-cnn", (32, 16), True),
        ("mafat-fusion[batch=8]", (32, 16), True),
    ],
)
def test_the_papers_models_learn_and_reload(model, shape, complex_values):
    cost = assert_learns(model, shape, complex_values).cost
    assert not any(word in name for name in cost.uncounted for word in ("lstm", "gru", "conv", "linear"))


@pytest.mark.parametrize(
    ("task", "model"),
    [("mafat", "cnn1d"), ("backscatter", "mafat-cnn"), ("backscatter", "snr-only"), ("backscatter", "cnn2d")],
)
def test_a_model_that_cannot_take_the_samples_says_so(cli, task, model):
    assert "takes" in (message := cli.refusal("cost", "--task", task, "--model", model)) or "needs" in message


def test_chance_scores_exactly_chance(cli):
    (record,) = cli.json("run", "--task", "backscatter", "--model", "chance")
    assert record["metrics"]["roc_auc"]["value"] == record["metrics"]["balanced_accuracy"]["value"] == 0.5


def test_a_test_split_of_one_class_has_no_auc_and_says_why(cli):
    x, y = np.random.RandomState(0).normal(size=(60, 5)), np.r_[np.arange(50) % 2, np.zeros(10)]
    np.savez("one.npz", x=x, y=y, split=np.repeat(["train", "test"], [50, 10]))
    (record,) = cli.json("run", "--task", "mafat", "--data", "one.npz", "--model", "logistic")
    assert record["metrics"]["roc_auc"] == {
        "value": None,
        "low": None,
        "high": None,
        "reason": "the samples are all of one class",
    }
    assert "no score" in cli("leaderboard", "--task", "mafat").out


def shuffled_aucs(task, dataset, shuffles=20):
    """A cheap model's test ROC-AUC, each time with the labels dealt anew to the groups."""
    names, first, group = np.unique(dataset.groups, return_index=True, return_inverse=True)

    def read(path, seed: int = 0):
        return replace(dataset, y=np.random.RandomState(seed).permutation(dataset.y[first])[group], tags=balance)

    balance = {name: dataset.tags[name] for name in dataset.spec.balance}
    card = rb.Card(name := f"shuffled-{len(names)}", task, "", read=read)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(registry.datasets(task).entries, name, card)
        runs = [rb.run(task, "knn[k=5]", dataset=f"{name}[seed={n}]", data=".", quiet=True) for n in range(shuffles)]
    return np.array([record.metrics["roc_auc"].value for (record,) in runs])


@pytest.mark.parametrize("task", SMALL)
def test_shuffled_labels_score_chance(task):
    aucs = shuffled_aucs(task, rb.load_data(task, SMALL[task]))
    assert abs(aucs.mean() - 0.5) < 3 * aucs.std(ddof=1) / np.sqrt(len(aucs))


@pytest.mark.parametrize(
    ("task", "version", "statistics"),
    [
        ("mafat", 1, [2.88007, 3.28858, 2.96225]),
        ("backscatter", 1, [4.06324, 2.48605, 3.27362]),
        ("cone-cylinder", 1, [6.89012, 6.98586, 6.97058]),
    ],
)
def test_a_simulator_changes_only_with_its_version(task, version, statistics):
    dataset = rb.load_data(task, SMALL[task])
    magnitudes = np.abs(dataset.x, dtype=float)
    found = [magnitudes[dataset.y == 0].mean(), magnitudes[dataset.y == 1].mean(), magnitudes.std()]
    assert registry.datasets(task).get("simulated").version == version
    assert found == pytest.approx(statistics, rel=1e-4)
