"""Published records, a folder for each."""
