"""Messages for callers in Python: with keywords in place of flags, and a short traceback."""

import functools
import inspect
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from bench.errors import FaultError, InputError, RunError
from groundwork.messages import with_keywords
from groundwork.notices import Notify
from groundwork.rules import VARIANTS
from reports.errors import BadFileError, WriteError
from strategies import StrategyError

_EXPECTED = InputError, RunError, StrategyError, BadFileError, WriteError


def _naming_keywords(notify: Notify) -> Notify:
    return lambda notice: notify(with_keywords(notice))


def _naming_each_variant(signature: inspect.Signature) -> inspect.Signature:
    """As `help` shows it."""
    parameters = dict(signature.parameters)
    if parameters.pop("variants", None):
        for variant in VARIANTS:
            keyword = variant.option.keyword
            parameters[keyword] = Parameter(keyword, Parameter.KEYWORD_ONLY, default=variant.usual)
    return signature.replace(parameters=list(parameters.values()))


def for_python(function: Callable[..., object]) -> Callable[..., object]:
    """A function as `bench` offers it."""
    signature = _naming_each_variant(inspect.signature(function))
    notify = signature.parameters.get("notify")

    @functools.wraps(function)
    def call(*specs: object, **keywords: Any) -> object:
        if notify:
            keywords["notify"] = _naming_keywords(keywords.get("notify", notify.default))
        try:
            return function(*specs, **keywords)
        except _EXPECTED as error:
            cause = error.__cause__ if isinstance(error, FaultError | StrategyError) else None
            while isinstance(cause, _EXPECTED):  # ours, which the message repeats
                cause = cause.__cause__
            error.args = (with_keywords(str(error)),)
            raise error.with_traceback(None) from cause

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__module__ = "bench"  # where pickle finds it
    return call
