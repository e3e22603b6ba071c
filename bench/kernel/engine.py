"""The kernel as Python sees it: prepare a seating, play a range of its games."""

import ctypes
import math
import struct
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.game.chance import lifetime_bounds, seating_key, swap_groups
from bench.game.rules import Rules
from bench.kernel.jit import native
from bench.kernel.lanes.layout import FAULT, GUIDE_BITS, LANES, NOWHERE, new_state
from reports.notices import Notify, once
from strategies import Spec, Strategy
from strategies.fingerprint import Fingerprint

Results = NDArray[np.int32]


def pack_arguments(arguments: tuple[Any, ...]) -> NDArray[np.int64]:
    """A word for each parameter; for a lookup its address, shape and strides."""
    words: list[int] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            words += [argument.ctypes.data, *argument.shape, *argument.strides]
        elif isinstance(argument, float):
            words += struct.unpack("q", struct.pack("d", argument))
        else:
            words.append(argument)
    return np.array(words, np.int64)


class _SeatSettings:
    """One spec's fields of the state. It owns the arrays whose addresses they hold."""

    def __init__(self, spec: Spec, rules: Rules, choosers: list[int]) -> None:
        self._arguments = pack_arguments(spec.arguments(rules.pairs))
        self.fields = {
            "choose_first": choosers[0],
            "choose_second": choosers[1],
            "arguments": self._arguments.ctypes.data,
            "capacity": -1 if spec.capacity is None else min(spec.capacity, rules.cards),
        }
        if spec.forget:
            # No draw reaches the last bound, so the kernel's scan needs no other end.
            self._bounds = np.array([*lifetime_bounds(spec.forget, rules.guess_limit), 2**32])
            lowest_draws = np.arange(2**GUIDE_BITS) << 32 - GUIDE_BITS
            self._guide = np.searchsorted(self._bounds, lowest_draws, "right").astype(np.int16)
            self.fields["lifetime_bounds"] = self._bounds.ctypes.data
            self.fields["lifetime_guide"] = self._guide.ctypes.data


class Kernel:
    """Plays any seating of `specs`. Many threads may call it at once."""

    def __init__(self, specs: Iterable[Spec], seed: int, rules: Rules, notify: Notify) -> None:
        self._seed, self._rules = seed, rules
        self._notify = once(notify)
        self._stop = np.zeros(1, np.uint8)
        self._swap_outcomes = [math.prod(sizes) for sizes in swap_groups(rules.cards)]
        choosers: dict[Strategy, list[int]] = {}
        self._seats = {}
        self._limited_recall = 0
        for spec in specs:
            if spec.strategy not in choosers:
                choosers[spec.strategy] = self._load_strategy(spec)
            self._seats[spec.label] = _SeatSettings(spec, rules, choosers[spec.strategy])
            if not (spec.perfect_recall or self._limited_recall):
                [self._limited_recall] = self._load("recall", lambda c: c.compile_recall())
        [address] = self._load("engine", lambda compiler: compiler.compile_engine())
        self._play_batch = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address)  # frees the GIL

    def _load_strategy(self, spec: Spec) -> list[int]:
        strategy, arguments = spec.strategy, spec.arguments(self._rules.pairs)
        kinds = [(str(np.asarray(argument).dtype), np.ndim(argument)) for argument in arguments]
        key = Fingerprint(strategy.first, strategy.second, kinds).digest
        return self._load(key, lambda compiler: compiler.compile_strategy(strategy, arguments))

    def _load(self, key: str, build: Callable[[Any], list[native.Unit]]) -> list[int]:
        def compile_units() -> list[native.Unit]:
            self._notify("Compiling to machine code. Later runs reuse it and start at once.")
            from bench.kernel.jit import compiler

            return build(compiler)

        return native.load(key, compile_units, self._notify)

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self._stop[0] = 1

    def play(
        self, p1: Spec, p2: Spec, games: range, moves: NDArray[np.uint8] | None = None
    ) -> Results:
        """`results[column, game]`, in the order of `reports.rows.RESULTS`, up to the first fault.

        `moves[game, guess]`, if given, receives the two positions and whether it was a pass.
        """
        results = np.zeros((6, len(games)), np.int32)
        state = new_state()
        state["partner"][0, NOWHERE] = state["places"] = NOWHERE
        for group, outcomes in enumerate(self._swap_outcomes):
            state["swap_outcomes"][0, group] = outcomes
            state["swap_floors"][0, group] = 2**64 % outcomes
        state["lanes"] = LANES
        for seat, spec in ("p1", p1), ("p2", p2):
            for field, value in self._seats[spec.label].fields.items():
                state[seat][field] = value
        state["key"] = seating_key(self._seed, self._rules, p1.label, p2.label)
        state["first_game"], state["games"] = games.start, len(games)
        state["pairs"], state["guess_limit"] = self._rules.pairs, self._rules.guess_limit
        state["mirror"] = p1.label == p2.label
        state["limited_recall"] = (
            0 if p1.perfect_recall and p2.perfect_recall else self._limited_recall
        )
        state["results"], state["stop"] = results.ctypes.data, self._stop.ctypes.data
        state["moves"] = 0 if moves is None else moves.ctypes.data
        self._play_batch(state.ctypes.data)
        faults = np.flatnonzero(results[2] == FAULT)
        return results[:, : faults[0]] if len(faults) else results
