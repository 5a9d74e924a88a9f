"""How far a record has been checked. A mark lies outside the record, and holds only for its very bytes."""

from collections.abc import Iterable
from typing import Literal, get_args

from ..hashing import file_digest
from .schema import RECORD, Record
from .store import Store

Level = Literal["self-reported", "rescored", "reproduced"]
LEVELS: tuple[Level, ...] = get_args(Level)
FOLDER = "checked"


def mark(store: Store, record: Record, level: Level) -> None:
    store.create()
    (store.folder / FOLDER).mkdir(exist_ok=True)
    (store.folder / FOLDER / f"{record.id}.{level}").write_text(file_digest(record.folder / RECORD), "utf-8")


class Marks:
    def __init__(self, stores: Iterable[Store]):
        self.marks = {(f.name, f.read_bytes().strip()) for s in stores for f in (s.folder / FOLDER).glob("*.re*")}
        self.ids = {name.partition(".")[0] for name, _ in self.marks}

    def level(self, records: Iterable[Record]) -> Level:
        """The level that all of these have reached."""
        return LEVELS[min(map(self._number, records))]

    def _number(self, record: Record) -> int:
        if record.id not in self.ids:
            return 0
        own = file_digest(record.folder / RECORD).encode()
        return max(n for n, level in enumerate(LEVELS) if not n or (f"{record.id}.{level}", own) in self.marks)
