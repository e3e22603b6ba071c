"""The figures of each command but `run` and `analyze`."""
