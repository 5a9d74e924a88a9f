"""Datasets: reading, caching and splitting them."""
