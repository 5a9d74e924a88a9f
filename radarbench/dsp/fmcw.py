"""An FMCW radar: the beat signal of point scatterers, and the FFT chain from it to heatmaps.

The radar stands at the origin and looks along y, with x to its right and z up. Azimuth and radial velocity are
positive to the right and away. A cube is complex ADC samples as (..., chirps, virtual antennas, samples).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, sparse

from ..contract import Array

LIGHT_SPEED = 299_792_458.0


@dataclass(frozen=True)
class Radar:
    """A time-multiplexed MIMO sensor, in SI units.

    Attributes:
        slope: Of the frequency ramp, in Hz/s.
        samples: Complex samples in a chirp.
        chirp_period: From the start of one transmitter's chirp to that of the next.
        transmitters: Their (x, z) places in half wavelengths, in firing order.
        receivers: Likewise.
    """

    frequency: float
    slope: float
    sample_rate: float
    samples: int
    chirp_period: float
    transmitters: tuple[tuple[int, int], ...] = ((0, 0),)
    receivers: tuple[tuple[int, int], ...] = ((0, 0), (1, 0), (2, 0), (3, 0))

    @property
    def wavelength(self) -> float:
        return LIGHT_SPEED / self.frequency

    @property
    def max_range(self) -> float:
        return LIGHT_SPEED * self.sample_rate / (2 * self.slope)

    @property
    def range_cell(self) -> float:
        return self.max_range / self.samples

    @property
    def loop_period(self) -> float:
        """Between two chirps of the same transmitter."""
        return self.chirp_period * len(self.transmitters)

    @cached_property
    def antennas(self) -> Array:
        """(virtual antennas, 2) places: all receivers for the first transmitter, then for the next."""
        return np.asarray((np.array(self.transmitters)[:, None] + np.array(self.receivers)).reshape(-1, 2))

    @property
    def aperture(self) -> int:
        """The virtual array's width in half wavelengths. It resolves 2 / aperture in the sine of azimuth."""
        return int(np.ptp(self.antennas[:, 0])) + 1

    def ranges(self, bins: int | None = None) -> Array:
        """The range of each bin of `range_fft`."""
        return np.linspace(0, self.max_range, bins or self.samples, endpoint=False)

    def velocities(self, chirps: int) -> Array:
        """The radial velocity of each bin of `doppler_fft`."""
        return np.asarray(fft.fftshift(fft.fftfreq(chirps, self.loop_period)) * self.wavelength / 2)


def azimuth_sines(bins: int) -> Array:
    """The sine of the azimuth of each bin of `angle_fft`."""
    return np.asarray(fft.fftshift(fft.fftfreq(bins, 0.5)))


def beat_signal(
    radar: Radar, position: Array, amplitude: Array, velocity: Array | float = 0.0, chirps: int = 1
) -> Array:
    """The cube that scatterers give, without noise.

    Args:
        position: (..., scatterers, 3) in metres. Those past `max_range` are lost in the receiver's filter.
        amplitude: (..., scatterers) complex, as received.
        velocity: (..., scatterers) radial, in m/s.
    """
    distance = np.linalg.norm(position, axis=-1)
    direction = position[..., [0, 2]] / distance[..., None]
    turn = np.arange(len(radar.antennas)) // len(radar.receivers)
    fired_at = np.arange(chirps)[:, None] * radar.loop_period + turn * radar.chirp_period  # (chirps, antennas)

    moved = np.broadcast_to(velocity, distance.shape)[..., None, None, :] * fired_at[..., None]
    across_array = (radar.antennas @ direction.swapaxes(-1, -2))[..., None, :, :] / 2
    cycles = 2 * (distance[..., None, None, :] + moved) / radar.wavelength + across_array
    echo = (amplitude * (distance < radar.max_range)).astype(np.complex64)[..., None, None, :] * _phasor(cycles % 1)
    beat = (distance / radar.max_range).astype(np.float32)[..., None] * np.arange(radar.samples, dtype=np.float32)
    return np.asarray(echo @ _phasor(beat)[..., None, :, :])


def range_fft(cube: Array, bins: int | None = None) -> Array:
    """Samples to range bins, through a Hann window, scaled so that a scatterer keeps its amplitude."""
    return np.asarray(fft.fft(cube * _hann(cube.shape[-1]), bins))


def doppler_fft(cube: Array, radar: Radar) -> Array:
    """Chirps to velocity bins. The phase that movement adds between transmitters' turns is taken out."""
    chirps = cube.shape[-3]
    spectrum = fft.fftshift(fft.fft(cube * _hann(chirps)[:, None, None], axis=-3), -3)
    delay = np.arange(cube.shape[-2]) // len(radar.receivers) * radar.chirp_period
    return np.asarray(spectrum * _phasor(-2 * np.outer(radar.velocities(chirps), delay) / radar.wavelength)[..., None])


def angle_fft(cube: Array, radar: Radar, bins: int = 64) -> Array:
    """Virtual antennas to azimuth bins, in the horizontal plane. Antennas above one another are averaged."""
    column = radar.antennas[:, 0] - radar.antennas[:, 0].min()
    member = np.arange(radar.aperture)[:, None] == column
    weights = member / np.maximum(member.sum(1, keepdims=True), 1) / member.any(1).sum()
    # Alternating signs centre the spectrum, which spares a copy of it.
    weights = weights * (-1.0) ** np.arange(radar.aperture)[:, None]
    return np.asarray(fft.fft(weights.astype(np.float32) @ cube, bins + bins % 2, axis=-2))


def range_azimuth(cube: Array, radar: Radar, range_bins: int | None = None, angle_bins: int = 64) -> Array:
    """(..., angle bins, range bins) power, averaged over the chirps."""
    spectrum = angle_fft(range_fft(cube, range_bins), radar, angle_bins)
    return np.asarray((spectrum.real**2 + spectrum.imag**2).mean(-3))


@dataclass(frozen=True)
class CartesianGrid:
    """A square top view, `side` metres across, with the radar at the middle of its bottom edge."""

    side: float
    pixels: int

    def to_pixels(self, xy: Array) -> Array:
        """(..., 2) points in metres as (column, row), where the image spans 0 to `pixels`."""
        return np.asarray((xy * (1, -1) / self.side + (0.5, 1)) * self.pixels)

    def resampler(self, radar: Radar, range_bins: int, angle_bins: int) -> "Resampler":
        centres = (np.arange(self.pixels) + 0.5) * self.side / self.pixels
        x, y = (values.ravel() for values in np.meshgrid(centres - self.side / 2, centres[::-1]))
        distance = np.hypot(x, y)
        along, across = distance / radar.max_range * range_bins, (x / distance + 1) / 2 * angle_bins
        (pixel,) = np.nonzero(along < range_bins - 1)
        matrix = sparse.csr_array((len(x), angle_bins * range_bins), dtype=np.float32)
        for near_range in (np.floor(along[pixel]), np.floor(along[pixel]) + 1):
            for near_angle in (np.floor(across[pixel]), np.floor(across[pixel]) + 1):
                weight = (1 - abs(along[pixel] - near_range)) * (1 - abs(across[pixel] - near_angle))
                cell = (near_angle % angle_bins * range_bins + near_range).astype(int)  # the spectrum wraps
                matrix += sparse.csr_array((weight.astype(np.float32), (pixel, cell)), matrix.shape)
        return Resampler(matrix, self.pixels)


@dataclass(frozen=True)
class Resampler:
    """Turns `range_azimuth` maps into Cartesian ones, bilinearly. Pixels past the last range bin are 0."""

    matrix: sparse.csr_array
    pixels: int

    def __call__(self, polar: Array) -> Array:
        flat = polar.reshape(-1, self.matrix.shape[1])
        return np.stack([self.matrix @ one for one in flat]).reshape(*polar.shape[:-2], self.pixels, self.pixels)


def _hann(length: int) -> Array:
    window = np.hanning(length + 2)[1:-1]  # without the zeros at its ends, so that no sample is wasted
    return np.asarray(window / window.sum(), np.float32)


def _phasor(cycles: Array) -> Array:
    """exp(2 pi i cycles), through single-precision sine and cosine, which are many times faster."""
    angle = np.asarray(cycles, np.float32) * np.float32(2 * np.pi)
    phasor = np.empty(angle.shape, np.complex64)
    phasor.real, phasor.imag = np.cos(angle), np.sin(angle)
    return phasor
