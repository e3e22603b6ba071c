"""A strategy: a name and two pure functions, checked when it is declared."""

from __future__ import annotations

import contextlib
import inspect
import math
import numbers
import re
import sys
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from groundwork.rules import LABELS, MAX_PLAYERS
from strategies.hints import describe_exception
from strategies.homes import Home, at_home, loading_home
from strategies.origins import is_njit
from strategies.seeding import seeded
from strategies.view import Cards

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

ROLES = ("first", "second")
"""The function that chooses each card."""
RECALL_KEYS = ("capacity", "forget")
MOST_NOTES = 256
PLAYER_COUNTS = tuple(range(1, MAX_PLAYERS + 1))
_NAME = re.compile(r"[^\W\d_][\w.-]{0,159}")
mend_names: ContextVar[Callable[[str], str] | None] = ContextVar("mend_names", default=None)
"""Set while a file loads. It makes a legal name of any other."""


class StrategyError(ValueError):
    """A strategy, spec or strategy file cannot be used. The message says why."""


def canonical_name(name: str) -> str:
    return name.strip().lower().replace("_", "-")


@dataclass(frozen=True, eq=False)
class Strategy:
    """Two functions that each name a set of cards; the engine turns one of the set at random.

    Attributes:
        name: What specs call it. It is kept in lower case, with `-` for `_`.
        first: Names the candidates for the first card of a guess, or returns `PASS`.
        second: Names the candidates for the second card.
        params: Numeric parameters and their defaults, which both functions take after the
            View, in this order. One with a whole-number default takes whole numbers only.
        lookup: Builds an array from the number of pairs, once. Both functions take it next.
        notes: How many whole numbers both functions may read and write, as their last argument.
            They are 0 as each game starts, and private to the seat.
        rules: The label, or labels, of the rules that it is meant for. By default, all.
        players: The number, or numbers, of players that it is meant for. By default, any.
        description: One line for `bench strategies`.
        home: Where it finds its modules, if it comes from a loaded file. It is set for you.
    """

    name: str
    first: Callable[..., Cards]
    second: Callable[..., Cards]
    _: KW_ONLY
    params: Mapping[str, float] = field(default_factory=dict)
    lookup: Callable[[int], Any] | None = None
    description: str = ""
    notes: int = 0
    rules: str | Collection[str] = LABELS
    players: int | Collection[int] = PLAYER_COUNTS
    home: Home | None = field(default_factory=loading_home.get, repr=False)
    _tables: dict[int, NDArray[np.generic]] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        name = canonical_name(str(self.name))
        if (mend := mend_names.get()) and (name == "tie" or not _NAME.fullmatch(name)):
            object.__setattr__(self, "name", mend(name)[:40])
        elif mend:
            object.__setattr__(self, "name", name)
        if not isinstance(self.name, str) or not _NAME.fullmatch(canonical_name(self.name)):
            raise StrategyError(
                f"{self.name!r} cannot name a strategy: start with a letter, and use up to 160 "
                "letters, digits, dots, - and _."
            )
        object.__setattr__(self, "name", canonical_name(self.name))
        if self.name == "tie":
            raise StrategyError("The name 'tie' is taken: rows use it for a tie. Pick another.")
        object.__setattr__(self, "params", self._checked_params())
        if self.lookup is not None and not callable(self.lookup):
            raise StrategyError(f"{self.name}: lookup must be a function of the number of pairs.")
        if not isinstance(self.notes, numbers.Integral) or not 0 <= self.notes <= MOST_NOTES:
            raise StrategyError(
                f"{self.name}: notes is how many numbers it keeps, up to {MOST_NOTES}."
            )
        object.__setattr__(self, "notes", int(self.notes))
        rules = tuple(self.rules) if isinstance(self.rules, list | tuple | set) else (self.rules,)
        if not rules or not all(label in LABELS for label in rules):
            raise StrategyError(f"{self.name}: for rules, choose among {', '.join(LABELS)}.")
        object.__setattr__(self, "rules", rules)
        object.__setattr__(self, "players", self._checked_players())
        self._check_function("first", self.first)
        self._check_function("second", self.second)

    def _checked_players(self) -> tuple[int, ...]:
        given = self.players if isinstance(self.players, Collection) else [self.players]
        if not given or not all(count in PLAYER_COUNTS for count in given):
            raise StrategyError(
                f"{self.name}: for players, give a number from 1 to {max(PLAYER_COUNTS)}, or a "
                "list of them."
            )
        return tuple(sorted({int(count) for count in given}))

    def _checked_params(self) -> dict[str, float]:
        if not isinstance(self.params, Mapping):
            raise StrategyError(f'{self.name}: write params as a dict, like {{"risk": 0.5}}.')
        taken = set(RECALL_KEYS)
        params: dict[str, float] = {}
        for key, default in self.params.items():
            if not (isinstance(key, str) and key.isidentifier()) or canonical_name(key) in taken:
                raise StrategyError(
                    f"{self.name}: {key!r} cannot name a parameter. Use a Python name of its "
                    "own; capacity and forget are taken, as every strategy has them."
                )
            if not isinstance(default, numbers.Real) or not math.isfinite(default):
                raise StrategyError(f"{self.name}: give {key} a finite number, not {default!r}.")
            taken.add(canonical_name(key))
            params[key] = int(default) if isinstance(default, numbers.Integral) else float(default)
        return params

    def _check_function(self, role: str, function: Callable[..., Cards]) -> None:
        arguments = ["view", *self.params, *(["lookup"] if self.lookup else [])]
        arguments += ["notes"] if self.notes else []
        wanted = f"{self.name}: `{role}` must be a function of ({', '.join(arguments)})"
        try:
            bound = inspect.signature(function).bind(*arguments)
        except (TypeError, ValueError):
            raise StrategyError(f"{wanted}.") from None
        if any(name in self.params and name != given for name, given in bound.arguments.items()):
            raise StrategyError(f"{wanted}, in the order of params.")

    @property
    def player_counts(self) -> list[int]:
        """The numbers of players that it is meant for."""
        assert isinstance(self.players, tuple)
        return list(self.players)

    @property
    def code(self) -> tuple[object, ...]:
        """The user's objects from which all else that it runs is reached."""
        return self.first, self.second, self.lookup

    @property
    def is_numba(self) -> bool:
        """Whether numba compiles it whole."""
        return is_njit(self.first) and is_njit(self.second)

    def lookup_table(self, pairs: int, afresh: bool = False) -> NDArray[np.generic] | None:
        """The read-only array that `lookup` builds for this table size, if there is a lookup.

        Every job builds it afresh, since what it reads may have changed.
        """
        if self.lookup is None:
            return None
        if afresh or pairs not in self._tables:
            import numpy as np

            try:
                with seeded(pairs), at_home(self.home), contextlib.redirect_stdout(sys.stderr):
                    table = np.array(self.lookup(pairs), order="C")
            except (Exception, SystemExit) as error:
                raise StrategyError(
                    f"{self.name}: its lookup raised " + describe_exception(error)
                ) from error
            if table.dtype.kind not in "biuf" or table.ndim == 0:
                raise StrategyError(f"{self.name}: its lookup must return an array of numbers.")
            table = table.astype(table.dtype.newbyteorder("="), copy=False)
            table.flags.writeable = False
            self._tables[pairs] = table
        return self._tables[pairs]
