"""A strategy's compiled choosers, from the cache or from the compiler; or why there are none."""

import os
import sys
from typing import Any

import numpy as np

from bench.kernel.arguments import widened
from bench.kernel.jit import native
from bench.kernel.jit.cache import COMPILING
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import Form, Upkeep
from bench.kernel.python.snapshot import NUMPY_CLASSES
from bench.kernel.python.source import Source
from bench.kernel.seats import Choosers
from groundwork.labels import RunsAs
from groundwork.notices import Notify
from groundwork.rules import Rules
from strategies import BUILT_IN, Spec, Strategy
from strategies.hints import quote_line

TESTED_PYTHONS = {(3, 11), (3, 12), (3, 13), (3, 14), (3, 15)}
"""Bytecode, and the fine points of built-in functions, change from one version to the next."""


class NotCompiled(Exception):
    """Why Python must run a strategy. The message ends with the line, if there is one."""

    def __init__(self, reason: str, place: tuple[str, int] | None = None) -> None:
        where = "\n  " + quote_line(*place) if place and place[1] else ""
        super().__init__(f"{reason}." + where)


def compile_choosers(
    spec: Spec, rules: Rules, notify: Notify, locate_bailouts: bool = False
) -> Choosers:
    """The code for any spec of this strategy.

    With `locate_bailouts`, it also records the source line at which it bails out.

    Raises:
        NotCompiled: The strategy is outside the compiler's language, or the compiler failed.
    """
    strategy = spec.strategy
    arguments = spec.arguments(rules.pairs)
    _check_compilable(strategy, arguments)
    try:
        source = Source.of(strategy, arguments)
        code = _load(source, Form.of(rules), notify, locate_bailouts)
    except Exception as error:  # Python can play whatever a gap in the compiler cannot
        raise NotCompiled(f"the compiler failed on it with {error!r}") from error
    if "refusal" in code.facts:
        raise NotCompiled(code.facts["refusal"], source.snapshot.file_and_line(code.facts["place"]))
    places = tuple(
        map(source.snapshot.file_and_line, code.facts["places"] if locate_bailouts else ())
    )
    lookup = tuple(map(widened, arguments[len(strategy.params) :]))
    return Choosers(RunsAs.COMPILED, code, Upkeep(code.facts["upkeep"]), lookup, places)


def _check_compilable(strategy: Strategy, arguments: tuple[Any, ...]) -> None:
    if os.environ.get("BENCH_COMPILE") == "0" and strategy not in BUILT_IN:
        raise NotCompiled("BENCH_COMPILE is 0")
    if sys.version_info[:2] not in TESTED_PYTHONS or sys.implementation.name != "cpython":
        versions = ", ".join(f"{major}.{minor}" for major, minor in sorted(TESTED_PYTHONS))
        raise NotCompiled(f"the compiler has been tested only with Python {versions}")
    if any(isinstance(value, int) and value.bit_length() > 63 for value in arguments):
        raise NotCompiled("a parameter needs more than 64 bits")
    for lookup in arguments[len(strategy.params) :]:
        if lookup.size >= 2**31:
            raise NotCompiled("its lookup has 2 ** 31 numbers or more")
        if np.dtype(lookup.dtype.str).type not in NUMPY_CLASSES:
            raise NotCompiled(f"the compiler has no numbers of the type {lookup.dtype}")


def _load(source: Source, form: Form, notify: Notify, locate_bailouts: bool) -> native.Loaded:
    """The machine code for a source, from the cache or the compiler.

    A refusal is kept too, as code with no functions: finding it out takes a second.
    """

    def write(processor: Processor) -> native.Unit:
        from llvmlite import ir

        from bench.kernel.python.choosers import Refusal, write_choosers

        try:
            unit = write_choosers(source, form, processor, locate_bailouts)
        except Refusal as refusal:
            return native.Unit(ir.Module(), (), {"refusal": str(refusal), "place": refusal.place})
        notify(COMPILING)
        return unit

    return native.load((source.key, form, locate_bailouts), write, notify)
