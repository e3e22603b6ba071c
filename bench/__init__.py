"""How games get played. docs/python.md shows these functions."""

import importlib
from typing import TYPE_CHECKING, Any

from bench.neighbours import naming_what_is_in_the_way

with naming_what_is_in_the_way():
    from bench.errors import (
        EngineMismatchError,
        FaultError,
        InputError,
        Interrupted,
        RunError,
        UnrepeatableError,
    )

if TYPE_CHECKING:
    from bench.commands.analyze import analyze
    from bench.commands.best_reply import best_reply
    from bench.commands.compare import compare
    from bench.commands.exact import exact
    from bench.commands.explain import explain
    from bench.commands.fit import fit
    from bench.commands.replay import replay
    from bench.commands.run import run
    from bench.commands.simulate import simulate
    from bench.commands.solve import solve
    from bench.commands.strategies import strategies
    from bench.commands.tournament import tournament
    from bench.commands.tune import tune
    from bench.commands.verify import verify
    from bench.environments import env, pettingzoo_env, vector_env
    from bench.table_games.letters import deal_letters
    from bench.table_games.solitaire import (
        display_cards,
        generate_cards,
        is_valid_guess,
        shuffle_cards,
    )
    from reports.results import Summary

__all__ = [
    "EngineMismatchError",
    "FaultError",
    "InputError",
    "Interrupted",
    "RunError",
    "Summary",
    "UnrepeatableError",
    "analyze",
    "best_reply",
    "compare",
    "deal_letters",
    "display_cards",
    "env",
    "exact",
    "explain",
    "fit",
    "generate_cards",
    "is_valid_guess",
    "pettingzoo_env",
    "replay",
    "run",
    "shuffle_cards",
    "simulate",
    "solve",
    "strategies",
    "tournament",
    "tune",
    "vector_env",
    "verify",
]

_COMMANDS = (
    "analyze best_reply compare exact explain fit replay run simulate solve strategies "
    "tournament tune verify"
)
_SOLITAIRE = "display_cards generate_cards is_valid_guess shuffle_cards"
_HOMES = {
    "Summary": "reports.results",
    "env": "bench.environments",
    "pettingzoo_env": "bench.environments",
    "vector_env": "bench.environments",
    "deal_letters": "bench.table_games.letters",
    **{name: f"bench.commands.{name}" for name in _COMMANDS.split()},
    **dict.fromkeys(_SOLITAIRE.split(), "bench.table_games.solitaire"),
}


def __getattr__(name: str) -> Any:
    """Import each job when it is first used, so that none pays for another's libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'bench' has no attribute {name!r}")
    with naming_what_is_in_the_way():
        from bench.commands import function_of
        from bench.python_errors import for_python

        if name in _COMMANDS.split():
            found = function_of(name)
        else:
            found = getattr(importlib.import_module(_HOMES[name]), name)
    globals()[name] = found if isinstance(found, type) else for_python(found)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
