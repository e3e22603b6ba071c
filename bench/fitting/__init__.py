"""Estimate what a player remembers from the cards that they turn. docs/fit.md has the method."""
