"""From Python to machine code, and the cache of it."""
