"""Predictions that other tools made: reading them, and scoring them into records."""
