"""How games get played. Every command is one of these functions; docs/python.md shows them."""

import importlib
from typing import TYPE_CHECKING, Any

from bench.errors import EngineMismatchError, FaultError, InputError, Interrupted, RunError

if TYPE_CHECKING:
    from bench.commands.compare import compare
    from bench.commands.exact import exact
    from bench.commands.run import run
    from bench.commands.simulate import replay, simulate
    from bench.commands.verify import verify
    from bench.table_games.letters import deal_letters
    from bench.table_games.solitaire import (
        display_cards,
        generate_cards,
        is_valid_guess,
        shuffle_cards,
    )
    from reports.analysis import analyze
    from reports.results import Summary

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
    "Summary": "reports.results",
    "analyze": "reports.analysis",
    "compare": "bench.commands.compare",
    "deal_letters": "bench.table_games.letters",
    "display_cards": "bench.table_games.solitaire",
    "exact": "bench.commands.exact",
    "generate_cards": "bench.table_games.solitaire",
    "is_valid_guess": "bench.table_games.solitaire",
    "replay": "bench.commands.simulate",
    "run": "bench.commands.run",
    "shuffle_cards": "bench.table_games.solitaire",
    "simulate": "bench.commands.simulate",
    "verify": "bench.commands.verify",
}


def __getattr__(name: str) -> Any:
    """Import each job when it is first used, so that none pays for another's libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'bench' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
