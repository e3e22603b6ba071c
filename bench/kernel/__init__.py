"""The kernel: 64 games in lockstep, written with llvmlite. `engine.Kernel` is the way in."""
