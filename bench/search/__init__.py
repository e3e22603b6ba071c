"""The search of `tune`: the values allowed, games for candidates, and the optimiser."""
