"""A strategy's compiled choosers, from the cache or from the compiler; or why there are none."""

import os
import sys
import time
from typing import Any

import numpy as np

from bench.game.rules import Rules
from bench.kernel.arguments import widened
from bench.kernel.jit import native
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import Form, Upkeep
from bench.kernel.seats import Choosers, RunsAs
from reports.notices import Notify
from strategies import BUILT_IN, Spec, Strategy
from strategies.fingerprint import behaviour_digest
from strategies.hints import quote_line

COMPILING = "Compiling to machine code. Later runs reuse it and start at once."
TESTED_PYTHONS = {(3, 11), (3, 12), (3, 13)}
"""Bytecode, and the fine points of built-in functions, change from one version to the next."""


class NotCompiled(Exception):
    """Why Python must run a strategy. The message ends with the line, if there is one."""

    def __init__(self, reason: str, place: tuple[str, int] | None = None) -> None:
        where = f"\n  {quote_line(*place)}" if place and place[1] else ""
        super().__init__(f"{reason}.{where}")


def compile_choosers(spec: Spec, rules: Rules, notify: Notify, telling: bool = False) -> Choosers:
    """The code for any spec of this strategy. With `telling`, it records where it gives up.

    Raises:
        NotCompiled: The strategy is outside the compiler's language, or the compiler failed.
    """
    strategy = spec.strategy
    arguments = spec.arguments(rules.pairs)
    _check_compilable(strategy, arguments)
    try:
        code = _load(strategy, arguments, Form.of(rules), notify, telling)
    except NotCompiled:
        raise
    except Exception as error:  # Python can play whatever a gap in the compiler cannot
        raise NotCompiled(f"the compiler failed on it with {error!r}") from error
    lookup = tuple(map(widened, arguments[len(strategy.params) :]))
    return Choosers(RunsAs.COMPILED, code, Upkeep(code.facts["upkeep"]), lookup)


def _check_compilable(strategy: Strategy, arguments: tuple[Any, ...]) -> None:
    if os.environ.get("BENCH_COMPILE") == "0" and strategy not in BUILT_IN:
        raise NotCompiled("BENCH_COMPILE is 0")
    if sys.version_info[:2] not in TESTED_PYTHONS or sys.implementation.name != "cpython":
        versions = ", ".join(f"{major}.{minor}" for major, minor in sorted(TESTED_PYTHONS))
        raise NotCompiled(f"the compiler has been tested only with Python {versions}")
    if any(isinstance(value, int) and value.bit_length() > 63 for value in arguments):
        raise NotCompiled("a parameter needs more than 64 bits")
    if any(np.size(value) >= 2**31 for value in arguments):
        raise NotCompiled("its lookup has 2 ** 31 numbers or more")


def _load(
    strategy: Strategy, arguments: tuple[Any, ...], form: Form, notify: Notify, telling: bool
) -> native.Loaded:
    def write(processor: Processor) -> native.Unit:
        notify(COMPILING)
        from bench.kernel.python.choosers import Refusal, write_choosers

        try:
            return write_choosers(strategy, arguments, form, processor, telling)
        except Refusal as refusal:
            raise NotCompiled(str(refusal), refusal.place) from None

    kinds = [
        (type(value).__name__, str(getattr(value, "dtype", "")), np.ndim(value))
        for value in arguments
    ]
    key = behaviour_digest(strategy.first, strategy.second), kinds, strategy.notes, form
    # Lines may have moved since the same code was compiled, so what tells of them is not kept.
    return native.load((key, time.time_ns()) if telling else key, write, notify)
