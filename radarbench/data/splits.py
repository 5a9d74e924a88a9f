"""Training, validation and test splits that do not leak, and that owe nothing to a run's seed."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..contract import Array
from ..errors import InputError
from .dataset import Dataset
from .evidence import Evidence, gather
from .leaks import SPLIT_FOLDER, identified
from .names import in_counting_order

SplitMode = Literal["safe", "as-given", "random"]

AUXILIARY = "auxiliary"
SHARES = (0.7, 0.1, 0.2)
VALIDATION_OF_TRAIN = 0.125
MOST_SET_ASIDE = 0.2
FOLDS = 5
CROSS_VALIDATE_UNDER_SAMPLES = 2000
CROSS_VALIDATE_UNDER_GROUPS = 150
LARGEST_GROUP = 0.8
BLOCKS = 20
GAP_OF_BLOCK = 0.15


@dataclass(frozen=True)
class Fold:
    """Rows of a dataset."""

    train: Array
    val: Array
    test: Array

    def leaking(self, group: Array) -> Array:
        """Whether each test sample is in one `group` with a sample that is trained or validated on."""
        return np.isin(group[self.test], group[np.r_[self.train, self.val]])


@dataclass(frozen=True)
class Split:
    """One fold, or several for cross-validation.

    Attributes:
        group: (samples,) a number shared by the samples that some evidence links.
        leaked: How many test samples are linked to one that is trained or validated on; 0 in a safe split.
        notes: What was done and why, for the user and the record.
    """

    folds: list[Fold]
    group: Array
    leaked: int = 0
    notes: list[str] = field(default_factory=list)


def make_split(
    dataset: Dataset, mode: SplitMode = "safe", official_test: bool = False, evidence: Evidence | None = None
) -> Split:
    """Keep the dataset's own split as far as it does not leak; else split it by group."""
    extra, evidence = dataset.splits == AUXILIARY, evidence or gather(dataset)
    split = _split(dataset, evidence, np.flatnonzero(~extra), mode, official_test)
    split = _with_auxiliary(_shuffled(dataset, split) if mode == "random" else split, np.flatnonzero(extra))
    if not isinstance(dataset.y, list) and any(len(np.unique(dataset.y[fold.train])) < 2 for fold in split.folds):
        raise InputError(
            "A training split holds only one class, so there is nothing to learn. Each class needs samples "
            "from several independent groups."
        )
    return split


def _shuffled(dataset: Dataset, safe: Split) -> Split:
    """Parts of the same sizes and classes, dealt sample by sample. Beside the safe split, it shows what a leak adds."""
    rows = np.unique(np.concatenate([*vars(safe.folds[0]).values()]))
    rows = rows[np.argsort(identified(dataset).digests[rows], kind="stable")]
    labels = np.zeros(len(rows)) if isinstance(dataset.y, list) else dataset.y[rows]
    stand_in, random = np.arange(len(dataset)), np.random.RandomState(0)
    for label in np.unique(labels):
        stand_in[rows[labels == label]] = random.permutation(rows[labels == label])
    folds = [Fold(*(np.sort(stand_in[part]) for part in vars(fold).values())) for fold in safe.folds]
    leaked = sum(int(fold.leaking(safe.group).sum()) for fold in folds)
    return Split(folds, safe.group, leaked, [f"Samples are dealt at random, so that {leaked:,} test samples leak."])


def _with_auxiliary(split: Split, extra: Array) -> Split:
    """Add the samples that may only train, unless they are linked to one that is held out."""
    if not len(extra):
        return split
    free = [extra[~np.isin(split.group[extra], split.group[np.r_[fold.val, fold.test]])] for fold in split.folds]
    folds = [replace(fold, train=np.r_[fold.train, rows]) for fold, rows in zip(split.folds, free, strict=True)]
    note = (
        f"{len(free[0]):,} auxiliary samples join the training split; {len(extra) - len(free[0]):,} are set aside, "
        "as they derive from held-out ones."
    )
    return replace(split, folds=folds, notes=[*split.notes, note])


def _split(dataset: Dataset, evidence: Evidence, rows: Array, mode: SplitMode, official_test: bool) -> Split:
    given, group = given_fold(dataset.splits), evidence.group
    if given is None:
        if mode == "as-given":
            raise InputError("--split as-given: this data comes with no test split. Leave the option out.")
        return _split_afresh(dataset, evidence, rows, [])

    train, val, test = given.train, given.val, given.test
    notes, leaked = [], int(given.leaking(group).sum())
    if mode == "as-given":
        notes += [f"The split is kept as given, in which {leaked:,} test samples leak."] if leaked else []
    else:
        val = val[~np.isin(group[val], group[test])]
        train = train[~np.isin(group[train], group[np.r_[val, test]])]
        if len(train) < (1 - MOST_SET_ASIDE) * len(given.train) and not official_test:
            share = 1 - len(train) / len(given.train)
            why = f"The given split leaks: {share:.0%} of its training samples are linked to held-out ones."
            return _split_afresh(dataset, evidence, rows, [f"{why} The data is split anew."])
        for name, lost in (
            ("training", len(given.train) - len(train)),
            ("validation", len(given.val) - len(val)),
        ):
            notes += [f"Set aside {lost:,} {name} samples that copy, or share a group with, held-out ones."] * (
                lost > 0
            )
        notes += [f"{leaked:,} test samples would have leaked through them."] if leaked else []
        leaked = 0
    if not len(val):
        train, val = _deal(dataset, group, train, (1 - VALIDATION_OF_TRAIN, VALIDATION_OF_TRAIN))
        notes.append("Validation is carved out of the training split.")
    return Split([Fold(train, val, test)], group, leaked, notes)


def given_fold(splits: Array) -> Fold | None:
    """The dataset's own split. Of only two, the second is the test. Samples in none of them train."""
    train, val, test = (np.flatnonzero(np.isin(splits, names)) for names in (["train", ""], ["val"], ["test"]))
    present = [rows for rows in (train, val, test) if len(rows)]
    if len(present) == 2:
        return Fold(present[0], val[:0], present[1])
    return Fold(train, val, test) if len(present) == 3 else None


def _split_afresh(dataset: Dataset, evidence: Evidence, rows: Array, notes: list[str]) -> Split:
    classification, group = not isinstance(dataset.y, list), evidence.group
    sizes = np.unique(group[rows], return_counts=True)[1]
    too_few = len(sizes) < (FOLDS if classification else len(SHARES)) or sizes.max() > LARGEST_GROUP * len(rows)
    if too_few and any(evidence.recordings):
        blocks, in_gap = _blocks(dataset, evidence.recordings)
        group, rows = evidence.within(blocks), rows[~in_gap[rows]]
        notes.append(f"Too few groups to split, so each is cut into blocks; {in_gap.sum():,} samples fall in the gaps.")
    groups = len(np.unique(group[rows]))
    if classification and (len(rows) < CROSS_VALIDATE_UNDER_SAMPLES or groups < CROSS_VALIDATE_UNDER_GROUPS):
        folds = []
        for test in _deal(dataset, group, rows, (1 / FOLDS,) * FOLDS):
            train, val = _deal(dataset, group, np.setdiff1d(rows, test), (1 - VALIDATION_OF_TRAIN, VALIDATION_OF_TRAIN))
            folds.append(Fold(train, val, test))
        return Split(folds, group, notes=[*notes, f"Grouped, stratified {FOLDS}-fold cross-validation."])
    return Split([Fold(*_deal(dataset, group, rows, SHARES))], group, notes=[*notes, "Split 70/10/20 by group."])


def _blocks(dataset: Dataset, recordings: Array) -> tuple[Array, Array]:
    """Cut each recording into runs of consecutive samples: each sample's block, and whether it lies in a gap."""
    in_time = in_counting_order([SPLIT_FOLDER.sub("", name) for name in dataset.ids.tolist()])
    block, in_gap = np.zeros(len(dataset), int), np.zeros(len(dataset), bool)
    for name in filter(None, np.unique(recordings)):
        rows = in_time[recordings[in_time] == name]
        for run in np.array_split(rows, np.clip(len(rows) // 5, 1, BLOCKS)):
            block[run] = block.max() + 1
            in_gap[run[len(run) - round(GAP_OF_BLOCK * len(run)) :]] = True
    return block, in_gap


def _deal(dataset: Dataset, group: Array, rows: Array, shares: tuple[float, ...]) -> list[Array]:
    """Deal whole groups into parts, each of which gets about its share of the samples and of every class."""
    names, member = np.unique(group[rows], return_inverse=True)
    if len(names) < len(shares):
        raise InputError(
            f"Cannot split without leaking: {len(rows)} samples form only {len(names)} independent group(s), "
            f"and {len(shares)} are needed. Add recordings, or check --group-by."
        )
    holds = np.zeros((len(names), 1 + len(dataset.spec.classes)))
    holds[:, 0] = np.bincount(member)
    owners, labels = dataset.labels(rows)
    np.add.at(holds, (np.searchsorted(names, group[owners]), 1 + labels), 1)
    holds /= np.maximum(holds.sum(0), 1)

    # Large groups and rare classes first, each to the part that has the least of its share of what it holds.
    shuffled = np.random.RandomState(0).permutation(len(names))
    order = shuffled[np.argsort(-np.floor(np.log2(holds.max(1)[shuffled]) + 1e-9), kind="stable")]
    share, has = np.array(shares)[:, None], np.zeros((len(shares), holds.shape[1]))
    part_of = np.zeros(len(names), int)
    for left, number in zip(range(len(order), 0, -1), order, strict=True):
        fullness = ((has + holds[number] / 2) / share * holds[number]).sum(1) / holds[number].sum()
        if left <= (empty := has[:, 0] == 0).sum():
            fullness[~empty] = np.inf
        part_of[number] = part = fullness.round(12).argmin()
        has[part] += holds[number]
    return [rows[part_of[member] == part] for part in range(len(shares))]
