"""What the environments share: their keywords, their spaces and their text."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from bench.engines.learners.tables import Tables
from bench.environments import RENDER_MODES
from bench.errors import InputError
from bench.game.limits import whole_number
from bench.kernel.one_game.lessons import REWARDS, Learner
from groundwork.rules import Rules
from strategies import Spec
from strategies.agents import OBSERVING
from strategies.builtin.simple import RANDOM

LEARNER = Spec(RANDOM)
"""It gives a learner's seat a label, and is never asked to move."""


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def checked_reward(reward: str) -> str:
    return _one_of("reward", reward, REWARDS)


def checked_learner(observe: str, max_steps: int | None) -> Learner:
    if max_steps is not None:
        max_steps = whole_number("max_steps", max_steps, 1, 2**62)
    return Learner(_one_of("observe", observe, OBSERVING), max_steps)


def _one_of(keyword: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise InputError(f"{keyword} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def unknown_options(options: Mapping[str, Any] | None, *known: str) -> str:
    """A message, if `reset` was given any."""
    unknown = [name for name in options or () if name not in known]
    if not unknown:
        return ""
    return f"reset has no option {unknown[0]!r}. Give settings when you make the environment."


def checked_position(action: object, cards: int) -> int:
    position = action if type(action) is int else np.asarray(action).item()
    if not isinstance(position, int) or not 0 <= position < cards:
        raise InputError(f"An action is a position from 0 to {cards - 1}, not {action!r}.")
    return position


def observation_space(rules: Rules) -> spaces.Space[Any]:
    return spaces.Box(0, rules.cards // rules.alike, (rules.cards,), np.uint8)


def rendered(tables: Tables, index: int, mode: str | None) -> str | None:
    if mode is None:
        return None
    text = tables.episode(index).as_text()
    if mode == "ansi":
        return text
    print(text)
    return None
