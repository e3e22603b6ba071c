"""How games get played. Every command is one of these functions; docs/python.md shows them."""

import importlib
from typing import TYPE_CHECKING, Any

from bench.errors import EngineMismatchError, FaultError, InputError, Interrupted, RunError

if TYPE_CHECKING:
    from bench.comparison import compare
    from bench.games.letters import deal_letters
    from bench.games.solitaire import display_cards, generate_cards, is_valid_guess, shuffle_cards
    from bench.simulation import replay, simulate
    from bench.solver.solutions import exact
    from bench.study import run
    from bench.verification import verify
    from reports.analysis import analyze
    from reports.summary import Summary

__all__ = [
    "EngineMismatchError",
    "FaultError",
    "InputError",
    "Interrupted",
    "RunError",
    "Summary",
    "analyze",
    "compare",
    "deal_letters",
    "display_cards",
    "exact",
    "generate_cards",
    "is_valid_guess",
    "replay",
    "run",
    "shuffle_cards",
    "simulate",
    "verify",
]

_HOMES = {
    "Summary": "reports.summary",
    "analyze": "reports.analysis",
    "compare": "bench.comparison",
    "deal_letters": "bench.games.letters",
    "display_cards": "bench.games.solitaire",
    "exact": "bench.solver.solutions",
    "generate_cards": "bench.games.solitaire",
    "is_valid_guess": "bench.games.solitaire",
    "replay": "bench.simulation",
    "run": "bench.study",
    "shuffle_cards": "bench.games.solitaire",
    "simulate": "bench.simulation",
    "verify": "bench.verification",
}


def __getattr__(name: str) -> Any:
    """Import each job when it is first used, so that none pays for another's libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'bench' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
