"""The record of one model and one seed on one board. `docs/records.md` describes the format."""

import re
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from ..definitions import Citation
from ..spec import Kind, Spec

RECORD = "record.json"
PREDICTIONS = "predictions.json.gz"
RESAMPLES = "resamples.npz"
PARTS = "parts.npz"
CHECKSUMS = "SHA256SUMS"
SUBMISSION = "submission.json"
SOURCE = "source"
MODEL = "model"
WEIGHTS = "weights.safetensors"
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
"""These become parts of file names."""


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, populate_by_name=True, defer_build=True)


class Metric(Section):
    """A fraction with its 95% interval. `reason` says why a part of it is undefined."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None


class Cost(Section):
    """Of the deployed network, on one sample. `uncounted` names the operators and parts left out of `macs`."""

    params: int | None = None
    macs: int | None = None
    input_shape: list[int] = []
    uncounted: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bflops(self) -> float | None:
        """Billions of floating-point operations, two for each multiply-accumulate."""
        return None if self.macs is None else 2 * self.macs / 1e9


class StepInfo(Section):
    """`quality` compares the step's input and output with the noise-free test images: PSNR in dB, and SSIM."""

    name: str
    params: dict[str, Any]
    quality: dict[str, Metric] = {}


class ModelInfo(Section):
    """`name` includes the steps; `label` adds the settings that are not defaults; `params` are the model's.

    Attributes:
        elsewhere: Another tool made the predictions, and `score` the record.
        tuned: For each fold, the settings that `tune` chose from `search`, which is a `grid` or Optuna's.
    """

    name: str
    label: str
    params: dict[str, Any]
    steps: list[StepInfo]
    identity: str
    code: str
    pretrained: bool
    saved: bool
    elsewhere: bool = False
    search: dict[str, str] = {}
    grid: bool = False
    tuned: list[dict[str, Any]] = []
    cite: list[Citation] = []


class DatasetInfo(Section):
    """`source` is the card or simulator that `params` configure; `label` names those that are not defaults.

    Under cross-validation `counts` has the mean fold's training and validation sizes, and all test samples.
    `options` names those of `--data`, `--labels` and `--meta` that were needed to read it.
    """

    name: str
    label: str
    source: str
    params: dict[str, Any]
    fingerprint: str
    simulated: bool
    credit: str
    counts: dict[str, int]
    spec: Spec
    repairs: dict[str, int]
    notes: list[str]
    group_by: str | None = None
    options: list[str] = []
    cite: list[Citation] = []

    @property
    def title(self) -> str:
        """As headings name it, always saying so if it is simulated."""
        return f"{self.label} (simulated)" if self.simulated and self.name != "simulated" else f"{self.label} data"


class Finding(Section):
    """One result of the audit. `count` is of sets of samples, or of whatever else `text` is about."""

    kind: str
    count: int
    text: str
    samples: int = 0
    leaked_test_samples: int = 0
    examples: list[list[str]] = []


class SplitInfo(Section):
    """`id` hashes every fold's rows; `test_set` only the test samples, their targets and their groups."""

    id: str
    mode: Literal["safe", "as-given", "random"]
    folds: int
    set_aside: int
    leaked_test_samples: int
    test_set: str
    test_groups: int
    approximate_intervals: bool
    notes: list[str]


class BudgetInfo(Section):
    """`samples` may be seen in each fold, on average."""

    name: str
    samples: int

    @property
    def epochs(self) -> int | None:
        """If the user gave the budget as such."""
        return int(own[1]) if (own := re.fullmatch(r"(\d+)-epoch", self.name)) else None


class Board(Section):
    """What records must share to be ranked together. `id` hashes it."""

    id: Hash
    task_version: int
    kind: Kind
    rank_by: str
    budget: BudgetInfo
    split: SplitInfo


class Training(Section):
    """`samples_seen` is the mean over folds, and None if the adapter did not say. There is a curve for each fold."""

    samples_seen: int | None
    tuning_trials: int = 0
    curves: list[list[dict[str, float | None]]]
    notes: list[str]


class Provenance(Section):
    """`commit` and `dirty` are of radarbench. `peak_memory_mb` is the process's; `latency_ms` is for one sample."""

    created: datetime
    commit: str | None = None
    dirty: bool | None = None
    versions: dict[str, str]
    hardware: dict[str, str | int]
    seconds: dict[str, float]
    peak_memory_mb: int | None = None
    latency_ms: float | None = None


class Submission(Section):
    """Who published a row, and what running its adapter takes."""

    author: str = ""
    paper: str = ""
    code: str = ""
    requirements: list[str] = []


class Scores(Section):
    """`threshold` is validation's best for F1; `confusion` has a row for each true class.

    `curves` has "pr" (precision at 101 even recalls) or "roc" (detection probability at 101 even false-alarm
    rates) by class, and for pedestrians "miss_rate" at 81 rates from 0.001 to 10 false positives an image.
    """

    metrics: dict[str, Metric]
    per_class: dict[str, dict[str, Metric]]
    by_tag: dict[str, dict[str, dict[str, Metric]]]
    threshold: float | None = None
    confusion: list[list[int]] | None = None
    curves: dict[str, dict[str, list[float]]] = {}


class Record(Scores):
    """`key` hashes everything that decides a run's outcome, and `id` the key and the predictions.

    `validation` holds the same metrics on the validation split, to tune by. `path` is not stored.
    """

    schema_version: Literal[1] = Field(1, alias="schema")
    id: Hash
    key: Hash
    path: Path | None = None
    task: str
    seed: int
    model: ModelInfo
    dataset: DatasetInfo
    board: Board
    audit: list[Finding] = []
    validation: dict[str, float | None]
    cost: Cost
    training: Training
    provenance: Provenance

    @property
    def folder(self) -> Path:
        assert self.path, "a record has a folder once it is stored"
        return self.path

    def to_json(self) -> dict[str, Any]:
        """As `run --json` prints it, with what identifies the record first."""
        fields = self.model_dump(mode="json", by_alias=True)
        return {name: fields[name] for name in sorted(fields, key=lambda name: name in Scores.model_fields)}
