"""The flag --recall, which `tournament` and `best-reply` share."""

from collections.abc import Mapping

from bench.errors import InputError
from groundwork.messages import Option
from strategies import Spec, StrategyError
from strategies.builtin.simple import RANDOM
from strategies.specs import expand_settings

RecallFlag = str | list[str] | Mapping[str, float]
"""Like "capacity=7,slip=0.1"; or several such, which add up; or values by name."""


def checked_recall(recall: RecallFlag) -> Mapping[str, float]:
    """The settings of --recall, checked on a strategy that has no parameters of its own."""
    try:
        if isinstance(recall, list):
            recall = ",".join(map(str, recall))
        if not isinstance(recall, str):
            return Spec(RANDOM, recall or {}).settings
        first, *others = expand_settings(RANDOM, recall) if recall else [Spec(RANDOM)]
    except StrategyError as error:
        raise InputError(
            Option("recall")
            + f" takes settings like capacity=7: {str(error).replace('random:', '')}"
        ) from None
    if others:
        raise InputError(
            Option("recall") + f" takes one value for each setting, like capacity=7; not {recall}."
        )
    return first.settings
