"""Scored predictions become a record, whoever made them."""

from pathlib import Path
from typing import Any

from .arena import Answers, Arena
from .records.files import record_id, write_record
from .records.schema import Record
from .scoring.predictions import encode
from .scoring.report import Report


def recorded(arena: Arena, test: Answers, report: Report, draft: Path, *, key: str, **about: Any) -> Record:
    """Write the record's files into `draft`. `about` holds its fields that tell of the model and the run."""
    predictions = encode(test.found, arena.dataset.ids[test.rows], test.folds)
    record = Record(
        schema=1,
        id=record_id(key, predictions),
        key=key,
        task=arena.task.name,
        dataset=arena.dataset_info,
        board=arena.board,
        audit=[finding.model_copy(update={"examples": []}) for finding in arena.findings],
        **dict(report.scores),
        **about,
    )
    write_record(draft, record, predictions, report.overall, report.parts)
    return record
