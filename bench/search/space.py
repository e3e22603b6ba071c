"""The ranges of a spec, as a cube from 0 to 1 in which each point stands for a Spec."""

import itertools
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from strategies import Catalog, Spec, Strategy, StrategyError
from strategies.specs import expand_range, split_settings

MOST_PARAMETERS = 32
_MOST_CHOICES = 64  # more whole numbers than this are as good as a continuum
_MOST_STEPS = 2 * 10**15
_EDGE = 0.02  # of a range that is as good as a continuum
Point = tuple[Decimal, ...]


class Axis(NamedTuple):
    key: str
    low: Decimal
    high: Decimal
    step: Decimal | None
    """None for a continuous range."""

    @property
    def choices(self) -> float:
        return int((self.high - self.low) / self.step) + 1 if self.step else math.inf

    @property
    def discrete(self) -> bool:
        return self.choices <= _MOST_CHOICES

    def value_at(self, share: float) -> Decimal:
        return self.rounded(self.low + (self.high - self.low) * Decimal(share), 3)

    def share_of(self, value: Decimal) -> float:
        return float((value - self.low) / (self.high - self.low))

    def rounded(self, value: Decimal, digits: int) -> Decimal:
        """The nearest allowed value, on a grid of 10 ** digits steps or more to the range."""
        if not self.discrete:
            unit = Decimal(10) ** ((self.high - self.low).adjusted() - digits)
            value = round(value / unit) * unit
        if self.step:
            value = self.low + round((value - self.low) / self.step) * self.step
        return min(max(value, self.low), self.high)


class Space:
    def __init__(self, catalog: Catalog, written: str) -> None:
        name, _, settings = written.partition(":") if isinstance(written, str) else ("", "", "")
        if ".." not in settings:
            raise StrategyError(
                "tune needs a spec with a range to search, like mine:risk=0..1 or "
                "memory:capacity=1..20. In Python, give your Strategy to `load`."
            )
        self.strategy = catalog.spec(name).strategy
        self.axes = []
        self._fixed = {}
        try:
            for key, text in split_settings(self.strategy, settings).items():
                axis = _axis(self.strategy, key, text)
                if axis.low == axis.high:
                    self._fixed[key] = axis.low
                else:
                    self.axes.append(axis)
            for ends in zip(
                *((axis.low, axis.high, axis.value_at(0.4)) for axis in self.axes), strict=True
            ):
                self.spec(ends)
            if not 0 < len(self.axes) <= MOST_PARAMETERS:
                raise StrategyError(
                    f"give from 1 to {MOST_PARAMETERS} ranges, each of several values."
                )
        except StrategyError as error:
            raise StrategyError(f"In {written!r}: {error}") from None

    def point_at(self, shares: Sequence[float]) -> Point:
        return tuple(
            axis.value_at(float(share)) for axis, share in zip(self.axes, shares, strict=True)
        )

    def shares_of(self, point: Point) -> list[float]:
        return [axis.share_of(value) for axis, value in zip(self.axes, point, strict=True)]

    def rounded(self, point: Point, digits: int) -> Point:
        return tuple(
            axis.rounded(value, digits) for axis, value in zip(self.axes, point, strict=True)
        )

    def neighbours(self, point: Point) -> list[Point]:
        """One step away in one discrete parameter."""
        return [
            (*point[:index], axis.rounded(point[index] + step, 3), *point[index + 1 :])
            for index, axis in enumerate(self.axes)
            if axis.step and axis.discrete
            for step in (-axis.step, axis.step)
        ]

    @property
    def has_parameters(self) -> bool:
        """Whether any range is of the strategy's own, and not of its recall."""
        return any(axis.key in self.strategy.params for axis in self.axes)

    def with_defaults(self, point: Point) -> Point:
        """The point with the strategy's own parameters at their defaults.

        Recall stays as it is, since a perfect one would always do better.
        """
        defaults = {key: Decimal(repr(value)) for key, value in self.strategy.params.items()}
        return tuple(
            defaults.get(axis.key, value) for axis, value in zip(self.axes, point, strict=True)
        )

    def edges(self, point: Point) -> list[str]:
        """The keys whose values lie at an end of their ranges, where those could be widened."""
        keys = []
        for index, axis in enumerate(self.axes):
            share = axis.share_of(point[index])
            at_an_end = min(share, 1 - share) <= (0 if axis.discrete else _EDGE)
            step = axis.step or (axis.high - axis.low) / 1000
            beyond = axis.high + step if share > 0.5 else axis.low - step
            if at_an_end and axis.choices > 2 and self._is_allowed(axis.key, beyond):
                keys.append(axis.key)
        return keys

    def _is_allowed(self, key: str, value: Decimal) -> bool:
        try:
            Spec(self.strategy, {key: value})  # type: ignore[dict-item]
        except StrategyError:
            return False
        return True

    def every_point(self, most: int) -> list[Point]:
        """All the points of the space; or none, if there are more than `most`."""
        if math.prod(axis.choices for axis in self.axes) > most:
            return []
        values = [
            [axis.low + (axis.step or 0) * n for n in range(int(axis.choices))]
            for axis in self.axes
        ]
        return list(itertools.product(*values))

    def _settings(self, point: Point) -> dict[str, Decimal]:
        return dict(zip((axis.key for axis in self.axes), point, strict=True)) | self._fixed

    def spec(self, point: Point) -> Spec:
        return Spec(self.strategy, self._settings(point))  # type: ignore[arg-type]

    def params(self, point: Point) -> dict[str, float]:
        """Every setting that the spec named, defaults included."""
        return {
            key: int(value) if _is_whole(self.strategy, key) else float(value)
            for key, value in self._settings(point).items()
        }


def _is_whole(strategy: Strategy, key: str) -> bool:
    return key == "capacity" or isinstance(strategy.params.get(key), int)


def _axis(strategy: Strategy, key: str, text: str) -> Axis:
    parts = text.split("..")
    if len(parts) > 3 or "..." in text:
        expand_range(text)  # says how to write it
    numbers = [expand_range(part)[0] for part in parts]
    low = numbers[0]
    high = numbers[min(1, len(numbers) - 1)]
    step = numbers[2] if numbers[2:] else Decimal(1) if _is_whole(strategy, key) else None
    if step and (high - low) / step > _MOST_STEPS:
        raise StrategyError(f"the step of {key} is too fine. Leave it out, for a continuous range.")
    if high < low or (step is not None and (step <= 0 or (high - low) / step % 1)):
        raise StrategyError(
            f"write the range of {key} from low to high, with a step that lands on its end."
        )
    Spec(strategy, {key: min(low + (step or 0), high)})  # type: ignore[dict-item]
    return Axis(key, low, high, step)
