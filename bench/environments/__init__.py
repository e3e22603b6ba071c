"""The game for reinforcement learning. Each library is imported only when it is asked for."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Unpack

from bench.game.limits import checked_rules
from groundwork.rules import VariantKeywords
from strategies.catalog import Source, SpecLike

if TYPE_CHECKING:
    from bench.environments.for_gymnasium import MemoryEnv
    from bench.environments.for_pettingzoo import MemoryAECEnv


@contextlib.contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"The environments need {error.name}. Install the project with its extra rl: in its "
            "folder, pip install '.[rl]'. PettingZoo has no release for Python 3.15.",
            name=error.name,
        ) from None


def env(
    opponent: SpecLike | None = None,
    *,
    pairs: int = 26,
    players: int | None = None,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    seat: int | None = None,
    render_mode: str | None = None,
    **variants: Unpack[VariantKeywords],
) -> MemoryEnv:
    """A Gymnasium environment. docs/agents.md has its observations and rewards.

    Args:
        opponent: It takes all the other seats. With none, the game is solitaire.
        players: By default 2 with an opponent, and 1 without.
        seat: The learner's, from 1. By default it is drawn for each game.
        render_mode: "ansi" returns text, and "human" prints it.
    """
    with _needing_the_extra():
        from bench.environments.for_gymnasium import MemoryEnv
    if players is None:
        players = 1 if opponent is None else 2
    rules = checked_rules(pairs, players, columns, variants)
    return MemoryEnv(rules, opponent, load, seat, render_mode)


def pettingzoo_env(
    *,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    render_mode: str | None = None,
    **variants: Unpack[VariantKeywords],
) -> MemoryAECEnv:
    """A PettingZoo AEC environment, whose agents are player_1, player_2 and so on."""
    with _needing_the_extra():
        from bench.environments.for_pettingzoo import MemoryAECEnv
    return MemoryAECEnv(checked_rules(pairs, players, columns, variants), render_mode)
