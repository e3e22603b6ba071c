"""The kernel of one game: one lane of the same state, with the strategies' code written in."""
