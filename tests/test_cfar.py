import numpy as np
import pytest

from radarbench.dsp.cfar import Cfar


@pytest.mark.parametrize("method", ["ca", "os"])
@pytest.mark.parametrize("rate", [0.01, 0.001])
def test_false_alarms_on_pure_noise_are_as_designed_at_any_level_and_at_the_edges(method, rate):
    random, cfar = np.random.RandomState(0), Cfar(method, rate, guard=6)
    maps = [random.exponential(10.0 ** (number % 7), (48, 48)) for number in range(200)]
    alarms = np.array([power > cfar.noise_and_threshold(power)[1] for power in maps])
    for cells in (alarms, alarms[:, :4]):
        assert abs(cells.sum() - rate * cells.size) < 4 * np.sqrt(rate * cells.size)


def test_a_strong_neighbour_masks_a_target_from_ca_but_not_from_os():
    power = np.ones((64, 64))
    power[32, 32], power[32, 40] = 30, 3000
    found = {method: power > Cfar(method, guard=8).noise_and_threshold(power)[1] for method in ("ca", "os")}
    assert np.argwhere(found["ca"]).tolist() == [[32, 40]] and np.argwhere(found["os"]).tolist() == [[32, 32], [32, 40]]


def test_the_detector_finds_and_classifies_bright_objects(cli, boxes_folder):
    assert cli.detect(boxes_folder, "cfar[guard=14]")["metrics"]["map50"]["value"] > 0.9
