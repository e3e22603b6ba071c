"""Tallies, intervals, tests and standings: figures, and nothing of how they are shown."""
