"""All that the compiler is given of a strategy. It is also the key of the cache."""

from typing import Any, NamedTuple

import numpy as np

from bench.kernel.python.snapshot import Snapshot
from strategies import Strategy

ArgumentTypes = tuple[tuple[type, int], ...]
"""For each parameter and the lookup: the kind of its numbers, and how many axes it has."""


class Source(NamedTuple):
    snapshot: Snapshot
    functions: tuple[Any, Any]
    """The snapshot's copies of `first` and `second`."""
    argument_types: ArgumentTypes
    notes: int

    @classmethod
    def of(cls, strategy: Strategy, arguments: tuple[Any, ...]) -> "Source":
        snapshot = Snapshot()
        functions = snapshot.take(strategy.first), snapshot.take(strategy.second)
        argument_types = tuple(
            (np.dtype(value.dtype.str).type, value.ndim)
            if isinstance(value, np.ndarray)
            else (type(value), 0)
            for value in arguments
        )
        return cls(snapshot, functions, argument_types, strategy.notes)

    @property
    def key(self) -> tuple[object, ...]:
        return self.snapshot.digest, self.argument_types, self.notes
