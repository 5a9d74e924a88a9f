"""Records gathered into boards, and each board's rows ranked with the evidence for their order."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..contract import Array
from ..errors import InputError
from ..records.files import read_resamples
from ..records.marks import Marks
from ..records.schema import Metric, Record
from ..scoring.comparison import FEWEST_SEEDS, differences
from ..scoring.metrics import sign
from .rows import Row, grouped, one_for_each_seed, row_key


@dataclass(frozen=True)
class Ranking:
    """One board: its ranked rows, best first, and then the others.

    Attributes:
        example: A record, for what the rows share.
        verdicts: What the ranking does and does not show, in words.
    """

    example: Record
    rows: list[Row]
    verdicts: list[str] = field(default_factory=list)

    @property
    def records(self) -> list[Record]:
        return [record for row in self.rows for record in row.records]


def rank(records: Iterable[Record], public: Collection[str] = (), marks: Marks | None = None) -> list[Ranking]:
    """The boards that these records fall on, by dataset and budget. `public` holds the published ones' ids."""
    resamples = dict(_resamples(records := sorted(records, key=lambda record: (record.provenance.created, record.id))))
    sound = [record for record in records if record.id in resamples]
    boards = grouped((record for record in sound if not record.model.elsewhere), lambda record: record.board.id)
    for same in grouped((record for record in sound if record.model.elsewhere), shared_test):
        hosts = [board for board in boards if shared_test(board[0]) == shared_test(same[0])]
        boards += [] if hosts else [same]
        for board in hosts:
            board += same
    ranked = [_ranking(board, resamples, public, marks or Marks(())) for board in boards]
    return sorted(ranked, key=lambda board: _place(board.example))


def _place(record: Record) -> tuple[bool, str, int, str]:
    return record.board.split.mode != "safe", record.dataset.label, record.board.budget.samples, record.board.id


def shared_test(record: Record) -> tuple[str, int, str]:
    """What records must share to be compared at all."""
    return record.task, record.board.task_version, record.board.split.test_set


def conditions(record: Record) -> dict[str, str]:
    """What else may differ between records, in words."""
    board = record.board
    return {
        "dataset": f"{record.dataset.label} ({record.dataset.fingerprint[:6]})",
        "split": f"{board.split.mode} ({board.split.id[:6]})",
        "size": "x".join(map(str, record.dataset.spec.shape)),
        "budget": "trained elsewhere" if record.model.elsewhere else f"{board.budget.name} ({board.budget.samples:,})",
        "task version": str(board.task_version),
    }


def _resamples(records: Iterable[Record]) -> Iterator[tuple[str, Mapping[str, Array]]]:
    for record in records:
        try:
            if record.board.rank_by not in (own := read_resamples(record)).keys() & record.metrics.keys():
                raise InputError(f"{record.path} is damaged: it lacks the metric {record.board.rank_by}.")
            yield record.id, own
        except InputError as error:
            warnings.warn(f"{error} It is left out.", stacklevel=1)


def _ranking(
    records: list[Record], resamples: Mapping[str, Mapping[str, Array]], public: Collection[str], marks: Marks
) -> Ranking:
    newest_code, rows = {record.model.identity: record.model.code for record in records}, []
    for same in map(one_for_each_seed, grouped(records, row_key)):
        model, published = same[0].model, all(record.id in public for record in same)
        rows.append(row := Row(same, [resamples[record.id] for record in same], published, marks.level(same)))
        reasons = {
            "trained elsewhere": model.elsewhere,
            "older code": model.code != newest_code[model.identity],
            "pretrained": model.pretrained,
            "over budget": any((r.training.samples_seen or 0) > r.board.budget.samples for r in same),
            "no score": row.merit == -np.inf,
        }
        row.unranked = ", ".join(reason for reason, holds in reasons.items() if holds)
    rows.sort(key=lambda row: (bool(row.unranked), -row.merit, row.newest.model.label, row.newest.id))
    ranked = [row for row in rows if not row.unranked]
    return Ranking(records[0], rows, _weigh(ranked) if ranked else [])


def _weigh(rows: Sequence[Row]) -> list[str]:
    """Give the rows, which are in order, their ranks and their evidence; and say what that comes to."""
    board, merits = rows[0].newest.board, np.array([row.merit for row in rows])
    found = differences([row.side(board.rank_by) for row in rows], board.split.test_groups)
    beats = found.real() & (sign(board.rank_by) * found.difference > 0)
    costs = np.array([row.newest.cost.macs for row in rows], float)
    plain = {_without_steps(row.newest): n for n, row in enumerate(rows) if not row.newest.model.steps}
    for n, row in enumerate(rows):
        row.rank, row.trails = 1 + int((merits > row.merit).sum()), bool(beats[0, n])
        row.ranks = (1 + int(beats[:, n].sum()), len(rows) - int(beats[n].sum()))
        outdone = (costs <= costs[n]) & (merits >= row.merit) & ((costs < costs[n]) | (merits > row.merit))
        row.frontier = None if np.isnan(costs[n]) else not outdone.any()
        if row.newest.model.steps and (twin := plain.get(_without_steps(row.newest))) is not None:
            row.gain = with_margin(found.difference[n, twin], found.margin[n, twin])
    if len(rows) == 1:
        return []
    leaders = [row for row in rows if not row.trails]
    verdicts = [f"{rows[0].newest.model.label} is ahead of every other row, beyond chance."]
    if len(leaders) > 1:
        verdicts = [f"{len(leaders)} rows cannot be told apart at the top."]
        if priced := [row.newest for row in leaders if row.newest.cost.macs is not None]:
            cheapest = min(priced, key=lambda record: record.cost.macs or 0)
            which = (
                "The cheapest of them" if len(priced) == len(leaders) else "Of those with a counted cost, the cheapest"
            )
            verdicts[0] += f" {which} is {cheapest.model.label}, at {cheapest.cost.bflops:.3g} BFLOPs."
    if not found.of_models.all():
        verdicts.append(
            f"Where a row has under {FEWEST_SEEDS} seeds, this is about these trained weights, not the model."
        )
    return verdicts


def with_margin(value: float, margin: float) -> Metric:
    if np.isnan(value) or np.isnan(margin):
        return Metric(value=None if np.isnan(value) else value)
    return Metric(value=value, low=value - margin, high=value + margin)


def _without_steps(record: Record) -> str:
    model = record.model
    return repr((model.name.removeprefix("".join(f"{s.name}+" for s in model.steps)), model.params, model.search))
