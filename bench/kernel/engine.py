"""The kernel as Python sees it: prepare a seating, play a range of its games."""

import ctypes
import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.game.chance import lifetime_bounds, seating_key, slip_bound, swap_groups
from bench.game.rules import Rules
from bench.kernel.arguments import pack, widened
from bench.kernel.jit import native
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import EPOCH, GUIDE_BITS, LANES, LATER, SCRATCH_BYTES, Form, Upkeep
from reports.notices import Notify, once
from strategies import Spec, Strategy, StrategyError, View, at, neighbours
from strategies.fingerprint import behaviour_digest
from strategies.hints import quote_line

Results = list[NDArray[Any]]
"""A column for each of `reports.rows.RESULTS`."""
_COMPILING = "Compiling to machine code. Later runs reuse it and start at once."


class NotCompiled(StrategyError):
    """The kernel refuses a strategy. A `mistake` would fail in Python too."""

    def __init__(self, spec: Spec, reason: str, place: Any, mistake: bool = False) -> None:
        where = f"\n  {quote_line(*place)}" if place and place[1] else ""
        super().__init__(f"The kernel cannot compile {spec.strategy.name}: {reason}.{where}")
        self.spec, self.reason, self.mistake = spec, reason, mistake


def tolerated(games: int) -> int:
    """How many games of a batch may be left to Python before that is too slow to be kept quiet."""
    return 8 + games // 50


class _Seat:
    """One spec's fields of the state. It owns the arrays whose addresses they hold."""

    def __init__(
        self, spec: Spec, rules: Rules, arguments: tuple[Any, ...], code: native.Loaded
    ) -> None:
        self.spec, self.arguments, self.code = spec, arguments, code
        limited = spec.capacity is not None and spec.capacity < rules.cards
        self.private = bool(limited or spec.forget)
        self.upkeep = code.facts["upkeep"] | (Upkeep.KNOWN if spec.slip else 0)
        self.packed = pack(arguments)
        self.fields = {
            "choose": code.addresses,
            "arguments": self.packed.ctypes.data,
            "capacity": spec.capacity if limited else -1,
            "slip": slip_bound(spec.slip),
        }
        if spec.forget:
            bounds = np.array([*lifetime_bounds(spec.forget, rules.guess_limit), 2**32])
            lowest_draws = np.arange(2**GUIDE_BITS + 1) << 32 - GUIDE_BITS
            floors = np.searchsorted(bounds, lowest_draws, "right").astype(np.int32)
            certain = (floors[:-1] == floors[1:]) & (floors[:-1] < EPOCH - 1)
            guide = np.where(certain, floors[:-1], LATER).astype(np.uint8)
            self._tables = {
                "lifetime_bounds": bounds,
                "lifetime_floors": floors,
                "lifetime_guide": guide,
            }
            self.fields |= {name: table.ctypes.data for name, table in self._tables.items()}


class Kernel:
    """Plays any seating of `specs`. Many threads may call it at once."""

    def __init__(self, specs: Iterable[Spec], seed: int, rules: Rules, notify: Notify) -> None:
        self.rules, self.form, self._seed, self._notify = rules, Form.of(rules), seed, once(notify)
        self._stop, self._own = np.zeros(1, np.uint8), threading.local()
        self._compiled: dict[Strategy, tuple[native.Loaded, tuple[Any, ...]]] = {}
        self.seats: dict[str, _Seat] = {}
        for spec in specs:
            self.add(spec)
        self._code = native.load(self.form, self._write_kernel, self._notify)
        self._play_batch = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(
            *self._code.addresses
        )  # frees the GIL
        self._blank = self._blank_state()

    def add(self, spec: Spec) -> None:
        strategy, arguments = spec.strategy, spec.arguments(self.rules.pairs)
        values = arguments[: len(strategy.params)]
        if any(isinstance(value, int) and value.bit_length() > 63 for value in values):
            raise NotCompiled(spec, "a parameter needs more than 64 bits", None)
        if any(np.size(each) >= 2**31 for each in arguments):
            raise NotCompiled(spec, "its lookup has 2 ** 31 numbers or more", None)
        if strategy not in self._compiled:
            lookup = tuple(map(widened, arguments[len(values) :]))
            self._compiled[strategy] = self._load_choosers(spec, telling=False), lookup
        code, lookup = self._compiled[strategy]
        self.seats[spec.label] = _Seat(spec, self.rules, (*values, *lookup), code)

    def _write_kernel(self, processor: Processor) -> native.Unit:
        self._notify(_COMPILING)
        from bench.kernel.lanes.passes import write_kernel

        return write_kernel(self.form, processor)

    def _load_choosers(self, spec: Spec, telling: bool) -> native.Loaded:
        strategy, arguments = spec.strategy, spec.arguments(self.rules.pairs)

        def write(processor: Processor) -> native.Unit:
            self._notify(_COMPILING)
            from bench.kernel.python.choosers import Refusal, write_choosers

            try:
                return write_choosers(strategy, arguments, self.form, processor, telling)
            except Refusal as refusal:
                raise NotCompiled(spec, str(refusal), refusal.place, refusal.mistake) from None
            except Exception as error:  # a gap in the compiler is no reason for a traceback
                raise NotCompiled(
                    spec, f"the compiler failed on it with {error!r}", None
                ) from error

        kinds = [
            (type(each).__name__, str(getattr(each, "dtype", "")), np.ndim(each))
            for each in arguments
        ]
        key = behaviour_digest(strategy.first, strategy.second), kinds, strategy.notes, self.form
        # Lines may have moved since the same code was compiled, so what tells of them is not kept.
        return native.load((key, time.time_ns()) if telling else key, write, self._notify)

    def _blank_state(self) -> Any:
        rules, form, state = self.rules, self.form, self.form.new_state()

        def words(cards: int) -> NDArray[np.int64]:
            return np.frombuffer(cards.to_bytes(8 * form.words, "little"), "<i8")

        state["swap_sizes"] = [
            size if size <= rules.cards else 1 for size in range(1, form.places + 1)
        ]
        for group, sizes in enumerate(swap_groups(rules.cards)):
            state["swap_floors"][0, group] = 2**64 % math.prod(sizes)
        full = View(table=2**rules.cards - 1, columns=rules.columns)
        state["neighbours"][0, : rules.cards] = [
            words(neighbours(full, at(p))) for p in range(rules.cards)
        ]
        state["full_table"], state["pairs"] = words(full.table), rules.pairs
        state["guess_limit"], state["extra_turn"] = rules.guess_limit, rules.extra_turn
        state["stop"] = self._stop.ctypes.data
        return state

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self._stop[0] = 1

    def play(
        self, p1: str, p2: str, games: range, adjust: Callable[[Any, list[Any]], None] | None = None
    ) -> Results:
        """The columns end early if more games are BROKEN than are tolerated.

        `adjust` may change the state before play. It also gets the arrays of the players' notes.
        """
        if not hasattr(self._own, "state"):
            self._own.state, self._own.scratch = (
                self.form.new_state(),
                np.empty(SCRATCH_BYTES // 16, "c16"),
            )
        state, seats = self._own.state, (self.seats[p1], self.seats[p2])
        state.view(np.uint8)[:] = self._blank.view(np.uint8)
        small, guesses = np.empty((5, len(games)), np.int8), np.empty(len(games), np.int32)
        notes = [
            np.empty((LANES, seat.spec.strategy.notes, self.form.words), np.int64) for seat in seats
        ]
        for number, (seat, own) in enumerate(zip(seats, notes, strict=True)):
            for field, value in (
                seat.fields | {"notes": own.ctypes.data, "note_bytes": own[0].nbytes}
            ).items():
                state["seats"][field][0, number] = value
        state["key"] = seating_key(self._seed, self.rules, p1, p2)
        state["first_game"], state["games"], state["tolerated"] = (
            games.start,
            len(games),
            tolerated(len(games)),
        )
        state["shared"] = self._shared(*seats)
        state["private"] = private = seats[0].private or seats[1].private
        state["upkeep"] = seats[0].upkeep | seats[1].upkeep | (Upkeep.HINTED if private else 0)
        state["slipping"] = bool(seats[0].spec.slip or seats[1].spec.slip)
        state["small_results"], state["guesses"] = small.ctypes.data, guesses.ctypes.data
        state["scratch"] = self._own.scratch.ctypes.data
        if adjust:
            adjust(state, notes)
        self._play_batch(state.ctypes.data)
        return [column[: int(state["dealt"][0])] for column in (*small[:2], guesses, *small[2:])]

    @staticmethod
    def _shared(one: _Seat, other: _Seat) -> list[bool]:
        """For each card, whether both players would do the very same."""
        a, b = one.spec.strategy, other.spec.strategy
        alike = not (a.notes or b.notes) and list(map(type, one.arguments)) == list(
            map(type, other.arguments)
        )
        alike = alike and np.array_equal(one.packed, other.packed)
        return [alike and a.first is b.first, alike and a.second is b.second]

    def moves(self, p1: str, p2: str, games: range) -> tuple[Results, NDArray[np.uint8]]:
        """Also `moves[game, guess]`: the two positions, and whether it was a pass."""
        moves = np.zeros((len(games), self.rules.guess_limit, 3), np.uint8)

        def record(state: Any, _: Any) -> None:
            state["moves"], state["tolerated"] = moves.ctypes.data, len(games)

        return self.play(p1, p2, games, record), moves

    def explain_doubts(self, p1: str, p2: str, game: int) -> NotCompiled | None:
        """The line at which the kernel broke off a game that Python can play."""
        for number, label in enumerate((p1, p2)):
            spec = self.seats[label].spec
            code = self._load_choosers(spec, telling=True)

            def tell(state: Any, _: Any, number: int = number, code: native.Loaded = code) -> None:
                state["seats"]["choose"][0, number], state["shared"] = code.addresses, 0

            self.play(p1, p2, range(game, game + 1), tell)
            if place := int(self._own.state["doubt"][0]):
                reason = (
                    f"in many games this line needs numbers of more than {self.form.places} bits, "
                    "raises an exception that is caught, or takes very long. Cut large numbers "
                    "down with &, as in `(cards << 13) & view.table`, and test before you divide "
                    "or index"
                )
                return NotCompiled(spec, reason, code.facts["places"][place - 1])
        return None
