"""The built-in tasks, a folder for each."""
