"""The one scorer for each kind of task, its intervals, and the one cost unit."""
