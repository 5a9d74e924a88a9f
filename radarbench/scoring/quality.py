"""How near a step brings images to their noise-free twins: PSNR and SSIM."""

from dataclasses import dataclass, field

import numpy as np

from ..contract import Array
from ..data.dataset import Dataset, fitted_sizes
from ..records.schema import Metric
from .bootstrap import Resamples, interval
from .scorer import ratio

WINDOW = 7


def structural_similarity(image: Array, clean: Array, peak: float) -> float:
    """SSIM of (C, H, W) images over uniform 7x7 windows, as scikit-image has it. `peak` is the values' range."""
    from scipy.ndimage import uniform_filter

    a, b, edge = image.astype(float), clean.astype(float), WINDOW // 2
    means = uniform_filter(np.stack([a, b, a * a + b * b, a * b]), (1, 1, WINDOW, WINDOW))
    inner = [slice(edge, -edge) if side >= WINDOW else slice(None) for side in a.shape[1:]]
    mean_a, mean_b, squares, product = means[:, :, inner[0], inner[1]]
    level, spread, unbiased = (0.01 * peak) ** 2, (0.03 * peak) ** 2, WINDOW**2 / (WINDOW**2 - 1)
    brightness = (2 * mean_a * mean_b + level) / (mean_a**2 + mean_b**2 + level)
    variances, covariance = unbiased * (squares - mean_a**2 - mean_b**2), unbiased * (product - mean_a * mean_b)
    return float((brightness * (2 * covariance + spread) / (variances + spread)).mean())


@dataclass
class Quality:
    """Watches the test images pass through `steps` steps. Padding is not compared."""

    dataset: Dataset
    steps: int
    errors: dict[int, dict[int, tuple[float, float]]] = field(default_factory=dict)
    """After each number of steps, by row: the mean squared error as a share of the peak's square, and the SSIM."""

    def observe(self, rows: Array, steps: int, x: Array) -> None:
        dataset, paired = self.dataset, np.flatnonzero(self.dataset.with_twin(rows))
        if not self.steps or not len(paired) or dataset.clean is None or not isinstance(dataset.y, list):
            return
        if (x.shape[1:], x.dtype) != (dataset.clean.shape[1:], dataset.x.dtype):
            return
        twins = [dataset.clean[row] for row in rows[paired]]
        peak = 255.0 if x.dtype == np.uint8 else float(np.ptp([(t.min(), t.max()) for t in twins])) or 1.0
        sizes = fitted_sizes(dataset.image_sizes(rows), max(x.shape[2:]))
        own = self.errors[steps] = {}
        for number, twin in zip(paired, twins, strict=True):
            image, clean = (whole[:, : sizes[number, 1], : sizes[number, 0]] for whole in (x[number], twin))
            error = np.mean(((image.astype(float) - clean) / peak) ** 2)
            own[int(rows[number])] = (float(error), structural_similarity(image, clean, peak))

    def of_step(self, test_rows: Array, resamples: Resamples, step: int) -> dict[str, Metric]:
        """PSNR is that of the mean squared error over all images, which one perfect image cannot make infinite."""
        if not {step, step + 1} <= self.errors.keys():
            return {}
        known = np.flatnonzero(self.dataset.with_twin(test_rows))
        weights = resamples.counts[:, resamples.group[known]].astype(float)
        before, after = (
            ratio(weights @ [self.errors[n][row] for row in test_rows[known]], weights.sum(1, keepdims=True))
            for n in (step, step + 1)
        )
        psnr_before, psnr = (10 * np.log10(ratio(np.ones(1), means[:, 0])) for means in (before, after))
        figures = {"psnr_before": psnr_before, "psnr": psnr, "ssim_before": before[:, 1], "ssim": after[:, 1]}
        return {name: _metric(values, len(np.unique(resamples.group[known]))) for name, values in figures.items()}


def _metric(values: Array, groups: int) -> Metric:
    if np.isnan(values[0]):
        return Metric(value=None, reason="the images equal their twins")
    low, high = interval(values[1:], groups) or (None, None)
    return Metric(value=values[0], low=low, high=high)
