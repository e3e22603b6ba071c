"""The game for reinforcement learning. Importing this registers it with Gymnasium."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

from bench.game.limits import checked_rules
from bench.python_errors import for_python
from groundwork.rules import VariantKeywords
from strategies.catalog import Source, SpecLike

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from bench.environments.for_gymnasium import MemoryEnv
    from bench.environments.for_pettingzoo import MemoryAECEnv
    from bench.environments.vector import MemoryVectorEnv

ID = "Concentration-v0"
RENDER_MODES = ["ansi", "human"]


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
    reward: str = "score",
    observe: str = "shown",
    max_steps: int | None = None,
    render_mode: str | None = None,
    **variants: Unpack[VariantKeywords],
) -> MemoryEnv:
    """A Gymnasium environment. docs/learners.md has its observations and rewards.

    Args:
        opponent: A strategy or a Policy. It takes all the other seats. With none, the game is
            solitaire.
        players: By default 2 with an opponent, and 1 without.
        seat: The learner's, from 1. By default it is drawn for each game.
        reward: "score" at the end; or "matches", 1 for each of the learner's.
        observe: The cards "shown" since the learner last acted; or all that are "remembered".
        max_steps: A game is truncated after this many of the learner's steps.
        render_mode: "ansi" returns text, and "human" prints it.
    """
    with _needing_the_extra():
        from bench.environments.for_gymnasium import MemoryEnv
        from bench.environments.practice import Settings
    rules = checked_rules(pairs, _players(players, opponent), columns, variants)
    return MemoryEnv(Settings(rules, opponent, load, seat, reward, observe, max_steps), render_mode)


def vector_env(
    n: int,
    opponent: SpecLike | None = None,
    *,
    pairs: int = 26,
    players: int | None = None,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    seat: int | None = None,
    reward: str = "score",
    observe: str = "shown",
    max_steps: int | None = None,
    render_mode: str | None = None,
    autoreset_mode: str | AutoresetMode = "NextStep",
    **variants: Unpack[VariantKeywords],
) -> MemoryVectorEnv:
    """A Gymnasium vector environment of `n` games. The other keywords are those of `env`.

    Args:
        autoreset_mode: "NextStep", "SameStep" or "Disabled", as Gymnasium defines them.
    """
    with _needing_the_extra():
        from bench.environments.practice import Settings
        from bench.environments.vector import MemoryVectorEnv
    rules = checked_rules(pairs, _players(players, opponent), columns, variants)
    settings = Settings(rules, opponent, load, seat, reward, observe, max_steps)
    return MemoryVectorEnv(n, settings, render_mode, autoreset_mode)


def pettingzoo_env(
    *,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    reward: str = "score",
    observe: str = "shown",
    max_steps: int | None = None,
    render_mode: str | None = None,
    **variants: Unpack[VariantKeywords],
) -> MemoryAECEnv:
    """A PettingZoo AEC environment, whose agents are player_1, player_2 and so on."""
    with _needing_the_extra():
        from bench.environments.common import checked_learner, checked_reward
        from bench.environments.for_pettingzoo import MemoryAECEnv
        from bench.kernel.one_game.lessons import Lesson
    rules = checked_rules(pairs, players, columns, variants)
    learners = (checked_learner(observe, max_steps),) * rules.players
    return MemoryAECEnv(Lesson(rules, learners, reward=checked_reward(reward)), render_mode)


def _players(players: int | None, opponent: SpecLike | None) -> int:
    if players is None:
        return 1 if opponent is None else 2
    return players


def make_vector_env(num_envs: int, **keywords: Any) -> MemoryVectorEnv:
    """As `gymnasium.make_vec` calls it."""
    if "max_episode_steps" in keywords:
        keywords["max_steps"] = keywords.pop("max_episode_steps")
    return for_python(vector_env)(num_envs, **keywords)  # type: ignore[return-value]


# `gymnasium.make` looks here to see whether it can offer "ansi_list".
env.metadata = {"render_modes": RENDER_MODES}  # type: ignore[attr-defined]
with contextlib.suppress(ModuleNotFoundError):
    import gymnasium

    gymnasium.register(ID, "bench:env", vector_entry_point=f"{__name__}:make_vector_env")
