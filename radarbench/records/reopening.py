"""A record together with its data again."""

from ..arena import Answers, Arena
from ..contract import Watcher
from ..data.loading import DataRequest
from ..data.names import Names, file_stems
from ..errors import InputError
from ..outside.scoring import outside_arenas
from ..scoring.predictions import decode
from ..terms import Terms
from .files import read_predictions
from .schema import Record


class OtherData(InputError):
    """The data at hand is not what a record was made on."""


def arena_of(record: Record, where: DataRequest) -> Arena:
    terms, info = Terms.of(record, where), record.dataset
    arenas = list(outside_arenas(terms, Watcher())) if record.model.elsewhere else [terms.arena(Watcher())]
    if (fingerprint := arenas[0].loaded.fingerprint) != info.fingerprint:
        raise OtherData(
            f"The dataset is not the one that run {record.id[:12]} was made on: its fingerprint is {fingerprint[:12]}, "
            f"and the record's '{info.label}' has {info.fingerprint[:12]}."
        )
    for arena in arenas:
        if arena.board.id == record.board.id:
            return arena
    raise OtherData(f"The dataset of run {record.id[:12]} now gets another split or budget than the record states.")


def reopened(record: Record, where: DataRequest) -> tuple[Arena, Answers]:
    """With the stored predictions."""
    arena = arena_of(record, where)
    return arena, answers_of(record, arena)


def answers_of(record: Record, arena: Arena) -> Answers:
    try:
        found, names, _ = decode(read_predictions(record))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The predictions in {record.path} cannot be read: {error}") from error
    ids = arena.dataset.ids[arena.test_rows].tolist()
    position = Names(ids, [file_stems(ids)]).rows(record.path, names.tolist())
    if sorted(position.tolist()) != list(range(len(ids))) or len(found) != len(ids):
        raise OtherData(f"The predictions of run {record.id[:12]} are not for this dataset's test samples, by name.")
    return Answers(arena.test_rows[position], arena.test_folds[position], found)
