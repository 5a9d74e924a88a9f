"""What a plugin declares: tasks, their budgets and datasets, models and steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .spec import Kind, Spec


@dataclass(frozen=True)
class Budget:
    """How long a model may train: a number of samples seen, or of passes over the training split."""

    samples: int = 0
    epochs: int = 0

    def for_split(self, train_size: int) -> int:
        return self.samples or self.epochs * train_size


@dataclass(frozen=True)
class Citation:
    """A work to cite. `author` is as BibTeX has it, such as "Ge, Zheng and others"."""

    title: str
    author: str = ""
    year: int | None = None
    url: str = ""


@dataclass(frozen=True)
class Report:
    """Figures from one paper.

    Attributes:
        source: Its title.
        data: What they were measured on.
        rows: For each model, its figures by our names for them; scores as fractions.
        notes: Why they may not be comparable with ours, or with each other.
    """

    source: str
    data: str
    rows: Mapping[str, Mapping[str, float]]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    """A question that models are ranked on.

    Attributes:
        spec: A typical sample. `cost` prices it; a user's own data takes from it what its files cannot say.
        budgets: By name; `quick` is the default.
        version: Raise it when scores stop being comparable. Boards never span versions.
        rank_by: A metric's name; by default `map50_95` or `balanced_accuracy`, as the kind has it.
        reported: What papers report. It is shown beside the boards, and never ranked.
        export: `export(dataset, folder)` writes a dataset in the format of the task's paper, and gives the names
            that its samples have when read back.
        results: `results(path)` reads a format of detections that is the task's own, or gives None.
        unlabelled: `unlabelled(path)` gives `predict` a reader for each sample there, where one is several files.
    """

    name: str
    kind: Kind
    summary: str
    spec: Spec
    budgets: Mapping[str, Budget]
    version: int = 1
    rank_by: str = ""
    reported: tuple[Report, ...] = ()
    export: Callable[..., Any] | None = None
    results: Callable[..., Any] | None = None
    unlabelled: Callable[..., Any] | None = None

    @property
    def metric(self) -> str:
        return self.rank_by or ("map50_95" if self.kind == "detection" else "balanced_accuracy")


@dataclass(frozen=True)
class Card:
    """What is known about a real dataset. The data itself comes from its authors.

    The card named "files" is special: it reads whatever `--data` alone points to.

    Attributes:
        source: Where to get it, and in which layout to keep it.
        classes: Replace the names that the files give.
        group_by: A regular expression that finds each sample's group in its name.
        official_test: The number of samples in its official test split, which is then never re-split.
        size: The input size for detection, in pixels.
        traits: Fields of `Spec` that differ from the task's, such as `flips`.
        read: `read(path, **settings)` gives the `Dataset`, where the general readers cannot. If it also
            takes `like`, `predict` hands it each new file (a `Path` or `Member`), with the model's `Spec` as `like`.
            If it takes `meta` or `reading`, it is given `--meta`, or what is asked of a reader of images.
        companions: Suffixes of files that mean nothing alone. `predict` hands over a folder with them whole.
        download: The address and SHA-256 of the file, where its authors host it. `data get` fetches it.
    """

    name: str
    task: str
    summary: str
    credit: str = ""
    source: str = ""
    classes: tuple[str, ...] = ()
    group_by: str | None = None
    official_test: int | None = None
    size: int | None = None
    traits: Mapping[str, Any] = field(default_factory=dict)
    read: Callable[..., Any] | None = None
    companions: tuple[str, ...] = ()
    download: tuple[str, str] | None = None
    cite: tuple[Citation, ...] = ()

    @property
    def maker(self) -> Callable[..., Any] | None:
        return self.read


@dataclass(frozen=True)
class Simulator:
    """A generated dataset: `make(**settings)` gives it. Raise `version` whenever its samples change."""

    name: str
    task: str
    summary: str
    version: int
    make: Callable[..., Any]

    @property
    def maker(self) -> Callable[..., Any]:
        return self.make


@dataclass(frozen=True)
class Analysis:
    """A study that belongs to a task: `make(study)` gives the rows of a table."""

    name: str
    task: str
    summary: str
    make: Callable[..., list[dict[str, Any]]]


@dataclass(frozen=True)
class Adapter:
    """A registered model or step.

    Attributes:
        kind: None for a step that serves both kinds.
        target: The decorated class or function.
        training: Its own defaults for the training loop's settings.
        search: The values that `tune` tries unless told otherwise, as the user would write them.
        control: It is a yardstick that does not look at the samples, so `check` does not expect it to learn.
    """

    name: str
    role: Literal["model", "step"]
    kind: Kind | None
    summary: str
    target: Callable[..., Any]
    training: Mapping[str, Any] = field(default_factory=dict)
    cite: tuple[Citation, ...] = ()
    search: Mapping[str, str] = field(default_factory=dict)
    control: bool = False
