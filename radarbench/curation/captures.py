"""`data heatmaps`: raw ADC samples become heatmaps to label."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from PIL import Image

from ..contract import Array
from ..data import cache
from ..data.arrays import read_array
from ..data.found import Wanted
from ..data.members import member_at
from ..dsp import fmcw
from ..errors import InputError, unknown
from ..spec import Axis

View = Literal["range-azimuth", "range-doppler", "cartesian"]
ANGLE_BINS = 64
RENDER_SIDE = 512
SHOWN_DB = 60


def make_heatmaps(
    capture: str | Path,
    out: str | Path,
    *,
    frequency_ghz: float,
    slope_mhz_us: float,
    sample_rate_ksps: float,
    chirp_us: float,
    tx: int = 1,
    rx: int = 4,
    view: View = "range-azimuth",
    pixels: int = 128,
    remove_static: bool = False,
) -> int:
    """Write each frame as a matrix in dB and as a colour render, and give their number.

    `capture` holds complex samples as ([frames,] chirps, tx * rx antennas, samples), the antennas half a wavelength
    apart in a row. `chirp_us` is idle plus ramp time.
    """
    from matplotlib import colormaps

    file, folder = Path(capture).expanduser(), Path(out).expanduser().absolute()
    if view not in get_args(View):
        raise unknown("view", view, get_args(View))
    if not all(0 < figure < np.inf for figure in (frequency_ghz, slope_mhz_us, sample_rate_ksps, chirp_us, tx, rx)):
        raise InputError("Every chirp setting must be above zero.")
    if not 16 <= pixels <= 2048:
        raise InputError(f"--pixels {pixels}: give 16 to 2048.")
    frames = _frames(file, tx * rx if view != "range-doppler" else None)
    if frames.shape[2] != tx * rx:  # one antenna's chirps, which still come a whole turn of the transmitters apart
        chirp_us, tx, rx = chirp_us * tx, 1, frames.shape[2]
    antennas = tuple((number * rx, 0) for number in range(tx)), tuple((number, 0) for number in range(rx))
    chirp = (frequency_ghz * 1e9, slope_mhz_us * 1e12, sample_rate_ksps * 1e3, frames.shape[3], chirp_us * 1e-6)
    power_of, axes = _view(fmcw.Radar(*chirp, *antennas), view, frames.shape[1], pixels)
    wrapped = all(own.min() >= 0 and 2**15 <= own.max() < 2**16 for own in (frames[0].real, frames[0].imag))

    with cache.new_folder(folder) as draft:
        (draft / "matrices").mkdir()
        (draft / "renders").mkdir()
        for number, frame in enumerate(frames):
            if not np.isfinite(frame).all():
                raise InputError(f"{file}: frame {number} holds NaN or infinite values.")
            cube = _signed(frame.real) + 1j * _signed(frame.imag) if wrapped else frame
            power = power_of(cube - cube.mean(0) if remove_static else cube)
            level = 10 * np.log10(np.maximum(power, power[power > 0].min(initial=max(power.max(), 1e-30))))
            name = f"{file.stem}_{number:05d}"
            np.save(draft / "matrices" / f"{name}.npy", level.astype(np.float32))
            low = max(level.min(), level.max() - SHOWN_DB)
            colours = colormaps["viridis"]((level - low) / (level.max() - low + 1e-9), bytes=True)[..., :3]
            zoom = np.maximum(1, RENDER_SIDE // np.array(level.shape))
            Image.fromarray(colours.repeat(zoom[0], 0).repeat(zoom[1], 1)).save(draft / "renders" / f"{name}.png")
        described = {"units": "dB", "rows": asdict(axes[0]), "columns": asdict(axes[1])}
        (draft / "axes.json").write_text(json.dumps(described, indent=1) + "\n", "utf-8")
    return len(frames)


def _frames(file: Path, antennas: int | None) -> Array:
    """(frames, chirps, antennas, samples)."""
    if not file.is_file() or file.suffix.lower() not in (".npy", ".npz", ".mat"):
        raise InputError(f"{file} is not a .npy, .npz or .mat file.")
    cube = read_array(member_at(file), Wanted())
    if not np.iscomplexobj(cube) and cube.shape[-1] == 2:
        cube = cube[..., 0] + np.complex64(1j) * cube[..., 1]
    if not np.iscomplexobj(cube) or not 2 <= cube.ndim <= 4 or not cube.size:
        raise InputError(f"{file} holds {cube.dtype} {cube.shape}, not complex ([frames,] chirps, antennas, samples).")
    frames = cube[None, :, None] if cube.ndim == 2 else cube.reshape(-1, *cube.shape[-3:])
    if antennas is not None and (frames.shape[2] != antennas or antennas == 1):
        raise InputError(
            f"{file} has shape {cube.shape}, so {frames.shape[2]} antenna(s); --tx and --rx make {antennas}. "
            "An azimuth takes at least two, on the last axis but one."
        )
    return frames


def _signed(part: Array) -> Array:
    """Capture cards give 16-bit two's complement, which is often saved as if unsigned."""
    return part.astype(np.uint16).view(np.int16)


def _view(radar: fmcw.Radar, view: View, chirps: int, pixels: int) -> tuple[Callable[[Array], Array], list[Axis]]:
    """How a cube becomes a map of power with the radar at the bottom, and the map's axes."""
    distance = Axis("range", "m", (radar.max_range - radar.range_cell / 2, -radar.range_cell / 2))
    if view == "cartesian":
        side, bins = radar.max_range, 2 * radar.samples
        resample = fmcw.CartesianGrid(side, pixels).resampler(radar, bins, ANGLE_BINS)
        axes = [Axis("y", "m", (side, 0)), Axis("x", "m", (-side / 2, side / 2))]
        return lambda cube: resample(fmcw.range_azimuth(cube, radar, bins, ANGLE_BINS)), axes
    if view == "range-azimuth":
        sine = Axis("sine of azimuth", "", (-1 - 1 / ANGLE_BINS, 1 - 1 / ANGLE_BINS))
        return lambda cube: fmcw.range_azimuth(cube, radar, None, ANGLE_BINS).T[::-1], [distance, sine]
    speeds, half = radar.velocities(chirps), radar.wavelength / (4 * chirps * radar.loop_period)
    velocity = Axis("velocity", "m/s", (float(speeds[0] - half), float(speeds[-1] + half)))
    return lambda cube: (abs(fmcw.doppler_fft(fmcw.range_fft(cube), radar)) ** 2).mean(1).T[::-1], [distance, velocity]
