"""Exact results, from a Markov chain that asks the strategies themselves what they would do."""
