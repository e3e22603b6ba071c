"""All that the compiler is given of a strategy. It is also the key of the cache."""

from typing import NamedTuple

import numpy as np

from bench.kernel.python.snapshot import Snapshot
from strategies import Strategy


class ArgumentType(NamedTuple):
    """The type of a parameter, which has no axes, or of the lookup."""

    number_class: type
    axes: int

    @classmethod
    def of(cls, value: object) -> "ArgumentType":
        if isinstance(value, np.ndarray):
            return cls(np.dtype(value.dtype.str).type, value.ndim)
        return cls(type(value), 0)


class Source(NamedTuple):
    """A strategy, as the compiler sees it."""

    snapshot: Snapshot
    functions: tuple[object, object]
    """The snapshot's copies of `first` and `second`."""
    argument_types: tuple[ArgumentType, ...]
    notes: int

    @classmethod
    def of(cls, strategy: Strategy, arguments: tuple[object, ...]) -> "Source":
        snapshot = Snapshot()
        functions = snapshot.take(strategy.first), snapshot.take(strategy.second)
        argument_types = tuple(map(ArgumentType.of, arguments))
        return cls(snapshot, functions, argument_types, strategy.notes)

    @property
    def key(self) -> tuple[object, ...]:
        return self.snapshot.digest, self.argument_types, self.notes
