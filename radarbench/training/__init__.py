"""The one torch training loop, and the adapters that put any torch module through it."""
