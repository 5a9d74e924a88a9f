"""The folder of runs. A record appears in it whole or not at all, and is never changed."""

import gzip
import json
import os
import re
import shutil
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from pydantic import ValidationError

from ..contract import Array
from ..data.cache import publish
from ..errors import InputError
from .schema import MODEL, PREDICTIONS, RECORD, RESAMPLES, WEIGHTS, Record

RunName = Record | str | Path
"""A record, its folder, or the start of its id."""


class Store:
    def __init__(self, folder: str | Path | None = None):
        self.folder = Path(folder or os.environ.get("RADARBENCH_RUNS") or "runs").expanduser().absolute()

    @classmethod
    def published(cls) -> "Store":
        return cls(import_module("radarbench.results").__path__[0])

    def records(self, key: str = "") -> list[Record]:
        """Every record, or those with this cache key, oldest first. A damaged one is named and left out."""
        found = []
        for folder in sorted(self.folder.glob(f"*-{key[:8]}-*" if key else "*")):
            if (folder / RECORD).is_file():
                try:
                    found.append(read_record(folder))
                except InputError as error:
                    warnings.warn(f"{error} It is left out.", stacklevel=1)
        return sorted((r for r in found if key in ("", r.key)), key=lambda record: record.provenance.created)

    def find(self, run: RunName) -> Record:
        if isinstance(run, Record):
            return run
        if (Path(run) / RECORD).is_file():
            return read_record(Path(run).absolute())
        found = {record.id: record for record in self.records() if str(run) and record.id.startswith(str(run))}
        if len(found) > 1:
            raise InputError(f"'{run}' starts the ids of several runs: {', '.join(found)}. Give more of it.")
        if not found:
            raise InputError(f"'{run}' is neither a run's folder nor the start of an id in {self.folder}.")
        return found.popitem()[1]

    def weights(self, name: str) -> Path:
        """The file that `weights=name` means: that file, or the weights of that run's model."""
        if (file := Path(name).expanduser()).is_file():
            return file
        try:
            record = self.find(name)
        except InputError as error:
            raise InputError(f"weights={name}: no such file. Also, {error}") from error
        assert record.path
        if not (file := record.path / MODEL / "fold0" / f"part{len(record.model.steps)}" / WEIGHTS).is_file():
            raise InputError(f"weights={name}: the run in {record.path} has no torch weights.")
        return file

    @property
    def steps(self) -> Path:
        """Where fitted steps are kept, to serve every model behind them."""
        return self.folder / ".steps"

    @contextmanager
    def workspace(self, key: str) -> Iterator[Path]:
        """The folder of an unfinished run, held by one process at a time. It stays unless the run ends well."""
        if not self.folder.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / ".gitignore").write_text("*\n", "utf-8")
        folder = self.folder / ".unfinished" / key[:32]
        folder.parent.mkdir(exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(exist_ok=True)
            yield folder
            shutil.rmtree(folder)

    def add(self, record: Record, predictions: bytes, resamples: Mapping[str, Array], draft: Path) -> Record:
        """Complete `draft`, a folder in the run's workspace that holds its model, and move it into the store."""
        stored = {name: value for name, value in record.to_json().items() if name != "path"}
        (draft / RECORD).write_text(json.dumps(stored, indent=1, allow_nan=False) + "\n", "utf-8")
        (draft / PREDICTIONS).write_bytes(gzip.compress(predictions, 6, mtime=0))
        arrays: dict[str, Any] = {name: values.astype(np.float32) for name, values in resamples.items()}
        np.savez_compressed(draft / RESAMPLES, **arrays)
        slug = re.sub(r"[^A-Za-z0-9+_-]+", "_", record.model.name)[:60]
        folder = self.folder / f"{slug}-{record.key[:8]}-{record.id[:12]}"
        if folder.exists():  # a forced run with the very same predictions
            folder.rename(draft.with_name(f"replaced-{os.getpid()}"))
        publish(draft, folder)
        return read_record(folder)


def read_record(folder: Path) -> Record:
    try:
        return Record.model_validate_json((folder / RECORD).read_bytes()).model_copy(update={"path": folder})
    except ValidationError as error:
        first = error.errors()[0]
        if any(problem["loc"] == ("schema",) for problem in error.errors()):
            raise InputError(f"{folder / RECORD} is in a newer format. Upgrade radarbench.") from error
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{folder / RECORD} is damaged: {where} {first['msg']}.") from error


def read_resamples(record: Record, metric: str) -> Array:
    """The record's scores on its test set's fixed resamples."""
    from zipfile import BadZipFile

    assert record.path
    try:
        with np.load(record.path / RESAMPLES) as file:
            return np.asarray(file[metric], float)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise InputError(f"{record.path / RESAMPLES} is missing or damaged.") from error
