"""Specs: a strategy with values for its parameters, and the label that spells them."""

import functools
import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from strategies.strategy import RECALL_KEYS, Strategy, StrategyError, canonical_name

MAX_SPECS = 1000
_LARGEST = 10**15  # whole numbers stay exact as floats
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")


@dataclass(frozen=True, eq=False)
class Spec:
    """A strategy, and the settings in which it departs from its defaults."""

    strategy: Strategy
    settings: Mapping[str, float] = field(default_factory=dict)

    @functools.cached_property
    def label(self) -> str:
        """The canonical spelling, which also keys this spec's games."""
        items = sorted((key.lower(), value) for key, value in self.settings.items())
        settings = ",".join(f"{key}={_shortest(value)}" for key, value in items)
        return f"{self.strategy.name}:{settings}" if settings else self.strategy.name

    @property
    def capacity(self) -> int | None:
        return int(self.settings["capacity"]) if "capacity" in self.settings else None

    @property
    def forget(self) -> float:
        return self.settings.get("forget", 0.0)

    @property
    def perfect_recall(self) -> bool:
        return self.capacity is None and not self.forget

    def arguments(self, pairs: int) -> tuple[Any, ...]:
        """What the strategy's two functions take after the View."""
        values = [self.settings.get(key, default) for key, default in self.strategy.params.items()]
        table = self.strategy.lookup_table(pairs)
        return tuple(values) if table is None else (*values, table)


def _shortest(value: float) -> str:
    return format(Decimal(repr(value)).normalize(), "f") if value else "0"


def expand_settings(strategy: Strategy, text: str) -> list[Spec]:
    """The specs that `key=value,key=A..B..STEP` stands for: every combination of the values."""
    keys = {canonical_name(key): key for key in (*strategy.params, *RECALL_KEYS)}
    choices: dict[str, list[float]] = {}
    for setting in text.split(","):
        written, equals, value = setting.partition("=")
        if not equals:
            raise StrategyError(f"write settings as key=value, like {strategy.name}:capacity=7.")
        key = keys.get(canonical_name(written))
        if key is None:
            raise StrategyError(
                f"there is no parameter {written.strip()!r}; use {', '.join(keys.values())}."
            )
        if key in choices:
            raise StrategyError(f"{key} is set twice; keep one.")
        choices[key] = [_checked(strategy, key, number) for number in _expand_range(value)]
    _check_sweep_size(math.prod(map(len, choices.values())))
    defaults = {"forget": 0.0, **strategy.params}
    return [
        Spec(strategy, {k: v for k, v in zip(choices, values, strict=True) if v != defaults.get(k)})
        for values in itertools.product(*choices.values())
    ]


def _expand_range(text: str) -> list[Decimal]:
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


def _checked(strategy: Strategy, key: str, number: Decimal) -> float:
    whole = number == int(number)
    if key == "capacity":
        if not whole or number < 0:
            raise StrategyError("capacity is a number of cards: give a whole number from 0.")
        return int(number)
    if key == "forget":
        if not 0 <= number <= 1:
            raise StrategyError("forget is a probability: give a number from 0 to 1.")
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
