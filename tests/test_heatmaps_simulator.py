import numpy as np
import pytest

import radarbench as rb
from radarbench.data.splits import make_split
from radarbench.tasks.heatmaps import bodies, echoes, scene, sensor


@pytest.fixture(scope="module")
def dataset():
    return rb.load_data("heatmaps", size=100)


def decibels(x):
    return np.interp(x, (0, 255), sensor.LEVELS_DB)


def test_version_1_is_frozen(dataset):
    """If this fails, the samples have changed: raise the simulator's version."""
    assert rb.registry.datasets("heatmaps").get("simulated").version == 1
    assert dataset.x.shape == dataset.clean.shape == (4125, 1, 100, 100)
    assert np.bincount(np.concatenate([boxes.labels for boxes in dataset.y])).tolist() == [2250, 1800, 1755, 1470, 2655]
    figures = [
        dataset.x.mean(),
        dataset.x.std(),
        dataset.clean.mean(),
        np.concatenate([b.xyxy for b in dataset.y]).mean(),
    ]
    assert figures == pytest.approx([49.026, 31.015, 27.804, 49.614], abs=0.01)


def test_recordings_are_groups_and_at_least_50_are_tested(dataset):
    (fold,) = make_split(dataset).folds
    train, val, test = (set(dataset.groups[rows]) for rows in (fold.train, fold.val, fold.test))
    assert len(test) >= 50 and len(train) + len(val) + len(test) == len(set(dataset.groups)) == 275
    assert set(dataset.tags) == {"snr", "range"}


def test_the_strongest_echo_lies_in_a_box(dataset):
    for image, boxes in zip(dataset.clean[::15, 0], dataset.y[::15], strict=True):
        peak = np.array(np.unravel_index(image.argmax(), image.shape))[::-1] + 0.5
        assert ((boxes.xyxy[:, :2] - 1 <= peak) & (peak <= boxes.xyxy[:, 2:] + 1)).all(1).any()


def test_the_noise_floor_is_where_the_snr_tag_says():
    quiet = rb.load_data("heatmaps", "simulated[recordings=5,snr_db=20,clutter_dbsm=-99,bounce_loss_db=99]", size=100)
    power = 10 ** (decibels(quiet.x) / 10)
    for rows in np.split(np.arange(75), 5):
        empty = (quiet.clean[rows] == 0) & (quiet.x[rows] > 0)
        assert 10 * np.log10(power[rows][empty].mean()) == pytest.approx(-quiet.tags["snr"][rows[0]], abs=0.5)


def standing(name, size, centre, heading):
    return scene.Track(0, bodies.SORTS[name], np.array(size), 0.0, np.array([centre]), np.array([heading]))


def test_a_wall_mirrors_what_is_before_it_and_hides_what_is_behind():
    wall = standing("wall", (4, 0.2), (2.1, 4), np.pi / 2)  # its near face is the line x = 2
    source = echoes.Echoes(np.array([[[1.0, 6, 0], [1, 1, 0]]]), np.ones((1, 2)), np.zeros((1, 2)))
    twice, once, _ = echoes.ghosts_of(source, wall, loss_db=6)
    np.testing.assert_allclose(twice.position[0, 0], [3, 6, 0], atol=1e-9)
    assert np.linalg.norm(once.position[0, 0]) == pytest.approx((np.hypot(1, 6) + np.hypot(3, 6)) / 2)
    assert 0 < twice.amplitude[0, 0] < once.amplitude[0, 0] < 10 ** (-6 / 20)
    assert twice.amplitude[0, 1] == 0  # this ray would meet the line short of the wall
    assert wall.hides(np.array([[[3.0, 6], [1, 6], [3, 1]]])).tolist() == [[True, False, False]]
