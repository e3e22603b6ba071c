"""Errors for callers in Python: with keywords in place of flags, and a short traceback."""

import functools
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bench.errors import EngineMismatchError, FaultError, InputError, RunError, UnrepeatableError
from reports.errors import BadFileError, WriteError
from strategies import StrategyError

_EXPECTED = InputError, RunError, StrategyError, BadFileError, WriteError
_QUOTING_THE_USER = FaultError, UnrepeatableError, EngineMismatchError
_SWITCHES = {
    "--no-extra-turn": "extra_turn=False",
    "--no-advice": "advice=False",
    "--mirror": "mirror=True",
    "--self-play": "self_play=True",
    "--fixed-seats": "fixed_seats=True",
    "--exact": "exact=True",
    "--full": "full=True",
    "--skip-bad": "skip_bad=True",
    "--pool": "pool=True",
    "--learn": "learn=True",
}
_RENAMED = {"--for": "goal"}
_FLAGS = (
    "against agent at budget capacity checkpoint columns confidence engine expect feedback for "
    "game games load margin match max-games memory-limit move-timeout new out pairs players "
    "recall report save scheduler seed size slow-games threads timeout"
)
# A number, a word with a dot or a colon within it, or one of the few choices.
_VALUE = r"-?\d+|[^\s`]*[.:=][^\s`]*[\w/]|rank|colour|reference|kernel|margin|win"
_COMMAND = r"\bbench [a-z-]+ [^`\n]*"
_USERS_TEXT = r"(?:\.py|\.ipynb|>), line \d+: .*|(?<!\w)'[^'\n]*'(?!\w)"


def _keyword(flag: str) -> str:
    return _RENAMED.get(flag, flag.removeprefix("--").replace("-", "_"))


def _texts_given(arguments: Mapping[str, Any]) -> list[str]:
    """The values of a call, as a message would quote them. The longest come first."""
    texts = []
    for value in arguments.values():
        values = value if isinstance(value, list | tuple) else [value]
        texts += [os.fspath(one) for one in values if isinstance(one, str | Path)]
    return sorted(filter(None, texts), key=len, reverse=True)


def _as_keyword(found: re.Match[str]) -> str:
    if found["switch"]:
        return _SWITCHES[found["switch"]]
    if not found["flag"]:
        return found[0]  # the user's own text, or a whole command for the terminal
    keyword = _keyword(found["flag"])
    value = found["value"]
    if value is None:
        return f"`{keyword}`"
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", value)
    return f"{keyword}={value if is_number else repr(value)}"


def with_keywords(message: str, arguments: Mapping[str, Any]) -> str:
    """A message with `games=10` for `--games 10`. `arguments` are those of the call."""
    values = "|".join([*map(re.escape, _texts_given(arguments)), _VALUE])
    switch = rf"(?P<switch>{'|'.join(_SWITCHES)})(?![\w-])"
    flag = rf"(?P<flag>--(?:{'|'.join(_FLAGS.split())}))(?![\w-])"
    pattern = (
        rf"{_USERS_TEXT}|{_COMMAND}|(?<![\w-])(?:{switch}|{flag}(?: (?P<value>{values})(?![\w/]))?)"
    )
    return re.sub(pattern, _as_keyword, message)


def for_python(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function as `bench` offers it."""

    @functools.wraps(function)
    def call(*specs: Any, **keywords: Any) -> Any:
        try:
            return function(*specs, **keywords)
        except _EXPECTED as error:
            cause = error.__cause__ if isinstance(error, FaultError | StrategyError) else None
            while isinstance(cause, _EXPECTED):  # ours, which the message repeats
                cause = cause.__cause__
            if cause is None and not isinstance(error, _QUOTING_THE_USER):
                error.args = (with_keywords(str(error), keywords),)
            raise error.with_traceback(None) from cause

    call.__module__ = "bench"  # where pickle finds it
    return call
