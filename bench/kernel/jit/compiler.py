"""Compile the engine and the strategies with numba. Only a cold cache imports this."""

import linecache
import re
import textwrap
import warnings
from typing import Any

import numba
import numpy as np
from numba import types

from bench.kernel.jit.choosers import first_chooser, second_chooser
from bench.kernel.jit.machinery import STATE_TYPE
from bench.kernel.jit.native import Unit
from bench.kernel.jit.translation import Translator, Undefined
from bench.kernel.lanes.memory import update_private_memories
from bench.kernel.lanes.passes import play_batch
from strategies import Strategy, StrategyError
from strategies.origins import is_users_file

_CHOOSER = types.void(STATE_TYPE, types.int64, types.int64)
_PREAMBLES = ("Failed in", "- Resolution failure", "Internal error")
_PLACE = re.compile(r'(?:File "|Raised from )(?P<file>.+?)(?:", line | \()(?P<line>\d+)')


def compile_engine() -> list[Unit]:
    return [_unit(play_batch, types.void(STATE_TYPE), _nrt=False)]


def compile_recall() -> list[Unit]:
    return [_unit(update_private_memories, types.void(STATE_TYPE), _nrt=False)]


def compile_strategy(strategy: Strategy, arguments: tuple[Any, ...]) -> list[Unit]:
    """The strategy's two loops, for any arguments of the same types as these."""
    argument_types = [_type_of(argument) for argument in arguments]
    translator, units = Translator(), []
    for function, chooser in (strategy.first, first_chooser), (strategy.second, second_chooser):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                translated = translator.translate(function, [])
                if not numba.extending.is_jitted(translated):
                    raise TypeError("the kernel compiles plain functions only")
                units.append(_unit(chooser(translated, argument_types), _CHOOSER))
        except Exception as error:
            raise StrategyError(_explain(strategy, function, error)) from None
    return units


def _type_of(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return types.Array(numba.from_dtype(argument.dtype), argument.ndim, "C", readonly=True)
    return types.int64 if isinstance(argument, int) else types.float64


def _unit(function: Any, signature: Any, **options: Any) -> Unit:
    compiled = numba.cfunc(signature, error_model="numpy", boundscheck=False, **options)(function)
    return Unit(compiled.native_name, compiled.inspect_llvm())


def _explain(strategy: Strategy, function: Any, error: Exception) -> str:
    """Cut numba's pages down to its reason and the line of the user's own code."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = (line.strip() for line in text.splitlines())
    reason = next((line for line in lines if line and not line.startswith(_PREAMBLES)), "")
    if call := re.search(r">>> (\w+)\((.*)\)", text):
        reason = f"it has no {call[1]}() for these arguments"
    elif name := re.match(r"Untyped global name '(\w+)'", reason):
        undefined = Undefined.__name__ in reason
        reason = f"{name[1]} is not defined" if undefined else f"it cannot use {name[1]}"
    elif "use of yield" in reason:
        reason = "it has no generators, so put [ ] around the expression"
    reason = textwrap.shorten(re.split(" of type View| Raised from", reason)[0], 100).rstrip(".")
    # numba lists the innermost place first.
    places = [(found["file"], int(found["line"])) for found in _PLACE.finditer(text)]
    if code := getattr(function, "__code__", None):
        places.append((code.co_filename, code.co_firstlineno))
    where = ""
    if own := [place for place in places if is_users_file(place[0])]:
        file, line = own[0]
        linecache.checkcache(file)  # it may have been edited since this process last read it
        where = f"\n  {file}, line {line}: {linecache.getline(file, line).strip()}"
    return (
        f"numba cannot compile {strategy.name}: {reason}.{where}\n"
        "Keep to numbers, loops and plain functions, or add --engine reference, "
        "which runs any Python, slowly."
    )
