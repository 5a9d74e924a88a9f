import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from radarbench.dsp import fmcw
from radarbench.tasks.heatmaps import sensor

RADAR = sensor.RADAR


def point(distance, degrees, amplitude=1.0, velocity=0.0, chirps=1):
    xy = distance * np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    return xy, fmcw.beat_signal(RADAR, np.array([[*xy, 0]]), np.array([amplitude]), velocity, chirps)


def test_the_sensor_is_the_papers():
    assert RADAR.range_cell == pytest.approx(0.0732, abs=1e-4) and RADAR.max_range == pytest.approx(9.3743)
    assert len(RADAR.antennas) == 3 * 4 and np.degrees(np.arcsin(2 / RADAR.aperture)) == pytest.approx(14.5, abs=0.05)


@settings(max_examples=40)
@given(st.floats(1, 9), st.floats(-60, 60), st.floats(-5, 5))
def test_a_point_target_is_found_within_one_cell(distance, degrees, velocity):
    cube = point(distance, degrees, velocity=velocity, chirps=32)[1]
    power = abs(fmcw.angle_fft(fmcw.doppler_fft(fmcw.range_fft(cube), RADAR), RADAR, 64))
    doppler, angle, cell = np.unravel_index(power.argmax(), power.shape)
    speeds = RADAR.velocities(32)
    assert abs(RADAR.ranges()[cell] - distance) < RADAR.range_cell
    assert abs(fmcw.azimuth_sines(64)[angle] - np.sin(np.radians(degrees))) < 2 / 64
    assert abs(speeds[doppler] - velocity) < speeds[1] - speeds[0]


@pytest.mark.parametrize(("distance", "degrees"), [(2, 0), (3, 40), (5, -30), (8, 12)])
def test_a_point_target_lands_on_its_pixel_at_its_level(distance, degrees):
    xy, cube = point(distance, degrees, amplitude=10 ** (6 / 20))
    power = sensor.GRID.resampler(RADAR, 1024, 256)(fmcw.range_azimuth(cube, RADAR, 1024, 256))
    # The beam is many pixels wide, so its place is its centre of mass; one pixel's peak is luck of the grid.
    row, column = ndimage.center_of_mass(power * (power > power.max() / 2))
    assert np.abs(np.array([column, row]) + 0.5 - sensor.GRID.to_pixels(xy)).max() < 1
    level = np.interp(sensor.heatmaps(cube[None]).max(), (0, 255), sensor.LEVELS_DB)
    assert level == pytest.approx(6, abs=2)


def test_a_target_beyond_the_last_cell_does_not_fold_back():
    assert not point(10, 0)[1].any()


def test_both_movers_of_a_real_capture_are_found(shared):
    raw = np.load(shared / "fmcw-capture" / "doppler_example_1.npy")
    real, imaginary = (part.astype(np.uint16).view(np.int16) for part in (raw.real, raw.imag))
    radar = fmcw.Radar(77.4201e9, 60e12, 2.5e6, 128, 92e-6, transmitters=((0, 0), (4, 0)))
    spectrum = fmcw.doppler_fft(fmcw.range_fft(real + 1j * imaginary), radar)
    speeds = radar.velocities(128)
    power = (abs(spectrum) ** 2).sum(1) * (abs(speeds) > 0.2)[:, None]
    peaks = np.argwhere(power == ndimage.maximum_filter(power, 5))
    strongest = sorted(peaks.tolist(), key=lambda peak: -power[tuple(peak)])[:2]
    found = []
    for doppler, cell in sorted(strongest, key=lambda peak: peak[1]):
        angle = abs(fmcw.angle_fft(spectrum[doppler], radar, 256))[:, cell].argmax()
        found.append((cell, speeds[doppler], np.degrees(np.arcsin(fmcw.azimuth_sines(256)[angle]))))
    assert radar.range_cell == pytest.approx(0.0488, abs=1e-4)
    assert (np.abs(np.array(found) - [(60, 0.58, 7), (61, -0.49, -16)]) <= (0, 0.02, 2)).all(), found
