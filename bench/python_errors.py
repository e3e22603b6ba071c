"""Messages for callers in Python: with keywords in place of flags, and a short traceback."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from bench.errors import FaultError, InputError, RunError
from groundwork.messages import with_keywords
from groundwork.notices import Notify
from reports.errors import BadFileError, WriteError
from strategies import StrategyError

_EXPECTED = InputError, RunError, StrategyError, BadFileError, WriteError


def _naming_keywords(notify: Notify) -> Notify:
    return lambda notice: notify(with_keywords(notice))


def for_python(function: Callable[..., object]) -> Callable[..., object]:
    """A function as `bench` offers it."""
    notify = inspect.signature(function).parameters.get("notify")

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

    call.__module__ = "bench"  # where pickle finds it
    return call
