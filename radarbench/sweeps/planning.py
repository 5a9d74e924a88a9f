"""A sweep's TOML file: models x datasets x seeds x settings."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ..choice import Choice, choose
from ..data.members import read_text
from ..errors import InputError, unknown
from ..records.store import Store
from ..runner import LARGEST_SEED
from ..terms import Terms

MOST_RUNS = 100_000
PLACES = ("data", "labels", "meta")
Seed = Annotated[int, Field(ge=0, lt=LARGEST_SEED)]
AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class Data(BaseModel):
    """The data options of `run`."""

    model_config = ConfigDict(extra="forbid")
    dataset: str | None = None
    data: str | None = None
    labels: str | None = None
    meta: str | None = None
    group_by: str | None = None
    split: str | None = None
    size: int | None = None


class Block(Data):
    """`seeds` is their number or their list. `settings` lists values to try on every model."""

    task: str
    models: Annotated[list[str], AsList]
    datasets: Annotated[list[str | Data], AsList] = [Data()]
    seeds: Annotated[int, Field(ge=1, le=MOST_RUNS)] | list[Seed] = 1
    budget: str | None = None
    epochs: int | None = None
    settings: dict[str, Annotated[list[Any], AsList]] = {}


@dataclass(frozen=True)
class Wish:
    terms: Terms
    choice: Choice
    seed: int


def ready_sweeps() -> dict[str, Path]:
    """Those that come with the tasks, as `task/name`."""
    files = sorted(Path(import_module("radarbench.tasks").__path__[0]).glob("*/*.toml"))
    return {f"{file.parent.name.replace('_', '-')}/{file.stem}": file for file in files}


def read_sweep(name: str | Path, overrides: Mapping[str, Any], models: Sequence[str], store: Store) -> list[Wish]:
    """Every model's first seed comes before any second one. `overrides` and `models` are from the command line."""
    file = Path(name).expanduser()
    if not file.is_file() and not (file := ready_sweeps().get(str(name), file)).is_file():
        raise InputError(f"{name}: no such file. The ready sweeps are {', '.join(ready_sweeps())}.")
    wishes: list[tuple[int, Wish]] = []
    added = [choose(model, store) for model in models]
    for block in _blocks(file, overrides):
        seeds = range(block.seeds) if isinstance(block.seeds, int) else block.seeds
        points = len(block.models) * len(block.datasets) * len(seeds)
        for values in block.settings.values():
            points *= len(values)
        if len(wishes) + points > MOST_RUNS:
            raise InputError(f"{file} asks for over {MOST_RUNS:,} runs, which is the limit.")
        try:
            plain = [choose(model, store, file.parent) for model in block.models]
            grid = [dict(zip(block.settings, point, strict=True)) for point in product(*block.settings.values())]
            choices = [choice.with_settings(values) if values else choice for choice in plain for values in grid]
            boards = list(_terms(block, file.parent, overrides))
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        wishes += [
            (n, Wish(terms, c, seed)) for n, seed in enumerate(seeds) for terms in boards for c in (*choices, *added)
        ]
    return [wish for _, wish in sorted(wishes, key=lambda pair: pair[0])]


def _blocks(file: Path, overrides: Mapping[str, Any]) -> Iterator[Block]:
    """Each [[runs]] table takes what it does not say from the top of the file."""
    try:
        top = tomllib.loads(read_text(file))
        for own in top.pop("runs", [{}]):
            fields = {key.lower().replace("-", "_"): value for key, value in (top | own).items()}
            if {"budget", "epochs"} & overrides.keys():
                fields = {key: value for key, value in fields.items() if key not in ("budget", "epochs")}
            yield Block.model_validate(
                fields | {key: overrides[key] for key in overrides.keys() & {"budget", "epochs", "seeds"}}
            )
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise InputError(f"{file} is not a sweep in TOML: {error}.") from error
    except ValidationError as error:
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        if first["type"] == "extra_forbidden":
            raise unknown(f"key in {file}:", str(first["loc"][-1]), Block.model_fields) from error
        raise InputError(f"{file}: '{first['loc'][0]}': {first['msg'].lower()}.") from error


def _terms(block: Block, folder: Path, overrides: Mapping[str, Any]) -> Iterator[Terms]:
    """Paths in the file are from its own folder. `--data` alone replaces a simulator, but keeps a card."""
    shared = block.model_dump(include=set(Data.model_fields), exclude_none=True)
    for entry in block.datasets:
        own = shared | ({"dataset": entry} if isinstance(entry, str) else entry.model_dump(exclude_none=True))
        own |= {key: folder / Path(own[key]).expanduser() for key in PLACES if key in own}
        if "data" in overrides and str(own.get("dataset")).startswith("simulated"):
            del own["dataset"]
        own |= {key: value for key, value in overrides.items() if key in Data.model_fields}
        own |= {key: Path(own[key]).expanduser().absolute() for key in PLACES if key in own}
        yield Terms.given(block.task, budget=block.budget, epochs=block.epochs, **own)
