"""Commands for people who write a model: new, check, export."""
