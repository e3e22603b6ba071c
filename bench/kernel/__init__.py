"""The kernel: 64 games in lockstep, compiled by numba. `engine.Kernel` is the way in."""
