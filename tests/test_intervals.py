import numpy as np
import pytest
from coverage_study import coverage
from scipy import stats

from radarbench.scoring.bootstrap import Resamples, interval_over_seeds


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    for name, share in coverage(trials=200, resamples=400).items():
        assert 0.90 <= share <= 0.98, name


def test_resamples_follow_from_the_test_set_alone():
    group = np.arange(4).repeat(3)
    counts = Resamples.of(group, "00c0ffee").counts
    assert counts.shape == (1001, 4) and (counts.sum(1) == 4).all() and (counts[0] == 1).all()
    # Stored records are compared resample by resample, so these draws may never change.
    assert counts[1:4].tolist() == [[0, 3, 1, 0], [3, 1, 0, 0], [1, 1, 1, 1]]
    assert (Resamples.of(group, "00c0ffef").counts != counts).any()


def test_without_test_noise_the_interval_over_seeds_is_students():
    values = np.array([0.50, 0.55, 0.47])
    expected = stats.t.interval(0.95, 2, values.mean(), stats.sem(values))
    assert interval_over_seeds(values, np.tile(values[:, None], 1000), 50) == pytest.approx(expected)
