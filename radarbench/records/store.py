"""The folder of runs. A record appears in it whole or not at all, and is never changed."""

import os
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from filelock import FileLock

from ..data.cache import publish
from ..errors import InputError
from .files import read_record
from .schema import MODEL, RECORD, WEIGHTS, Record

RESULTS = "radarbench.results"
SHIPPED = Path(__file__).resolve().parents[1] / "results"
"""Where a wheel puts the published records, without their predictions. A clone has no such folder."""

RunName = Record | str | Path
"""A record, its folder, or the start of its id."""


class Store:
    def __init__(self, folder: str | Path | None = None):
        self.folder = Path(folder or os.environ.get("RADARBENCH_RUNS") or "runs").expanduser().absolute()

    @classmethod
    def published(cls) -> list["Store"]:
        """The records that come with radarbench, and any that were submitted to ./results."""
        return [
            cls(folder) for folder in {Path(p).resolve(): 0 for p in (import_module(RESULTS).__path__[0], "results")}
        ]

    def records(self, key: str = "") -> list[Record]:
        """Every record, or those with this cache key, oldest first. A damaged one is named and left out."""
        found = []
        for folder in self.folders(f"-{key[:8]}-" if key else ""):
            try:
                found.append(read_record(folder))
            except InputError as error:
                warnings.warn(f"{error} It is left out.", stacklevel=1)
        return sorted((r for r in found if key in ("", r.key)), key=lambda record: record.provenance.created)

    def folders(self, containing: str = "") -> list[Path]:
        names = sorted(os.listdir(self.folder)) if self.folder.is_dir() else []  # noqa: PTH208 (far quicker)
        return [self.folder / name for name in names if containing in name and (self.folder / name / RECORD).is_file()]

    def with_published(self) -> list[Record]:
        """Each record once, as the user's own where it is both."""
        return list({r.id: r for store in (*Store.published(), self) for r in store.records()}.values())

    def find(self, run: RunName) -> Record:
        if isinstance(run, Record):
            return run
        if (Path(run) / RECORD).is_file():
            return read_record(Path(run).absolute())
        found = {record.id: record for record in self.with_published() if str(run) and record.id.startswith(str(run))}
        if len(found) > 1:
            raise InputError(f"'{run}' starts the ids of several runs: {', '.join(found)}. Give more of it.")
        if not found:
            raise InputError(
                f"'{run}' is neither a run's folder nor the start of an id, published or in {self.folder}."
            )
        return found.popitem()[1]

    def weights(self, name: str) -> Path:
        """The file that `weights=name` means: that file, or the weights of that run's model."""
        if (file := Path(name).expanduser()).is_file():
            return file
        try:
            record = self.find(name)
        except InputError as error:
            raise InputError(f"weights={name}: no such file. Also, {error}") from error
        if not (file := record.folder / MODEL / "fold0" / f"part{len(record.model.steps)}" / WEIGHTS).is_file():
            raise InputError(f"weights={name}: the run in {record.path} has no torch weights.")
        return file

    @property
    def steps(self) -> Path:
        """Where fitted steps are kept, to serve every model behind them."""
        return self.folder / ".steps"

    def create(self) -> None:
        if not self.folder.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / ".gitignore").write_text("*\n", "utf-8")

    @contextmanager
    def workspace(self, key: str) -> Iterator[Path]:
        """The folder of an unfinished run, held by one process at a time. It stays unless the run ends well."""
        self.create()
        folder = self.folder / ".unfinished" / key[:32]
        folder.parent.mkdir(exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(exist_ok=True)
            yield folder
            shutil.rmtree(folder)

    def add(self, record: Record, draft: Path) -> Record:
        """Move `draft`, a finished folder in the run's workspace, into the store."""
        folder = self.folder / folder_name(record)
        if folder.exists():  # a forced run with the very same predictions
            folder.rename(draft.with_name(f"replaced-{os.getpid()}"))
        publish(draft, folder)
        return record.model_copy(update={"path": folder})


def is_installed(path: Path) -> bool:
    """Whether it lies among Python's libraries, or in radarbench wherever that was put."""
    return bool({"site-packages", "dist-packages"} & {*path.parts}) or path.resolve().is_relative_to(SHIPPED.parent)


def folder_name(record: Record) -> str:
    slug = re.sub(r"[^A-Za-z0-9+_-]+", "_", record.model.name)[:60]
    return re.sub(r"[^\w+-]", "_", f"{slug}-{record.key[:8]}-{record.id[:12]}").lstrip("-")
