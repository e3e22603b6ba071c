"""Strategies that the kernel does not compile: it deals and remembers, and calls them to choose."""
