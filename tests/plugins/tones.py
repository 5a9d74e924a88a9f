"""A small classification task, as a plugin would bring it."""

import numpy as np

import radarbench as rb

SPEC = rb.Spec((16,), ("low", "high"), (rb.Axis("time"),), positive="high")
rb.task(rb.Task("tones", "classification", "Low or high.", SPEC, {"quick": rb.Budget(epochs=8)}))


@rb.simulator(task="tones", version=1)
def simulated(groups: int = 40, each: int = 4):
    random = np.random.RandomState(0)
    group = np.arange(groups).repeat(each)
    y = group % 2
    x = np.sin(np.outer(1 + y, np.arange(16)) / 2) + random.normal(0, 0.8, (len(y), 16))
    snr = random.choice(["strong", "weak"], len(y))
    return rb.Dataset(spec=SPEC, x=x, y=y, groups=group, tags={"snr": snr}, aux={"hint": y + 0.0})
