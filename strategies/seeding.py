"""Make Python's and numpy's own generators repeat, while a user's code runs."""

import contextlib
import random
import threading
from collections.abc import Iterator

_lock = threading.RLock()  # the generators belong to the whole process


def reseed(seed: int) -> None:
    """Start again from another seed, within `seeded`."""
    import numpy as np

    random.seed(seed)
    np.random.seed([seed % 2**32, seed >> 32])


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Afterwards both are as the caller left them."""
    import numpy as np

    with _lock:
        own, numpys = random.getstate(), np.random.get_state(legacy=False)
        reseed(seed)
        try:
            yield
        finally:
            random.setstate(own)
            np.random.set_state(numpys)
