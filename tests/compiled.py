"""Hold a strategy's compiled code against CPython, on the Views of real games."""

import functools
import os
import textwrap
import threading

from bench.engines.gpu.launcher import Launcher, Table
from bench.kernel.audit import audit
from bench.kernel.engine import Kernel
from bench.kernel.one_game.players import Player, StrategyCode
from groundwork.notices import no_notices
from groundwork.rules import Rules
from strategies import Spec, load_strategies
from strategies.builtin.simple import MEMORY
from tests.gpu.devices import device_class
from tests.helpers import write

PRELUDE = """
import enum, functools, math, operator
from dataclasses import dataclass
from typing import NamedTuple
import numpy as np
from strategies import *

LIST, PAIR, NAMES, LUCKY = [3, 5, 2, 4], (1, 2.5), {0: 7, 2: 1.5, 9: -4}, {1, 2, 3, 5, 8, 13, 21}
BYTES, GRID = np.array([200, 100, 7, 255], np.uint8), np.arange(12).reshape(3, 4)
SINGLE, BIG_ENDIAN = np.array([0.1, 0.7, 1 / 3], np.float32), np.array([1, 256, 3], ">i4")

def steer(view, value):
    digest = int(value) % 1009 + int(float(value - int(value)) * 2**52) % 1009
    turn = digest % count(view.table)
    return view.table >> turn << turn

def first(view, how, *notes):
    return view.pairs or view.unseen or view.table
"""
_VARIABLES = "a, b, c, x = view.my_score, view.their_score - 2, count(view.unseen), view.coin"


def strategy_of(cases, definitions="", notes=0):
    """Its parameter `how` chooses a case: an expression, or lines that end in a `return`."""
    lines = [PRELUDE, definitions]
    for how, case in enumerate(cases):
        body = textwrap.dedent(case).strip() if "return" in case else f"return {case}"
        lines += [
            f"def case{how}(view, notes, a, b, c, x):",
            textwrap.indent(body, "    "),
        ]
    lines += [f"def second(view, how, notes=None):\n    {_VARIABLES}"]
    for how in range(len(cases)):
        lines += [f"    if how == {how}: value = case{how}(view, notes, a, b, c, x)"]
    lines += [
        "    return steer(view, value) if x < 0.7 else view.match or steer(view, value)",
        f'mine = Strategy("mine", first, second, params={{"how": 0}}, notes={notes})',
    ]
    [strategy] = load_strategies(write("mine.py", "\n".join(lines)))
    return strategy


def kernel_of(strategy, cases, pairs=3):
    specs = [Spec(strategy, {"how": how}) for how in range(cases)]
    return Kernel([*specs, Spec(MEMORY)], 1, Rules(pairs), lambda notice: None)


def finished_games(kernel, how, games=40):
    """Raises where compiled code and Python differ. Returns how many games had no bailout."""
    assert not kernel.why_python, kernel.why_python
    labels = list(kernel.seats)[how], "memory"
    audit(kernel, labels, 0, range(games), wanted=300)
    results, _ = kernel.record(labels, range(games), to_the_end=True)
    if "GPU_TESTS" in os.environ:
        _check_on_a_device(kernel, labels, results)
    return int((results.guesses > 0).sum())


@functools.cache
def _launcher():
    return Launcher(device_class()(), 1, no_notices, threading.Event())


def _check_on_a_device(kernel, labels, expected):
    seats = [kernel.seats[label] for label in labels]
    codes = [StrategyCode.of(seat, kernel.rules, no_notices) for seat in seats]
    if any(code.c_functions for code in codes):
        return
    table = Table(kernel.rules, seats, tuple(map(Player.of, seats, codes)))
    for game in range(len(expected)):  # one by one, as a batch may be given up
        found = _launcher().play(table, range(game, game + 1), kept=1).kept
        assert found.guesses[0] == expected.guesses[game]
        assert found.guesses[0] < 0 or found.row(0) == expected.row(game)
