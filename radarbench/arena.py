"""A task, a dataset, its split and a budget: all that the runs of one board have in common."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import settings
from .contract import Array, Boxes
from .data.dataset import Dataset, stretch_of
from .data.findings import findings
from .data.leaks import link
from .data.loading import Loaded
from .data.splits import Split, SplitMode
from .definitions import Budget, Card, Task
from .hashing import digest
from .records.schema import Board, BudgetInfo, DatasetInfo, Finding, SplitInfo
from .scoring.bootstrap import FEWEST_GROUPS, Resamples
from .scoring.choosing import scorer_for
from .scoring.report import Report, report
from .scoring.scorer import Scorer


@dataclass(frozen=True)
class Answers:
    """Predictions for some `rows` of the dataset, and the fold that made each, in the order of the samples' ids."""

    rows: Array
    folds: Array
    found: Any


@dataclass(frozen=True)
class Arena:
    task: Task
    loaded: Loaded
    split: Split
    mode: SplitMode
    budget_name: str
    budget: Budget

    @property
    def dataset(self) -> Dataset:
        return self.loaded.dataset

    @cached_property
    def test_rows(self) -> Array:
        rows = np.concatenate([fold.test for fold in self.split.folds])
        return np.asarray(rows[np.argsort(self.dataset.ids[rows], kind="stable")])

    @cached_property
    def test_folds(self) -> Array:
        """The fold in which each of `test_rows` is tested."""
        fold_of = np.zeros(len(self.dataset), int)
        for number, fold in enumerate(self.split.folds):
            fold_of[fold.test] = number
        return fold_of[self.test_rows]

    @cached_property
    def test_group(self) -> Array:
        """The test samples' groups, numbered by their contents alone."""
        return link([self.split.group[self.test_rows] + 1], np.argsort(self.loaded.contents[self.test_rows]))

    @cached_property
    def resamples(self) -> Resamples:
        return Resamples.of(self.test_group, self.board.split.test_set)

    @cached_property
    def findings(self) -> list[Finding]:
        return findings(self.loaded.evidence, self.split.folds)

    @cached_property
    def dataset_info(self) -> DatasetInfo:
        source, folds, request = self.loaded.source, self.split.folds, self.loaded.request
        counts = {name: sum(len(getattr(fold, name)) for fold in folds) // len(folds) for name in ("train", "val")}
        usual = settings.defaults(source.maker)
        changed = {key: value for key, value in self.loaded.settings.items() if usual.get(key) != value}
        return DatasetInfo(
            name=self.loaded.name,
            label=settings.written(self.loaded.name, changed),
            source=source.name,
            params=dict(self.loaded.settings),
            fingerprint=self.loaded.fingerprint,
            simulated=self.loaded.simulated,
            credit=source.credit if isinstance(source, Card) else "",
            counts={**counts, "test": len(self.test_rows)},
            spec=self.dataset.spec,
            repairs=dict(self.dataset.repairs),
            notes=list(self.dataset.notes),
            group_by=request.group_by,
            options=[f"--{name}" for name in ("data", "labels", "meta") if getattr(request, name)],
            cite=list(source.cite) if isinstance(source, Card) else [],
        )

    @cached_property
    def board(self) -> Board:
        contents, folds = self.loaded.contents, self.split.folds
        test_set = digest(sorted(zip(contents[self.test_rows].tolist(), self.test_group.tolist(), strict=True)))[:32]
        groups = int(self.test_group.max()) + 1
        split = SplitInfo(
            id=digest(test_set, [[sorted(contents[rows].tolist()) for rows in vars(f).values()] for f in folds])[:32],
            mode=self.mode,
            folds=len(folds),
            set_aside=len(self.dataset) - sum(map(len, vars(folds[0]).values())),
            leaked_test_samples=self.split.leaked,
            test_set=test_set,
            test_groups=groups,
            approximate_intervals=groups < FEWEST_GROUPS,
            notes=self.split.notes,
        )
        samples = sum(self.budget.for_split(len(fold.train)) for fold in folds) // len(folds)
        task = self.task
        return Board(
            id=board_id(task.name, task.version, self.dataset_info, split, samples),
            task_version=task.version,
            kind=task.kind,
            rank_by=task.metric,
            budget=BudgetInfo(name=self.budget_name, samples=samples),
            split=split,
        )

    @cached_property
    def key(self) -> str:
        """A hash of everything that a model is given here, or that shapes its record."""
        dataset = self.dataset
        columns = {"ids": dataset.ids, "groups": dataset.groups, **dataset.tags, **dataset.aux}
        described = {name: hashlib.sha256(values.tobytes()).hexdigest() for name, values in columns.items()}
        if dataset.clean is not None and isinstance(self.loaded.source, Card):
            described["clean"] = hashlib.sha256(np.ascontiguousarray(dataset.clean).data).hexdigest()
        return digest(self.board.id, asdict(dataset.spec), described, self.task.metric)

    def scorer(self, answers: Answers, threshold: float | None = None) -> Scorer:
        """For detection, no `threshold` means the best one on these very answers."""
        dataset, rows = self.dataset, answers.rows
        tags = {name: values[rows] for name, values in dataset.tags.items()}
        return scorer_for(
            self.task.metric, dataset.spec, dataset.truth(rows), answers.found, tags, answers.folds, threshold
        )

    def score(self, test: Answers, threshold: float | None) -> Report:
        def scorer_of(some: Array) -> Scorer:
            return self.scorer(Answers(test.rows[some], test.folds[some], pick(test.found, some)), threshold)

        tags = {name: values[test.rows] for name, values in self.dataset.tags.items()}
        return report(scorer_of, self.resamples, self.dataset.spec.classes, tags, self.task.metric)

    def account(self) -> Iterator[str]:
        """What was read, mended, found and set aside."""
        info, split = self.dataset_info, self.board.split
        shape = f"input {'x'.join(map(str, info.spec.shape))}" if self.dataset.has_samples else "labels only"
        yield (
            f"Data {info.label} ({'simulated' if info.simulated else 'measured'}): {len(info.spec.classes)} class(es), "
            f"{shape}; {info.counts['train']:,} samples to train, {info.counts['val']:,} to validate, "
            f"{info.counts['test']:,} to test in {split.test_groups:,} groups."
        )
        yield from (f"  Repaired: {count:,} {repair}." for repair, count in info.repairs.items())
        yield from (f"  {note}" for note in info.notes)
        yield from (f"  Audit: {finding.text}" for finding in self.findings)
        yield from (f"  {note}" for note in [*split.notes, *self.cautions()])

    def cautions(self) -> Iterator[str]:
        """What a user should know about this data before trusting its scores."""
        dataset, source = self.dataset, self.loaded.source
        if isinstance(source, Card) and source.official_test not in (None, len(self.test_rows)):
            yield f"The official test split of {source.name} has {source.official_test} samples; this is not it."
        if self.task.kind == "classification" and not any(self.loaded.evidence.recordings):
            yield (
                "The data names no groups, so its samples count as independent. If some share a recording or an "
                "object, add a 'group' column, a folder for each, or --group-by."
            )
        if self.board.split.approximate_intervals:
            yield f"With only {self.board.split.test_groups} test groups, the intervals are approximate."
        if dataset.sizes is not None and self.budget != Budget():
            stretch = stretch_of(dataset.sizes, dataset.spec.shape[-1]).min(1).repeat([len(b) for b in dataset.y])
            corners = np.concatenate([boxes.xyxy for boxes in dataset.y])
            if (share := np.mean((corners[:, 2:] - corners[:, :2]).max(1) * stretch < 4)) > 0.1:
                yield f"{share:.0%} of the boxes are under 4 pixels at this input size. A larger --size may help."


def board_id(task: str, version: int, dataset: DatasetInfo, split: SplitInfo, samples: int) -> str:
    return digest(task, version, dataset.fingerprint, split.id, split.mode, dataset.spec.shape, samples)[:16]


def pick(found: list[Boxes] | Array, rows: Array) -> Any:
    """Some samples' predictions, of either kind."""
    return [found[row] for row in rows] if isinstance(found, list) else found[rows]
