"""The files in a record's folder."""

import gzip
import hashlib
import zlib
from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np
from pydantic import ValidationError

from ..contract import Array
from ..errors import InputError
from ..hashing import digest, file_digest
from .schema import CHECKSUMS, MODEL, PARTS, PREDICTIONS, RECORD, RESAMPLES, SUBMISSION, Record, Submission

LARGEST_PREDICTIONS = 2**31


def record_id(key: str, predictions: bytes) -> str:
    return digest(key, hashlib.sha256(predictions).hexdigest())[:32]


def write_record(
    folder: Path, record: Record, predictions: bytes, overall: Mapping[str, Array], parts: Mapping[str, Array]
) -> None:
    folder.mkdir(exist_ok=True)
    (folder / PREDICTIONS).write_bytes(gzip.compress(predictions, 6 if len(predictions) < 2**24 else 1, mtime=0))
    for file, resampled, precision in ((RESAMPLES, overall, np.float32), (PARTS, parts, np.float16)):
        scores = np.empty(max(map(len, overall.values())), [(name, precision) for name in resampled])
        for name, values in resampled.items():
            scores[name] = values
        np.savez_compressed(folder / file, scores=scores)
    seal(folder, record)


def seal(folder: Path, record: Record) -> None:
    """Write the record itself, and then the checksums of all that is published of it."""
    fields = {name: value for name, value in record.to_json().items() if name != "path"}
    # A line for each field, so that it can be read, and compared in a pull request.
    lines = (b"%s: %s" % (msgspec.json.encode(name), msgspec.json.encode(value)) for name, value in fields.items())
    (folder / RECORD).write_bytes(b"{\n" + b",\n".join(lines) + b"\n}\n")
    sums = "".join(f"{file_digest(folder / name)}  {name}\n" for name in public_files(folder) if name != CHECKSUMS)
    (folder / CHECKSUMS).write_bytes(sums.encode())


def public_files(folder: Path) -> list[str]:
    """All but the trained model, and what Python leaves behind when it runs the source."""
    files = (file for top in folder.iterdir() if top.name != MODEL for file in (top, *top.rglob("*")))
    return sorted(file.relative_to(folder).as_posix() for file in files if file.is_file() and file.suffix != ".pyc")


def read_record(folder: Path) -> Record:
    try:
        return Record.model_validate_json((folder / RECORD).read_bytes()).model_copy(update={"path": folder})
    except ValidationError as error:
        first = error.errors()[0]
        if any(problem["loc"] == ("schema",) for problem in error.errors()):
            raise InputError(f"{folder / RECORD} is in a newer format. Upgrade radarbench.") from error
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{folder / RECORD} is damaged: {where} {first['msg']}.") from error


def read_resamples(record: Record, file: str = RESAMPLES) -> dict[str, Array]:
    """The record's scores on its test set's fixed resamples."""
    try:
        with (record.folder / file).open("rb") as stream, np.load(stream) as arrays:
            scores = arrays["scores"]
        return {name: scores[name].astype(float) for name in scores.dtype.names or ()}
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError(f"{record.folder / file} is missing, damaged or cut short.") from error


def read_predictions(record: Record) -> bytes:
    try:
        with gzip.open(record.folder / PREDICTIONS) as file:
            return b"".join(iter(lambda: file.read(2**22 * (file.tell() < LARGEST_PREDICTIONS)), b""))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{record.folder / PREDICTIONS} is missing, damaged or cut short.") from error


def read_submission(record: Record) -> Submission | None:
    file = record.folder / SUBMISSION
    try:
        return Submission.model_validate_json(file.read_bytes()) if file.is_file() else None
    except ValidationError as error:
        raise InputError(f"{file} is damaged: {error.errors()[0]['msg']}.") from error
