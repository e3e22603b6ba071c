"""Digests by which stored games of other code are told from a strategy's own."""
