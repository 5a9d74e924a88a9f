"""A detector of known quality on correlated recordings, to see how often the intervals cover its true scores.

Run this file for a longer study than the test's.
"""

import numpy as np

from radarbench import Boxes
from radarbench.scoring import bootstrap
from radarbench.scoring.detection import DetectionScorer

GROUPS, FRAMES, CLASSES = 55, 15, 5  # as in the heatmaps task's test split
THRESHOLD = 0.5


def recordings(count, random):
    """Each recording keeps its objects, and is easy or hard for the detector in all of its frames."""
    truth, found = [], []
    for _ in range(count):
        objects = random.randint(1, 5)
        labels = random.randint(CLASSES, size=objects)
        xyxy = np.array([[0, 0, 20, 20]]) + 30 * np.arange(objects)[:, None]
        ease = random.normal(1, 0.8) + random.normal(0, 0.8, objects) + random.normal(0, 0.7, (FRAMES, objects))
        hits = xyxy + random.normal(0, 1, (FRAMES, objects, 4)) * (2.2 / (1 + np.exp(ease)) + 0.8)[..., None]
        alarms = random.normal(random.normal(-1, 0.7), 1, (FRAMES, 2))
        scores = 1 / (1 + np.exp(-np.c_[ease, alarms]))
        all_labels = np.r_[labels, random.randint(CLASSES, size=2)]
        truth += [Boxes(xyxy, labels)] * FRAMES
        found += [Boxes(np.r_[h, [[200, 0, 220, 20]] * 2], all_labels, s) for h, s in zip(hits, scores, strict=True)]
    return truth, found


def coverage(trials, resamples=bootstrap.RESAMPLES):
    random = np.random.RandomState(0)
    true = DetectionScorer(*recordings(100 * GROUPS, random), CLASSES, THRESHOLD).plain()
    covered = dict.fromkeys(true, 0)
    for trial in range(trials):
        drawn = bootstrap.Resamples.of(np.arange(GROUPS).repeat(FRAMES), f"{trial:08x}")
        drawn = bootstrap.Resamples(drawn.group, drawn.counts[: 1 + resamples])
        figures = drawn.score(DetectionScorer(*recordings(GROUPS, random), CLASSES, THRESHOLD))
        for name, values in figures.overall.items():
            low, high = bootstrap.interval(values[1:], GROUPS)
            covered[name] += low <= true[name] <= high
    return {name: count / trials for name, count in covered.items()}


if __name__ == "__main__":
    print(coverage(trials=500))
