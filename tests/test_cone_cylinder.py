import numpy as np
import pandas as pd
import pytest
import pywt
import torch

import radarbench as rb
from radarbench.dsp.arrays import decibels
from radarbench.dsp.scattering import disc, frustum, mantle, sphere
from radarbench.dsp.wavelets import OMEGA, scales_for, scalogram

WAVELENGTH = 3e8 / 850e6


@pytest.mark.parametrize(
    ("small", "large", "height", "wavelength", "dbsm"),
    [
        (1, 1, 10, WAVELENGTH, 32.505),
        (1, 1.0001, 10, WAVELENGTH, 32.505),
        (0, 1, 10, WAVELENGTH, 29.048),
        (0.09, 0.125, 1, 299_792_458 / 4.5e9, 10.058),
        (0.02057, 0.05753, 0.20945, 3e8 / 9.5e9, -4.560),
    ],
)
def test_specular_flashes_equal_the_closed_forms(small, large, height, wavelength, dbsm):
    aspect = np.array([np.pi / 2 + np.arctan((large - small) / height)])
    assert decibels(frustum(small, large, height, aspect, wavelength))[0] == pytest.approx(dbsm, abs=0.1)


@pytest.mark.parametrize(("tilt", "dbsm"), [(1, 16.637), (2, 10.616), (10, -3.385), (45, -17.020)])
def test_a_cylinders_lobes_are_its_two_rims_in_phase(tilt, dbsm):
    """The textbook envelope is one rim's echo. At the height where the two add, the mantle has twice its amplitude."""
    height = WAVELENGTH / (4 * np.sin(np.radians(tilt)))
    assert decibels(mantle(1, 1, height, np.radians([90 - tilt]), WAVELENGTH) / 2)[0] == pytest.approx(dbsm, abs=0.1)


def test_a_disc_and_the_first_nulls():
    assert decibels(frustum(1, 1, 10, np.zeros(1), WAVELENGTH))[0] == pytest.approx(29.981, abs=0.1)
    degrees = np.arange(0, 1.5, 0.001)
    assert degrees[np.abs(frustum(1, 1, 10, np.radians(90 - degrees), WAVELENGTH)).argmin()] == pytest.approx(
        1.011, abs=0.005
    )
    assert 6 * degrees[np.abs(disc(1, np.radians(6 * degrees), WAVELENGTH)).argmin()] == pytest.approx(6.178, abs=0.01)


def test_a_sphere_follows_the_mie_series():
    sizes = np.array([0.1, 0.5, 1, 2, 5, 10, 100, 1.028, 1.743])
    wanted = [0.000898, 0.529576, 3.637567, 1.008143, 1.168837, 0.929230, 0.999025, 3.65495, 0.28504]
    assert [abs(sphere(1, 2 * np.pi / size)) ** 2 / np.pi for size in sizes] == pytest.approx(wanted, rel=1e-3)


def test_the_scalogram_equals_pywavelets_in_numpy_and_in_torch():
    time = np.arange(701)
    series = (3 * np.sin(time / 4) + np.sin(time**2 / 4000)).astype(np.float32)[None]
    scales = scales_for(701, 32)[8:20]
    theirs = np.abs(pywt.cwt(series[0], scales, f"cmor2.0-{OMEGA / 2 / np.pi}")[0]) * 2 / np.sqrt(scales)[:, None]
    ours = scalogram(series, scales)
    assert np.abs(ours[0] - theirs)[:, 200:500].max() < 0.1 and ours[0, :, 200:500].max() > 2.5
    assert np.allclose(scalogram(torch.from_numpy(series), scales), ours, atol=1e-4)


@pytest.mark.parametrize("header", ["Column{n}", "{n}", "{shape}_{n}", None])
def test_gen_data_has_a_column_for_each_series(cli, header):
    simulated = rb.load_data("cone-cylinder", "simulated[bodies=10,histories=2]")
    order = np.argsort(-simulated.y, kind="stable")[:: -1 if header == "{shape}_{n}" else 1]
    shapes = np.array(simulated.spec.classes)[simulated.y[order]]
    names = [(header or "{n}").format(n=n, shape=shape.title()) for n, shape in enumerate(shapes, 1)]
    pd.DataFrame(simulated.x[order].T, columns=names).to_csv("gen_data.csv", index=False, header=bool(header))
    dataset = rb.load_data("cone-cylinder", data="gen_data.csv")
    assert np.array_equal(dataset.x, simulated.x[order]) and np.array_equal(dataset.y, simulated.y[order])
    assert (dataset.spec.classes, dataset.spec.positive) == (("cone", "cylinder"), "cone")
    (record,) = cli.json("run", "--task", "cone-cylinder", "--data", "gen_data.csv", "--model", "knn")
    assert np.allclose(
        rb.predict(record["path"], "gen_data.csv").p_cone, rb.load(record["path"]).predict(dataset.x)[:, 0]
    )


def test_the_snr_tag_is_the_mean_echo_over_the_noise():
    dataset = rb.load_data("cone-cylinder", "simulated[bodies=10,histories=2]")
    assert np.allclose((10 ** (dataset.x / 10)).mean(1), 1 + 10 ** (dataset.tags["snr"] / 10), rtol=0.15)


def test_a_default_that_is_written_out_is_the_same_data(cli):
    line = ("run", "--task", "cone-cylinder", "--model", "chance", "--dataset")
    (plain,) = cli.json(*line, "simulated[bodies=12]")
    (spelt,) = cli.json(*line, "simulated[bodies=12,snr_db=[-20,-10,0,10,20,30.0]]")
    assert plain["id"] == spelt["id"] and cli.json("verify", plain["id"])[0]["rescored"]
