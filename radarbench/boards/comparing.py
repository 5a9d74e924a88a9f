"""`compare`: is one model better than another, where, and on which samples do they differ?"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..contract import Array, Boxes
from ..data.loading import DataRequest
from ..errors import InputError, NotAtHand
from ..records.files import read_predictions, read_resamples
from ..records.reopening import reopened
from ..records.schema import PARTS, PREDICTIONS, Metric, Record, Section
from ..records.store import RunName, Store
from ..scoring import metrics
from ..scoring.comparison import FEWEST_SEEDS, LEVEL, Side, differences
from ..scoring.detection import DetectionScorer
from ..scoring.predictions import decode
from ..scoring.report import class_metric, part_name
from .ranking import conditions, shared_test, with_margin
from .rows import Row, one_for_each_seed, row_key

SAMPLES_SHOWN = 10


class Gap(Section):
    """Two scores, and `a` less `b` with its 95% interval."""

    a: float | None
    b: float | None
    difference: Metric
    p: float | None


class Comparison(Section):
    """`better` is "a", "b", or None if the ranked metric cannot tell them apart.

    Attributes:
        about: "models", or with too few seeds "these trained weights".
        differs: What else is unlike, as each side has it.
        samples: Those on which the two runs disagree most; with each one's errors, if the data is at hand.
    """

    a: str
    b: str
    seeds: tuple[int, int]
    metric: str
    better: str | None
    about: str
    verdict: str
    differs: dict[str, tuple[str, str]]
    metrics: dict[str, Gap]
    class_metric: str
    by_class: dict[str, Gap]
    by_tag: dict[str, dict[str, Gap]]
    samples: list[dict[str, str | float]]


def compare(a: RunName, b: RunName, *, runs: str | Path | None = None, **where: Any) -> Comparison:
    """Each run stands for all the seeds of its row, unless both are of one row. `where` may place the data."""
    store = Store(runs)
    named, known = [store.find(a), store.find(b)], store.with_published()
    if shared_test(named[0]) != shared_test(named[1]):
        tests = [
            f"{r.task} on {r.dataset.title}, {r.dataset.counts['test']:,} samples ({r.board.split.test_set[:6]})"
            for r in named
        ]
        raise InputError(f"These runs were not scored on the same test set: {tests[0]}, and {tests[1]}.")
    alone = row_key(named[0]) == row_key(named[1])
    seeds = [
        [r] if alone else one_for_each_seed([*(k for k in known if row_key(k) == row_key(r) and k.seed != r.seed), r])
        for r in named
    ]
    rows, board = [Row(own, [*map(read_resamples, own)]) for own in seeds], named[0].board
    parts = {r.id: read_resamples(r, PARTS) if (r.folder / PARTS).is_file() else {} for own in seeds for r in own}

    def of_part(pick: Callable[[Record], Metric], name: Callable[[Record], str]) -> Gap:
        unknown = np.nan * rows[0].resamples[0][board.rank_by]
        resampled = [np.array([parts[r.id].get(name(r), unknown) for r in own]) for own in seeds]
        values = [np.array([pick(record).value for record in own], float) for own in seeds]
        return _gap([*map(Side, values, resampled)], board.split.test_groups)

    def of_class(number: int) -> Gap:  # by number, since a card may rename the classes
        return of_part(lambda r: [*r.per_class.values()][number][each], lambda r: part_name([*r.per_class][number]))

    def of_tag(tag: str, value: str) -> Gap:
        return of_part(lambda record: record.by_tag[tag][value][board.rank_by], lambda _: part_name(tag, value))

    overall = {name: _gap([row.side(name) for row in rows], board.split.test_groups) for name in named[0].metrics}
    each, every = class_metric(board.rank_by, next(iter(named[0].per_class.values()))), [*seeds[0], *seeds[1]]
    labels = [f"{r.model.label}, seed {r.seed}" if alone else r.model.label for r in named]
    labels = (
        [f"{label} ({r.id[:6]})" for label, r in zip(labels, named, strict=True)] if len({*labels}) == 1 else labels
    )
    own = [
        conditions(r) | {"pretrained": str(r.model.pretrained), "tuning trials": str(r.training.tuning_trials)}
        for r in named
    ]
    about = "models" if min(map(len, seeds)) >= FEWEST_SEEDS else "these trained weights"
    better, verdict = _verdict(labels, board.rank_by, overall[board.rank_by], about)
    return Comparison(
        a=labels[0],
        b=labels[1],
        seeds=(len(seeds[0]), len(seeds[1])),
        metric=board.rank_by,
        better=better,
        about=about,
        verdict=verdict,
        differs={key: (value, own[1][key]) for key, value in own[0].items() if value != own[1][key]},
        metrics=overall,
        class_metric=each,
        by_class={name: of_class(n) for n, name in enumerate(named[0].per_class) if n < len(named[1].per_class)},
        by_tag={
            tag: {value: of_tag(tag, value) for value in values if all(value in r.by_tag.get(tag, ()) for r in every)}
            for tag, values in named[0].by_tag.items()
        },
        samples=_disagreements(named, DataRequest(**where)),
    )


def _gap(sides: Sequence[Side], groups: int) -> Gap:
    found = differences(sides, groups)
    a, b = (None if np.isnan(mean := float(side.values.mean())) else mean for side in sides)
    difference = with_margin(found.difference[0, 1], found.margin[0, 1])
    return Gap(a=a, b=b, difference=difference, p=None if difference.low is None else found.p[0, 1])


def _verdict(labels: Sequence[str], metric: str, gap: Gap, about: str) -> tuple[str | None, str]:
    if gap.p is None or gap.difference.value is None:
        return None, f"Nothing can be said: the test set gives no interval for the {metrics.title(metric)}."
    lead = metrics.sign(metric) * gap.difference.value
    first, second = labels if lead >= 0 else labels[::-1]
    noise = "the noise of the test set and of training" if about == "models" else "the test set's noise"
    by = f"{abs(lead):.4f} in {metrics.title(metric)}"
    verdict = (
        f"{first} is better than {second}, by {by}: that exceeds {noise}."
        if gap.p < LEVEL
        else f"{first} and {second} cannot be told apart: the lead of {by} is within {noise}."
    )
    if about != "models":
        verdict += f" With under {FEWEST_SEEDS} seeds a side, this is about {about}, not the models."
    return ("a" if lead > 0 else "b") if gap.p < LEVEL else None, verdict


def _disagreements(records: Sequence[Record], where: DataRequest) -> list[dict[str, str | float]]:
    """For boxes, how many have no counterpart in the other run; for classes, the probability that is moved."""
    if not all((record.folder / PREDICTIONS).is_file() for record in records):
        return []
    (first, names, _), (second, others, _) = (decode(read_predictions(record)) for record in records)
    if [Path(name).stem for name in names] != [Path(name).stem for name in others]:
        return []
    if isinstance(first, list):
        sure: list[Boxes] = [boxes[boxes.scores >= (records[0].threshold or 0)] for boxes in first]
        apart = DetectionScorer(sure, second, len(records[0].per_class), records[1].threshold).errors()
    else:
        apart = abs(first - second).sum(1) / 2
    columns: dict[str, Array] = {"sample": names, "disagreement": apart}
    with suppress(NotAtHand):
        for side, record in zip("ab", records, strict=True):
            arena, answers = reopened(record, where)
            columns[f"errors_{side}"] = arena.scorer(answers, record.threshold).errors()
    rows = [row for row in np.argsort(-apart, kind="stable")[:SAMPLES_SHOWN] if apart[row] > 0]
    return [{name: values[row].item() for name, values in columns.items()} for row in rows]
