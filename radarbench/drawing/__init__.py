"""Charts, and pictures of samples."""
