"""What the audit tells: the evidence counted, and other signs that a split will mislead."""

from collections.abc import Iterator

import numpy as np

from ..contract import Array
from ..records.schema import Finding
from .dataset import Dataset
from .evidence import Evidence
from .leaks import as_key, link
from .splits import Fold, given_fold
from .tags import slices

EXAMPLES = 5
TELLING = 0.3
"""A tag gives the label away if alone it gets this far from chance towards a perfect score."""

FEWEST_GROUPS = 10


def findings(evidence: Evidence, folds: list[Fold]) -> list[Finding]:
    """`folds` are those in use; leaks are counted in the split as the data gives it."""
    return [*_links(evidence), *_missing_classes(evidence.dataset, folds), *_telling_tags(evidence, folds)]


def _links(evidence: Evidence) -> Iterator[Finding]:
    dataset, given = evidence.dataset, given_fold(evidence.dataset.splits)
    exact = np.where(dataset.copies > 0, dataset.digests, "")
    first = np.unique(dataset.digests, return_index=True)[1]
    mirrored = dataset.copies * np.isin(dataset.copies, _repeated(dataset.copies[first]))
    for kind, key, what in (
        ("groups", dataset.groups, "declared groups"),
        ("exact", exact, "sets of identical samples"),
        ("mirrored", mirrored, "sets of samples that are mirror images, or the same pixels in another file"),
        ("near", as_key(evidence.near, len(dataset)), "sets of near copies"),
        ("sources", evidence.sources, "sources whose augmented copies share a name"),
        ("runs", evidence.runs, "runs of consecutive frames"),
    ):
        if len(shared := _repeated(key)):
            members = np.isin(key, shared)
            leaking = given.test[given.leaking(link([key], np.arange(len(key))))] if given else np.empty(0, int)
            shown = list(dict.fromkeys([*key[leaking[:100]].tolist(), *shared[:EXAMPLES].tolist()]))[:EXAMPLES]
            leak = f"; {len(leaking):,} test samples leak through them as given" if given else ""
            yield Finding(
                kind=kind,
                count=len(shared),
                samples=int(members.sum()),
                leaked_test_samples=len(leaking),
                text=f"{len(shared):,} {what}, holding {members.sum():,} samples{leak}.",
                examples=[dataset.ids[key == value][:3].tolist() for value in shown],
            )


def _repeated(key: Array) -> Array:
    values, counts = np.unique(key[key != key.dtype.type()], return_counts=True)
    return np.asarray(values[counts > 1])


def _missing_classes(dataset: Dataset, folds: list[Fold]) -> Iterator[Finding]:
    for part, title in (("train", "training"), ("val", "validation"), ("test", "test")):
        present = [np.isin(range(len(dataset.spec.classes)), dataset.labels(getattr(f, part))[1]) for f in folds]
        if len(getattr(folds[0], part)) and (names := np.array(dataset.spec.classes)[~np.all(present, 0)].tolist()):
            text = f"{'A fold of the' if len(folds) > 1 else 'The'} {title} split has no {', '.join(names[:10])}."
            yield Finding(kind="missing class", count=len(names), text=text)


def _telling_tags(evidence: Evidence, folds: list[Fold]) -> Iterator[Finding]:
    """Each half of the groups guesses the other half's labels, from one tag."""
    dataset = evidence.dataset
    rows, labels = dataset.labels(folds[0].train if len(folds) == 1 else np.arange(len(dataset)))
    groups, group = np.unique(evidence.group[rows], return_inverse=True)
    present, labels = np.unique(labels, return_inverse=True)
    if len(present) < 2 or len(groups) < FEWEST_GROUPS:
        return
    for name, values in dataset.tags.items():
        value, counts = (
            np.zeros(len(rows), int),
            np.zeros((2, 1 + len(cut := list(slices(values[rows]))), len(present))),
        )
        for number, (_, own) in enumerate(cut, 1):
            value[own] = number
        np.add.at(counts, (group % 2, value, labels), 1)
        guess = (counts / np.maximum(counts.sum(1, keepdims=True), 1)).argmax(2)[1 - group % 2, value]
        score, chance = np.mean(np.bincount(labels, guess == labels) / np.bincount(labels)), 1 / len(present)
        if score - chance > max(TELLING * (1 - chance), 3 * np.sqrt(chance * (1 - chance) / len(groups))):
            text = f"The tag '{name}' alone predicts the label: balanced accuracy {score:.2f} (chance {chance:.2f})."
            yield Finding(kind="telling tag", count=1, text=text)
