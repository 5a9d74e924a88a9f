"""`audit` and `data show`: what a dataset holds, and how its split leaks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..contract import Watcher
from ..data.evidence import gather
from ..data.findings import findings
from ..data.loading import load
from ..data.splits import Fold, given_fold
from ..errors import InputError
from ..records.schema import Finding, Section
from ..terms import Terms, split_of

SMALL = 64
"""The audit looks at the stored pixels whatever the input size, so it need not keep large copies."""

TILES = 24


class Audit(Section):
    """`leaked_test_samples` is for the split as given; `counts` and `notes` for the one that a run would use."""

    dataset: str
    samples: int
    groups: int
    has_split: bool
    leaked_test_samples: int
    findings: list[Finding]
    counts: dict[str, int]
    notes: list[str]
    repairs: dict[str, int]


def audit(task: str, **data: Any) -> Audit:
    """Look for leaks. `data` holds the data options of `run`."""
    terms = Terms.given(task, **data)
    small = terms.task.kind == "detection" and terms.request.data is not None
    loaded = load(terms.task, replace(terms.request, size=SMALL if small else None), Watcher())
    dataset, given = loaded.dataset, given_fold(loaded.dataset.splits)
    evidence = gather(dataset) if loaded.simulated else loaded.evidence
    try:
        split = split_of(loaded, terms.split)
        folds, notes = split.folds, split.notes
    except InputError as error:
        folds, notes = [given or Fold(np.arange(len(dataset)), *np.empty((2, 0), int))], [str(error)]
    return Audit(
        dataset=loaded.name + " (simulated)" * (loaded.simulated and loaded.name != "simulated"),
        samples=len(dataset),
        groups=int(evidence.group.max()) + 1,
        has_split=given is not None,
        leaked_test_samples=int(given.leaking(evidence.group).sum()) if given else 0,
        findings=findings(evidence, folds),
        counts={name: len(rows) for name, rows in vars(folds[0]).items()},
        notes=[*dataset.notes, *notes],
        repairs=dict(dataset.repairs),
    )


@dataclass(frozen=True)
class Overview:
    """`classes` counts each one's labels in the split in use; under cross-validation, in its first fold."""

    name: str
    simulated: bool
    fingerprint: str
    samples: int
    counts: dict[str, int]
    classes: list[dict[str, Any]]
    account: list[str]
    sheet: str


def show_data(task: str, out: str | Path | None = None, **data: Any) -> Overview:
    """Count a dataset's samples and labels, and draw some of each class to the file `out`."""
    from ..drawing.figures import checked_file
    from ..drawing.sheets import Tile, draw_sheet

    arena = Terms.given(task, **data).arena(Watcher())
    dataset, info, fold = arena.dataset, arena.dataset_info, arena.split.folds[0]
    classes, file = dataset.spec.classes, checked_file(out or f"{Path(info.name).stem}-samples.png")
    counts = {part: np.bincount(dataset.labels(rows)[1], minlength=len(classes)) for part, rows in vars(fold).items()}
    owners, labels = dataset.labels(np.random.RandomState(0).permutation(fold.train))
    turn = np.zeros(len(labels), int)
    for label in np.unique(labels):
        turn[labels == label] = np.arange((labels == label).sum())
    rows = np.array(list(dict.fromkeys(owners[np.lexsort((labels, turn))].tolist()))[:TILES])
    samples = dataset.samples(rows)
    tiles = [
        Tile(x, name, y) if arena.task.kind == "detection" else Tile(x, f"{classes[y]}\n{name}")
        for x, y, name in zip(samples.x, samples.y, dataset.ids[rows].tolist(), strict=True)
    ]
    draw_sheet(tiles, dataset.spec, f"{info.title}: training samples", file)
    balance = [{"class": name, **{p: int(own[n]) for p, own in counts.items()}} for n, name in enumerate(classes)]
    known = (info.label, info.simulated, info.fingerprint, len(dataset), info.counts)
    return Overview(*known, balance, list(arena.account()), str(file))
