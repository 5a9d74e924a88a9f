"""What is done to sweeps, measured or simulated, before a model sees them."""

import re
from dataclasses import dataclass, replace

import numpy as np

from radarbench import Axis, Dataset, InputError, Spec
from radarbench.contract import Array
from radarbench.data.found import Found, plain_name
from radarbench.dsp.arrays import decibels

from . import Question, Values

EMPTY = re.compile(r"none|empty|no|no_?object|nothing|background")
FEWEST_POINTS = 2


@dataclass(frozen=True)
class Treatment:
    """The dataset's settings. Complex sweeps are converted to `values`; real ones are taken to be that already."""

    question: Question
    step_mhz: float | None
    bandwidth_mhz: float | None
    values: Values
    normalise: bool

    def apply(self, found: Found, like: Spec | None) -> Dataset:
        found = self._thinned(found if like else self._asked(found))
        points = () if found.frequencies is None else tuple((found.frequencies / 1e9).round(12).tolist())
        dataset = replace(found, x=self._levels(found)).dataset(like, (Axis("frequency", "GHz", points=points),))
        positive = "object" if self.question == "detection" else "mug" * (dataset.spec.classes == ("mug", "screws"))
        units = "dB" * (self.values == "db")
        grid = [f"{len(points)} frequencies from {points[0]:g} to {points[-1]:g} GHz."] if points else []
        form = f"Values: {self.values}{', normalised to the maximum of each sweep' * self.normalise}."
        spec = replace(dataset.spec, positive=positive, units=units)
        return replace(dataset, spec=spec, notes=[*dataset.notes, " ".join([*grid, form])])

    def _asked(self, found: Found) -> Found:
        empty = np.array([bool(EMPTY.fullmatch(plain_name(label))) for label in found.labels().tolist()])
        if self.question == "detection":
            if not empty.any():
                raise InputError(f"{found.place}: question=detection needs a class named 'none' or 'empty'.")
            columns = {**found.columns, "label": np.where(empty, "none", "object")}
            return replace(found, columns=columns, tags={**found.tags, "content": found.labels()})
        if not empty.any():
            return found
        if len(np.unique(found.labels()[~empty])) < 2:
            raise InputError(f"{found.place} has one class of object. Ask --dataset 'files[question=detection]'.")
        note = f"Left out {empty.sum():,} empty scenes; question=detection uses them."
        return replace(found.only(np.flatnonzero(~empty)), notes=(*found.notes, note))

    def _thinned(self, found: Found) -> Found:
        """The band is kept about the sweep's middle, and then points of it one step apart."""
        if self.step_mhz is None and self.bandwidth_mhz is None:
            return found
        if found.frequencies is None:
            raise InputError(f"{found.place} gives no frequencies, so step_mhz and bandwidth_mhz cannot apply.")
        count, own = len(found.frequencies), step_mhz_of(found.frequencies)
        every = 1 if self.step_mhz is None else self.step_mhz / own
        if not every >= 1 - 1e-3 or abs(every - round(every)) > 1e-3:
            raise InputError(f"step_mhz={self.step_mhz:g}: give a multiple of the sweep's own step, {own:g} MHz.")
        within = count if self.bandwidth_mhz is None else int(self.bandwidth_mhz / own + 1e-3)
        kept = np.arange(count)[(count - within) // 2 :][:within][:: round(every)]
        if not 0 < within <= count or len(kept) < FEWEST_POINTS:
            raise InputError(
                f"{found.place} spans {count * own:g} MHz in steps of {own:g}. bandwidth_mhz must be no more than "
                f"that, and with step_mhz leave at least {FEWEST_POINTS} points."
            )
        return replace(found, x=found.x[:, kept], frequencies=found.frequencies[kept])

    def _levels(self, found: Found) -> Array:
        x = found.x
        if np.iscomplexobj(x):
            x = decibels(x) if self.values == "db" else np.abs(x) if self.values == "magnitude" else x
        elif self.values == "complex" or (self.values == "magnitude" and (x < 0).any()):
            raise InputError(f"{found.place}: its values are not {self.values}. If they are dB, give values=db.")
        if not self.normalise:
            return x
        if self.values == "db":
            return np.asarray(x.astype(float) - x.max(1, keepdims=True))
        return np.asarray(x / np.abs(x).max(1, keepdims=True).clip(1e-300))


def step_mhz_of(frequencies: Array) -> float:
    steps = np.diff(frequencies) / 1e6
    if not len(steps) or not 0 < steps.max() < 1.5 * steps.min():
        raise InputError("The sweep's frequencies do not rise in even steps, so it has no one step to thin.")
    return round(float(steps.mean()), 9)
