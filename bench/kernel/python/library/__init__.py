"""Python's built-in functions and methods, written in the Python that the kernel compiles.

These are compiled into strategies, and never called. Raising is a bailout: Python then decides.
"""
