"""Make the generators of Python, numpy and numba repeat, while a user's code runs."""

import contextlib
import pickle
import random
import struct
import sys
import threading
from collections.abc import Iterator
from typing import Any

process_lock = threading.RLock()
"""Held while a user's code runs: the generators and imports belong to the whole process."""


def _numba_generators() -> tuple[Any, list[int]]:
    """numba's module for them, and the addresses of this thread's `random` and `numpy.random`."""
    if (numba := sys.modules.get("numba._helperlib")) is None:
        return None, []
    return numba, [numba.rnd_get_py_state_ptr(), numba.rnd_get_np_state_ptr()]


def reseed_numba(seed: int) -> None:
    numba, generators = _numba_generators()
    for index, generator in enumerate(generators):
        numba.rnd_seed(generator, struct.pack("<QI", seed, index))


def reseed(seed: int) -> None:
    """Start again from another seed, within `seeded`."""
    import numpy as np

    random.seed(seed)
    np.random.seed([seed % 2**32, seed >> 32])
    reseed_numba(seed)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the generators for a while. Afterwards all are as the caller left them."""
    import numpy as np

    with process_lock, contextlib.ExitStack() as afterwards:
        afterwards.callback(random.setstate, random.getstate())
        afterwards.callback(np.random.set_state, np.random.get_state(legacy=False))
        numba, generators = _numba_generators()
        for generator in generators:
            afterwards.callback(numba.rnd_set_state, generator, numba.rnd_get_state(generator))
        reseed(seed)
        yield


def generators_states() -> bytes:
    """It changes with any draw from those that `reseed` seeds."""
    import numpy as np

    numba, generators = _numba_generators()
    of_numba = [numba.rnd_get_state(generator) for generator in generators]
    return pickle.dumps([random.getstate(), np.random.get_state(legacy=False), of_numba])
