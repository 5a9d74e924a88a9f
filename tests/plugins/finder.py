import numpy as np

import radarbench as rb


@rb.model("finder", kind="detection")
class Finder:
    """Boxes whatever is brighter than `level`, and is off by up to `jitter` pixels."""

    def __init__(self, level: float = 85.0, jitter: int = 0):
        self.level, self.jitter = level, jitter

    def fit(self, train, val, run):
        print("finder is fitting")
        self.seed, self.last_class = run.seed, len(run.spec.classes) - 1

    def predict(self, test):
        return [self.find(image[0]) for image in test.x]

    def find(self, image):
        rows, columns = np.nonzero(image > max(self.level, (float(image.max()) + 20) / 2))
        if not len(rows):
            return rb.Boxes([], [])
        random = np.random.RandomState([self.seed, int(image.sum())])
        corners = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        label = self.last_class if image.max() > 190 else 0
        return rb.Boxes([corners + self.jitter * random.uniform(-1, 1, 4)], [label], [random.rand()])
