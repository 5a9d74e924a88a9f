"""Image files: finding them, decoding them once, and fitting them into the model's square."""

import os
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
from .arrays import read_array
from .dataset import fitted_sizes
from .delimited import read_matrix
from .found import Wanted
from .leaks import copy_key
from .likeness import SIDE, ranked, shrunk
from .members import member_at

PICTURES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
MATRICES = (".csv", ".mat", ".npy", ".tsv")
SUFFIXES = (*PICTURES, *MATRICES)
MOST_PIXELS = 64_000_000
LARGEST_DEFAULT_SIDE = 256
FILES_AT_ONCE = 64
DECODER = 2
"""Raise it when decoding or resizing changes, so that the cache is filled anew."""


@dataclass(frozen=True)
class Decoded:
    """Images in one (N, C, side, side) array, with the columns of a `Dataset` that describe them."""

    x: Array
    sizes: Array
    copies: Array
    thumbnails: Array
    digests: Array


def read_image(path: Path) -> Array:
    """(C, H, W): uint8 for an 8-bit file, else float32 with the values as stored."""
    if (suffix := path.suffix.lower()) in MATRICES:
        with _reading(path):
            if suffix == ".npy":
                return as_image(np.load(path, "r"), str(path))
            member = member_at(path)
            return as_image(read_array(member, Wanted()) if suffix == ".mat" else read_matrix(member), str(path))
    # Only plain raster formats: Pillow would hand some others, such as EPS, to an interpreter.
    with _reading(path), Image.open(path, formats=("JPEG", "PNG", "TIFF", "BMP", "WEBP")) as file:
        _check_size(str(path), file.height, file.width)
        deep, grey = file.mode.startswith(("I", "F")), file.mode in ("1", "L", "LA")
        if not deep and any(";16" in str(tile[3]) for tile in file.tile) and file.format != "BMP":
            return as_image(_deep_colour(path, file), str(path))
        ImageOps.exif_transpose(file, in_place=True)
        pixels = np.asarray(file if deep or file.mode in ("L", "RGB") else file.convert("L" if grey else "RGB"))
    return as_image(pixels.transpose(2, 0, 1) if pixels.ndim == 3 else pixels, str(path))


def _deep_colour(path: Path, file: Image.Image) -> Array:
    """Pillow would cut these to 8 bits."""
    if file.format != "PNG":
        raise InputError(f"{path} has 16 bits in each colour. Save it as PNG, as 16-bit grey, or as .npy.")
    from torchvision.io import decode_image

    return np.asarray(decode_image(str(path), "RGB").numpy())


def as_image(pixels: Array, name: str) -> Array:
    """Check an (H, W) or (C, H, W) array, and give it as `read_image` would."""
    image = pixels[None] if pixels.ndim == 2 else pixels
    if image.ndim == 3 and image.shape[2] <= 4 < 16 < len(image):
        image = image.transpose(2, 0, 1)
    if image.ndim != 3 or len(image) > 16 or not image.size or image.dtype.kind not in "uif":
        raise InputError(f"{name}: an image is real numbers as (H, W) or (C, H, W), not {pixels.dtype} {pixels.shape}.")
    _check_size(name, *image.shape[1:])
    if image.dtype != np.uint8 and not np.isfinite(image := image.astype(np.float32)).all():
        raise InputError(f"{name} holds NaN or infinite values. Replace them, for instance by the noise floor.")
    return np.asarray(image)


def letterbox(image: Array, side: int) -> Array:
    """Resize a (C, H, W) image, keeping its proportions, into the top left of a square of its lowest value."""
    if image.shape[1:] == (side, side):
        return image
    width, height = fitted_sizes(np.array(image.shape[:0:-1]), side).tolist()
    square = np.full((len(image), side, side), image.min())
    for source, target in zip(image, square, strict=True):
        target[:height, :width] = Image.fromarray(source).resize((width, height), Image.Resampling.BILINEAR)
    return square


def default_side(paths: Sequence[Path]) -> int:
    """A typical image's longer side, rounded up to a multiple of 32, within what a CPU trains on in minutes."""
    sides = [max(read_image(path).shape[1:]) for path in _some(paths)]
    return int(np.clip(np.ceil(np.median(sides) / 32) * 32, 64, LARGEST_DEFAULT_SIDE))


def decode_all(paths: Sequence[Path], side: int) -> Decoded:
    """Every image at `side` pixels. The cache follows the files' contents, not their names or times."""
    digests = [file_digest(path) for path in paths]
    entry = cache.root() / "images" / digest(DECODER, digests, side)[:32]
    cache.filled(entry, lambda folder: _decode_into(folder, paths, side, max(map(read_image, _some(paths)), key=len)))
    x, sizes, copies, thumbnails = (np.load(entry / f"{name}.npy", "r") for name in ("x", "sizes", "copies", "thumbs"))
    return Decoded(x, np.array(sizes), np.array(copies), thumbnails, np.array(digests))


def _some(paths: Sequence[Path]) -> Sequence[Path]:
    return paths[:: max(1, len(paths) // 16)]


def _decode_into(folder: Path, paths: Sequence[Path], side: int, typical: Array) -> None:
    """Grey images may join colour ones. If `typical` is grey and one in colour turns up, all begins again."""
    x = np.lib.format.open_memmap(folder / "x.npy", "w+", typical.dtype, (len(paths), len(typical), side, side))
    thumbnails = np.lib.format.open_memmap(folder / "thumbs.npy", "w+", np.uint8, (len(paths), SIDE, SIDE))
    sizes, copies, wider = np.zeros((len(paths), 2), int), np.zeros(len(paths), np.uint64), list[Array]()

    def decode(first: int) -> None:
        small = []
        for row, path in enumerate(paths[first : first + FILES_AT_ONCE], first):
            if wider or len(image := read_image(path)) > len(typical) == 1:
                return wider.append(wider[0] if wider else image)
            if image.dtype != typical.dtype or len(image) not in (1, len(typical)):
                own, usual = (f"{len(each)} channel(s) of {each.dtype}" for each in (image, typical))
                raise InputError(f"{path} has {own}, but other images have {usual}. Store all images alike.")
            x[row], sizes[row] = letterbox(image, side), image.shape[:0:-1]
            grey = len(image) == 1 or (image[1:] == image[0]).all()  # saved in colour, it is still a copy
            copies[row] = copy_key(image[:1] if grey else image, mirrors=(1, 2))
            small.append(shrunk(image[0]) if grey else np.mean([shrunk(plane) for plane in image], 0))
        thumbnails[first : first + len(small)] = ranked(np.array(small))
        return None

    # On small images, threads would only wait for each other.
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1) if typical.size > 2**14 else 1) as pool:
        list(pool.map(decode, range(0, len(paths), FILES_AT_ONCE)))
    if wider:
        return _decode_into(folder, paths, side, wider[0])
    np.save(folder / "sizes.npy", sizes)
    np.save(folder / "copies.npy", copies)
    return None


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
