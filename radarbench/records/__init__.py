"""Records of runs: their schema, their store and their provenance."""
