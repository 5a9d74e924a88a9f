"""Times of every command and of the Python API, each beside its peer. Run `make bench`."""
