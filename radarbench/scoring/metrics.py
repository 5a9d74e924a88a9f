"""The metrics' names, as tables and plots show them, and which way each is better."""

TITLES = {
    "map50": "mAP@0.5",
    "map50_95": "mAP@0.5:0.95",
    "f1": "F1",
    "roc_auc": "ROC-AUC",
    "balanced_accuracy": "balanced acc.",
    "pd_at_1pct": "Pd at 1% false alarms",
    "pd_at_5pct": "Pd at 5% false alarms",
    "pd_at_10pct": "Pd at 10% false alarms",
    "miss_rate": "miss rate",
    "miss_rate_day": "miss rate, day",
    "miss_rate_night": "miss rate, night",
    "psnr": "PSNR (dB)",
}
MISS_RATE = "miss_rate"


def title(metric: str) -> str:
    return TITLES.get(metric, metric)


def sign(metric: str) -> int:
    """1 if higher is better, else -1."""
    return -1 if metric.startswith(MISS_RATE) else 1
