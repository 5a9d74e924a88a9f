"""A job as it travels to another process, and what is done with it there."""

import tempfile
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import registry
from ..arena import Arena
from ..choice import Choice, part_named
from ..contract import Watcher
from ..data import cache
from ..errors import InputError, RunError
from ..hashing import digest
from ..job import Job
from ..progress import Reporter
from ..records.files import read_record
from ..records.schema import Record
from ..records.store import Store
from ..terms import Terms

Bundle = dict[str, bytes]
"""A record's folder: each file's bytes, by its path within it."""

_one_at_a_time = threading.Lock()  # a job seeds the process's own generators
_arenas: dict[tuple[str, str], Arena] = {}


@dataclass(frozen=True)
class Failure:
    message: str


@dataclass(frozen=True)
class Order:
    """Adapters that were given by path travel with it, as `sources`. The data does not.

    Attributes:
        parts: The name and the changed settings of each step, and then of the model.
        sweep: Tells one sweep from the next, so that a long-lived worker reads the data anew for each.
    """

    terms: Terms
    parts: list[tuple[str, dict[str, Any]]]
    sources: list[Mapping[str, str]]
    seed: int
    key: str
    sweep: str

    @classmethod
    def of(cls, job: Job, terms: Terms, sweep: str) -> "Order":
        own = job.choice.parts
        parts = [(f"{p.file.name}:{p.adapter.name}" if p.file else p.adapter.name, p.changed) for p in own]
        return cls(terms, parts, [part.sources if part.file else {} for part in own], job.seed, job.key, sweep)

    def job(self, store: Store, device: str) -> Job:
        parts = []
        for number, ((name, settings), sources) in enumerate(zip(self.parts, self.sources, strict=True), 1):
            shelf = registry.models if number == len(self.parts) else registry.steps
            parts.append(part_named(shelf, name, settings, store, _written(sources) if sources else Path()))
        if (known := (self.sweep, repr(self.terms))) not in _arenas:
            for stale in [key for key in _arenas if key[0] != self.sweep]:
                del _arenas[stale]
            _arenas[known] = self.terms.arena(Watcher())
        job = Job(_arenas[known], Choice(tuple(parts)), self.seed, device, store, Reporter(quiet=True))
        if job.key != self.key:
            raise RunError("The worker has other code or data than the sweep. Install the same on both.")
        return job


def attempted(work: Callable[[], Any]) -> Any:
    """What `work` gives, or else a `Failure`. An adapter's own exception keeps its traceback."""
    try:
        return work()
    except (InputError, RunError, OSError) as error:
        return Failure(str(error))
    except (Exception, SystemExit):
        return Failure(traceback.format_exc())


def into_store(order: Order, runs: Path, device: str) -> Any:
    """For a process that shares the folder of runs. Gives the record's folder."""
    return attempted(lambda: order.job(Store(runs), device).obtain().folder)


def as_bundle(order: Order, device: str) -> Any:
    """For a worker that does not."""

    def work() -> Bundle:
        with _one_at_a_time, tempfile.TemporaryDirectory() as runs:
            folder = order.job(Store(runs), device).obtain().folder
            return {
                file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
            }

    return attempted(work)


def received(bundle: Bundle, job: Job) -> Record:
    with job.store.workspace(job.key) as workspace, tempfile.TemporaryDirectory(dir=workspace) as temporary:
        _write(draft := Path(temporary) / "record", bundle)
        return job.finished() or job.store.add(read_record(draft), draft)


def _written(sources: Mapping[str, str]) -> Path:
    files = {name: text.encode() for name, text in sources.items()}
    return cache.filled(cache.root() / "adapters" / digest(sources)[:32], lambda folder: _write(folder, files))


def _write(folder: Path, files: Bundle) -> None:
    for name, data in files.items():
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise RunError(f"'{name}' would land outside its folder.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
