"""A search over a model's settings: a grid, or Optuna's choice of points."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from .errors import InputError, RunError, extra
from .settings import Typed, split_outside_brackets

RANGE = re.compile(r"([-+]?[\d.]+?(?:e[-+]?\d+)?)\.\.([-+]?[\d.]+(?:e[-+]?\d+)?)")
MOST_TRIALS = 10_000
LOGARITHMIC_FROM = 10


@dataclass(frozen=True)
class Search:
    """`space` has each setting's values as `a|b|c` or `low..high`. A `grid` tries every combination."""

    space: Mapping[str, str]
    trials: int
    grid: bool

    @classmethod
    def of(cls, space: Mapping[str, str | Sequence[Any]], trials: int | None) -> "Search":
        """Values may also come as a list, or separated by commas. With `trials`, Optuna chooses the points."""
        listed = {
            k: split_outside_brackets(v.replace("|", ","), ",") if isinstance(v, str) else v for k, v in space.items()
        }
        written = {key: "|".join(dict.fromkeys(map(str, listed[key]))) for key in sorted(listed)}
        if trials is None and (open_ := [key for key, values in written.items() if RANGE.fullmatch(values)]):
            raise InputError(f"--search {open_[0]} is a range, so there is no grid. Give --trials N.")
        count = math.prod(len(values.split("|")) for values in written.values()) if trials is None else trials
        if not 1 <= count <= MOST_TRIALS:
            raise InputError(f"The search has {count:,} trials. Give 1 to {MOST_TRIALS:,}.")
        return cls(written, count, trials is None)

    def corners(self) -> Iterator[dict[str, Typed]]:
        """Each listed value and each end of a range, one at a time, so that a slip shows before any training."""
        for key, values in self.space.items():
            yield from ({key: Typed(value)} for value in re.split(r"\||\.\.", values))

    def best[T](self, attempt: Callable[[Mapping[str, Any]], T], merit: Callable[[T], float], seed: int) -> T:
        """The attempt of the highest merit; of equals, the first. One that diverges only loses."""
        kept: list[tuple[float, T]] = []
        failures = []

        def trial(values: Mapping[str, Any]) -> float:
            try:
                outcome = attempt(values)
            except RunError as error:
                failures.append(error)
                return -math.inf
            score = -math.inf if math.isnan(own := merit(outcome)) else own
            kept[:] = [max([*kept, (score, outcome)], key=lambda pair: pair[0])]
            return score

        if self.grid:
            for point in product(*(values.split("|") for values in self.space.values())):
                trial(dict(zip(self.space, map(Typed, point), strict=True)))
        else:
            optuna = extra("optuna", "tune")
            optuna.logging.set_verbosity(optuna.logging.ERROR)
            study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
            for asked in (study.ask() for _ in range(self.trials)):
                study.tell(asked, trial({key: _suggested(asked, key, own) for key, own in self.space.items()}))
        if not kept:
            raise failures[-1]
        return kept[0][1]


def _suggested(trial: Any, key: str, values: str) -> Any:
    if not (ends := RANGE.fullmatch(values)):
        return Typed(trial.suggest_categorical(key, values.split("|")))
    low, high = sorted(map(float, ends.groups()))
    log = 0 < low * LOGARITHMIC_FROM <= high
    if all(end.lstrip("+-").isdecimal() for end in ends.groups()):
        return trial.suggest_int(key, int(low), int(high), log=log)
    return float(f"{trial.suggest_float(key, low, high, log=log):.3g}")
