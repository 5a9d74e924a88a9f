"""Commands about a dataset rather than a model: audit, show, export, get, heatmaps."""
