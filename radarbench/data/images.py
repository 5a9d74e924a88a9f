"""Image files: finding them, decoding them once, and fitting them into the model's square."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ..contract import Array
from ..errors import InputError
from ..hashing import digest, file_digest
from . import cache
from .dataset import fitted_sizes
from .leaks import copy_key

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".npy", ".png", ".tif", ".tiff", ".webp")
MOST_PIXELS = 64_000_000
LARGEST_DEFAULT_SIDE = 256
DECODER = 1
"""Raise it when decoding or resizing changes, so that the cache is filled anew."""


@dataclass(frozen=True)
class Decoded:
    """Images in one (N, C, side, side) array, with the columns of a `Dataset` that describe them."""

    x: Array
    sizes: Array
    digests: Array
    copies: Array


def read_image(path: Path) -> Array:
    """(C, H, W) with 1 or 3 channels: uint8 for an 8-bit file, else float32 with the values as stored."""
    if path.suffix.lower() == ".npy":
        with _reading(path):
            return as_image(np.load(path, "r"), str(path))
    with _opened(path) as file:
        mode = _mode(file)
        image = ImageOps.exif_transpose(file) or file
        pixels = np.asarray(image if mode == "F" else image.convert(mode))
    return as_image(pixels.transpose(2, 0, 1) if pixels.ndim == 3 else pixels, str(path))


def as_image(pixels: Array, name: str) -> Array:
    """Check an (H, W) or (C, H, W) array, and give it as `read_image` would."""
    image = pixels[None] if pixels.ndim == 2 else pixels
    if image.ndim != 3 or len(image) > 16 or not image.size or image.dtype.kind not in "uif":
        raise InputError(f"{name}: an image is real numbers as (H, W) or (C, H, W), not {pixels.dtype} {pixels.shape}.")
    _check_size(name, *image.shape[1:])
    if image.dtype != np.uint8 and not np.isfinite(image := image.astype(np.float32)).all():
        raise InputError(f"{name} holds NaN or infinite values. Replace them, for instance by the noise floor.")
    return np.asarray(image)


def letterbox(image: Array, side: int) -> Array:
    """Resize a (C, H, W) image, keeping its proportions, into the top left of a square of its lowest value."""
    width, height = fitted_sizes(np.array(image.shape[:0:-1]), side).tolist()
    square = np.full((len(image), side, side), image.min())
    for source, target in zip(image, square, strict=True):
        target[:height, :width] = Image.fromarray(source).resize((width, height), Image.Resampling.BILINEAR)
    return square


def default_side(paths: Sequence[Path]) -> int:
    """A typical image's longer side, rounded up to a multiple of 32, within what a CPU trains on in minutes."""
    sides = [max(_header(path)[2:]) for path in paths[:: max(1, len(paths) // 32)]]
    return int(np.clip(np.ceil(np.median(sides) / 32) * 32, 64, LARGEST_DEFAULT_SIDE))


def decode_all(paths: Sequence[Path], side: int) -> Decoded:
    """Every image at `side` pixels. The cache follows the files' contents, not their names or times."""
    digests = [file_digest(path) for path in paths]
    entry = cache.root() / "images" / digest(DECODER, digests, side)[:32]
    cache.filled(entry, lambda folder: _decode_into(folder, paths, side))
    x, sizes, copies = (np.load(entry / f"{name}.npy", "r") for name in ("x", "sizes", "copies"))
    return Decoded(x, np.array(sizes), np.array(digests), np.array(copies))


def _decode_into(folder: Path, paths: Sequence[Path], side: int) -> None:
    headers = [_header(path) for path in paths]
    channels = max(header[1] for header in headers)
    for path, (dtype, own_channels, _, _) in zip(paths, headers, strict=True):
        if dtype != headers[0][0]:
            raise InputError(f"{path} is {dtype} but {paths[0]} is {headers[0][0]}. Store all images alike.")
        if own_channels not in (1, channels):
            raise InputError(f"{path} has {own_channels} channels, and other images have {channels}.")
    x = np.lib.format.open_memmap(folder / "x.npy", "w+", headers[0][0], (len(paths), channels, side, side))

    def decode(row: int) -> tuple[tuple[int, ...], int]:
        image = read_image(paths[row])
        x[row] = letterbox(image, side)
        grey = (image[1:] == image[0]).all()  # a grey image saved in colour is still a copy of it
        return image.shape[:0:-1], copy_key(image[:1] if grey else image, mirrors=(1, 2))

    with ThreadPoolExecutor(8) as pool:
        sizes, copies = zip(*pool.map(decode, range(len(paths))), strict=True)
    x.flush()
    np.save(folder / "sizes.npy", sizes)
    np.save(folder / "copies.npy", np.array(copies, np.uint64))


def _header(path: Path) -> tuple[str, int, int, int]:
    """The dtype, channels, height and width that `read_image` will give."""
    if path.suffix.lower() == ".npy":
        image = read_image(path)
        return image.dtype.name, image.shape[0], image.shape[1], image.shape[2]
    with _opened(path) as file:
        mode = _mode(file)
        return "float32" if mode == "F" else "uint8", 3 if mode == "RGB" else 1, file.height, file.width


def _mode(file: Image.Image) -> str:
    if file.mode.startswith(("I", "F")):
        return "F"
    return "L" if file.mode in ("1", "L", "LA") else "RGB"


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    # Only plain raster formats: Pillow would hand some others, such as EPS, to an interpreter.
    with _reading(path), Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP", "WEBP")) as file:
        _check_size(str(path), file.height, file.width)
        yield file


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, EOFError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as an image: {error}") from error


def _check_size(name: str, height: int, width: int) -> None:
    if height * width > MOST_PIXELS:
        raise InputError(f"{name} is {width}x{height}, over the limit of {MOST_PIXELS:,} pixels. Cut it into tiles.")
