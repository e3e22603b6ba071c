"""Specs: a strategy with values for its parameters, and the label that spells them."""

import functools
import itertools
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from strategies.agents import AgentStrategy, is_policy
from strategies.strategy import RECALL_KEYS, Strategy, StrategyError, canonical_name

MAX_SPECS = 1000
_LARGEST = 10**15  # whole numbers stay exact as floats
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")


@dataclass(frozen=True, eq=False)
class Spec:
    """A strategy, and the settings in which it departs from its defaults."""

    strategy: Strategy
    settings: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.strategy, Strategy) or not isinstance(self.settings, Mapping):
            raise StrategyError('Write a Spec like Spec(mine, {"capacity": 7}).')
        if self.settings and self.is_agent:
            raise StrategyError(
                f"{self.strategy.name} is an agent, which does its own remembering and takes no "
                "settings. Leave them out."
            )
        defaults = {"forget": 0.0, "slip": 0.0, **self.strategy.params}
        settings: dict[str, float] = {}
        for key, value in zip(
            find_keys(self.strategy, self.settings), self.settings.values(), strict=True
        ):
            if not isinstance(value, numbers.Real | Decimal) or not abs(value) < _LARGEST:
                raise StrategyError(f"give {key} a number between -1e15 and 1e15, not {value!r}.")
            if (number := _checked(self.strategy, key, value)) != defaults.get(key):
                settings[key] = number
        object.__setattr__(self, "settings", settings)

    @functools.cached_property
    def label(self) -> str:
        """The canonical spelling, which also keys this spec's games."""
        items = sorted((key.lower(), value) for key, value in self.settings.items())
        settings = ",".join(f"{key}={_shortest(value)}" for key, value in items)
        return f"{self.strategy.name}:{settings}" if settings else self.strategy.name

    @property
    def is_agent(self) -> bool:
        return isinstance(self.strategy, AgentStrategy)

    @property
    def is_policy(self) -> bool:
        return isinstance(self.strategy, AgentStrategy) and is_policy(self.strategy.python)

    @property
    def capacity(self) -> int | None:
        return int(self.settings["capacity"]) if "capacity" in self.settings else None

    @property
    def forget(self) -> float:
        return self.settings.get("forget", 0.0)

    @property
    def slip(self) -> float:
        """The chance of a slip.

        It is 0 for a strategy that has a parameter of its own by that name.
        """
        return 0.0 if "slip" in self.strategy.params else self.settings.get("slip", 0.0)

    def arguments(self, pairs: int) -> tuple[Any, ...]:
        """What the strategy's two functions take after the View."""
        values = [self.settings.get(key, default) for key, default in self.strategy.params.items()]
        table = self.strategy.lookup_table(pairs)
        return tuple(values) if table is None else (*values, table)


def _shortest(value: float) -> str:
    return format(Decimal(repr(value)).normalize(), "f") if value else "0"


def find_keys(strategy: Strategy, written: Iterable[str]) -> list[str]:
    """The settings that these names stand for."""
    known = {canonical_name(key): key for key in (*strategy.params, *RECALL_KEYS)}
    keys = []
    known.setdefault("slip", "slip")
    for name in written:
        if (key := known.get(canonical_name(str(name)))) is None:
            raise StrategyError(
                f"there is no parameter {str(name).strip()!r}; use {', '.join(known.values())}."
            )
        if key in keys:
            raise StrategyError(f"{key} is set twice; keep one.")
        keys.append(key)
    return keys


def split_settings(strategy: Strategy, text: str) -> dict[str, str]:
    """Each value of `key=value,key=value`, still as it was written."""
    names, signs, values = zip(
        *(setting.partition("=") for setting in text.split(",")), strict=True
    )
    if not all(signs):
        raise StrategyError(f"write settings as key=value, like {strategy.name}:capacity=7.")
    return dict(zip(find_keys(strategy, names), values, strict=True))


def expand_settings(strategy: Strategy, text: str) -> list[Spec]:
    """The specs that `key=value,key=A..B..STEP` stands for: every combination of the values."""
    choices: dict[str, list[Any]] = {
        key: expand_range(value) for key, value in split_settings(strategy, text).items()
    }
    _check_sweep_size(math.prod(map(len, choices.values())))
    combinations = itertools.product(*choices.values())
    return [Spec(strategy, dict(zip(choices, values, strict=True))) for values in combinations]


def expand_range(text: str) -> list[Decimal]:
    """Decimal arithmetic keeps the steps clean: 3 * 0.02 is 0.06."""
    parts = [part.strip() for part in text.split("..")]
    if len(parts) > 3 or "..." in text or not all(_NUMBER.fullmatch(part) for part in parts):
        raise StrategyError(f"{text!r} is not a number, or a range like 1..20 or 0..0.2..0.02.")
    numbers = [Decimal(part) for part in parts]
    if any(abs(number) >= _LARGEST for number in numbers):
        raise StrategyError("keep values between -1e15 and 1e15.")
    if len(numbers) == 1:
        return numbers
    start, end, step = (*numbers, Decimal(1))[:3]
    if step <= 0 or end < start:
        raise StrategyError("write a range from low to high, with a step above 0.")
    steps = (end - start) / step
    _check_sweep_size(int(steps) + 1)
    if steps != int(steps):
        raise StrategyError(
            f"steps of {step} from {start} never land on {end}; "
            "write A..B..STEP with a step that does."
        )
    return [start + index * step for index in range(int(steps) + 1)]


def _check_sweep_size(size: int) -> None:
    if size > MAX_SPECS:
        raise StrategyError(
            f"this sweep has more than {MAX_SPECS:,} values, the limit; use a larger step."
        )


def _checked(strategy: Strategy, key: str, number: Any) -> float:
    whole = number == int(number)
    if key == "capacity":
        if not whole or number < 0:
            raise StrategyError("capacity is a number of cards: give a whole number from 0.")
        return int(number)
    if key not in strategy.params:
        if not 0 <= number <= 1:
            raise StrategyError(f"{key} is a probability: give a number from 0 to 1.")
        return float(number)
    default = strategy.params[key]
    if isinstance(default, float):
        return float(number)
    if not whole:
        raise StrategyError(
            f"{key} takes whole numbers, as its default is {default}; "
            f"declare it as {default}.0 to allow fractions."
        )
    return int(number)
