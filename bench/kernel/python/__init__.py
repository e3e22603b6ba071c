"""Compile a strategy's Python so that it means exactly what Python would make of it.

`snapshot` copies what the strategy reads, numba turns its bytecode into blocks of simple
statements, and `translation` follows those, inlining every call. Only constructs that are known
here compile; a strategy with any other runs as Python. Wherever the machine's arithmetic could part
from Python's, or Python would raise, the code *bails out*: it breaks off the call, and the
reference engine plays that game.
"""
