"""The kernel as Python sees it: prepare a seating, play a range of its games."""

from __future__ import annotations

import ctypes
import functools
import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bench.errors import UnrepeatableError
from bench.game.chance import forgetting_stream, seating_key, stream_offset, swap_groups
from bench.game.coaching import coaching_of
from bench.game.printout import Printout
from bench.kernel.calling.called_batch import CalledBatch, DrewUnseeded
from bench.kernel.calling.repeats import KeptGame, RepeatCheck
from bench.kernel.compiling import NotCompiled, compile_choosers
from bench.kernel.jit import native
from bench.kernel.jit.cache import COMPILING
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import (
    ALL_LANES,
    SCRATCH_BYTES,
    Form,
    KernelState,
    Upkeep,
    empty_results,
    neighbour_sets,
)
from bench.kernel.seats import Choosers, Seat, labels_of, take_seats
from groundwork.labels import RunsAs, Seating
from groundwork.notices import Notify, once
from groundwork.rules import VARIANTS, Rules
from reports.rows import Results
from strategies import Spec, Strategy

if TYPE_CHECKING:
    from reports.guesses import Guesses

Adjust = Callable[[KernelState, list[NDArray[np.int64]]], None]
"""Changes the state before play. It also gets the arrays of the players' notes."""


def tolerated(games: int) -> int:
    """How many games of a batch compiled code may bail out of, before Python is the quicker way."""
    return 8 + games // 50


class Kernel:
    """Plays any seating of `specs`. Many threads may play compiled strategies at once."""

    def __init__(
        self,
        specs: Iterable[Spec],
        seed: int,
        rules: Rules,
        notify: Notify,
        why_python: Mapping[str, str] | None = None,
    ) -> None:
        self.rules = rules
        self.form = Form.of(rules)
        self.seats: dict[str, Seat] = {}
        self.why_python = dict(why_python or {})
        """By name, why each strategy that runs as Python does."""
        self.should_stop: Callable[[], bool] = bool
        """Asked before each game that calls Python, as no other thread can then call `stop`."""
        self._seed = seed
        self._notify = once(notify)
        self._stop = np.zeros(1, np.uint8)
        self._own = threading.local()
        self._choosers: dict[Strategy, Choosers] = {}
        self._drawing: set[Seating] = set()
        """Those in which a strategy has drawn random numbers in only some games."""
        self._repeat_check = RepeatCheck(self._play_again)
        for spec in specs:
            self.add(spec)
        self._code = native.load(self.form.of_the_passes, self._write_kernel, self._notify)
        # Unlike a PYFUNCTYPE, this frees the GIL.
        self._play_batch = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(*self._code.addresses)
        self._blank = self._blank_state()

    def add(self, spec: Spec) -> None:
        if spec.strategy not in self._choosers:
            self._choosers[spec.strategy] = self._load_choosers(spec)
        seat = Seat(spec, self.rules, self._choosers[spec.strategy])
        if coaching := coaching_of(spec):
            key = "coach", self.form.of_the_passes
            seat.coach_with(native.load(key, self._write_coach, self._notify), coaching)
        self.seats[spec.label] = seat

    def leave_to_python(self, name: str, reason: str) -> None:
        """From now on, Python runs the strategy of that name."""
        self.why_python[name] = reason
        for seat in list(self.seats.values()):
            if seat.spec.strategy.name == name and seat.runs_as is RunsAs.COMPILED:
                self._choosers.pop(seat.spec.strategy, None)
                self.add(seat.spec)

    def is_compiled(self, *labels: str) -> bool:
        return all(self.seats[label].runs_as is RunsAs.COMPILED for label in labels)

    def _load_choosers(self, spec: Spec) -> Choosers:
        if spec.strategy.is_numba:
            from bench.kernel.calling.numba_caller import load_numba_caller

            return Choosers(RunsAs.NUMBA, load_numba_caller(self.form, self._notify), ~Upkeep(0))
        if spec.strategy.name not in self.why_python:
            try:
                return compile_choosers(spec, self.rules, self._notify)
            except NotCompiled as reason:
                self.why_python[spec.strategy.name] = str(reason)
        return Choosers(RunsAs.PYTHON, self.python_caller(), ~Upkeep(0))

    def python_caller(self) -> native.Loaded:
        """The choosers that hand each lane's View to Python."""
        from bench.kernel.calling.python_caller import load_python_caller

        return load_python_caller(self.form, self._notify)

    def _write_kernel(self, processor: Processor) -> native.Unit:
        self._notify(COMPILING)
        from bench.kernel.lanes.passes import write_kernel

        return write_kernel(self.form, processor)

    def _write_coach(self, _: Processor) -> native.Unit:
        from bench.kernel.lanes.coach import write_coach

        return write_coach(self.form)

    def _blank_state(self) -> KernelState:
        rules = self.rules
        form = self.form
        state = self.form.new_state()

        state["swap_sizes"] = [
            size if size <= rules.cards else 1 for size in range(1, form.places + 1)
        ]
        for group, sizes in enumerate(swap_groups(rules.cards)):
            state["swap_floors"][0, group] = 2**64 % math.prod(sizes)
        state["neighbours"][0, : rules.cards] = neighbour_sets(rules)
        state["full_table"] = form.words_of(2**rules.cards - 1)
        state["pairs"] = rules.pairs
        state["guess_limit"] = rules.guess_limit
        state["variants"] = [variant in rules.variants for variant in VARIANTS]
        state["stop"] = self._stop.ctypes.data
        state["lanes"] = ALL_LANES
        for seat in range(form.seats):
            state["seats"]["forgetting_stream"][0, seat] = stream_offset(forgetting_stream(seat))
        return state

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self._stop[0] = 1

    def play(
        self,
        seating: Seating,
        games: range,
        adjust: Adjust | None = None,
        printout: Printout | None = None,
    ) -> Results:
        """Play some games of a seating, and return their results.

        The columns end early if more games are BROKEN than are tolerated, or after a stop.

        Raises:
            Fault: A strategy that Python runs broke the rules.
            UnrepeatableError: Such a strategy played a game in two ways.
        """
        seats = [self.seats[label] for label in seating]
        if self.is_compiled(*seating):
            state, results = self._prepare(seats, games, adjust)
            self._play_batch(state.ctypes.data)
            return results.only(slice(int(state["dealt"][0])))

        def play_by_calling() -> Results:
            state, results = self._prepare(seats, games, adjust)
            batch = self._play_by_calling(seats, games, state, printout, seating in self._drawing)
            dealt = 0 if batch.was_stopped else int(state["dealt"][0])
            # One that draws and then restores a generator shows only in a game played again.
            try:
                self._repeat_check.check(batch.kept_games)
            except UnrepeatableError:
                if batch.seeds_every_game or not batch.kept_games[1:]:
                    raise
                raise DrewUnseeded from None
            return results.only(slice(dealt))

        try:
            return play_by_calling()
        except DrewUnseeded:
            self._drawing.add(seating)
            return play_by_calling()

    def _play_by_calling(
        self,
        seats: Sequence[Seat],
        games: range,
        state: KernelState,
        printout: Printout | None,
        seeds_every_game: bool = True,
    ) -> CalledBatch:
        batch = CalledBatch(
            self._seed, self.rules, seats, games, printout, self.should_stop, seeds_every_game
        )
        batch.play(state, *self._code.addresses)
        return batch

    def _play_again(self, kept: KeptGame) -> KeptGame | None:
        games = range(kept.game, kept.game + 1)
        state, _results = self._prepare(kept.seats, games, None)  # held while they are written
        batch = self._play_by_calling(kept.seats, games, state, None)
        return None if batch.was_stopped else batch.kept_games[0]

    def _prepare(
        self, seats: Sequence[Seat], games: range, adjust: Adjust | None
    ) -> tuple[KernelState, Results]:
        """This thread's state, ready for a batch, and the columns that playing it will fill."""
        own = self._own
        if not hasattr(own, "state"):
            own.state = self.form.new_state()
            own.scratch = np.empty(SCRATCH_BYTES // 16, "c16")
        state = own.state
        state.view(np.uint8)[:] = self._blank.view(np.uint8)
        results = empty_results(len(seats), len(games))
        state["results"] = [array.ctypes.data for array in results.arrays.values()]
        state["key"] = seating_key(self._seed, self.rules, labels_of(seats))
        state["first_game"] = games.start
        state["games"] = len(games)
        state["tolerated"] = tolerated(len(games))
        state["scratch"] = own.scratch.ctypes.data
        own.notes = take_seats(state, seats, self.form)
        if adjust:
            adjust(state, own.notes)
        return state, results

    def record(
        self,
        seating: Seating,
        games: range,
        printout: Printout | None = None,
        to_the_end: bool = False,
    ) -> tuple[Results, Guesses]:
        """Play, and also return the guesses. Those of a BROKEN game end where it broke off.

        With `to_the_end`, any number of such games are tolerated.
        """
        from bench.kernel.guess_log import GuessLog, load_recorder

        log = GuessLog(load_recorder(self.form, self._notify), self.rules, len(games))

        def install(state: KernelState, _: object) -> None:
            log.install(state)
            if to_the_end:
                state["tolerated"] = len(games)

        results = self.play(seating, games, install, printout)
        return results, log.guesses(len(results))

    def explain_bailout(self, seating: Seating, game: int) -> tuple[str, str] | None:
        """Which strategy's compiled code bailed out of this game; and why, and where."""
        for number, label in enumerate(seating):
            if not self.is_compiled(label):
                continue
            spec = self.seats[label].spec
            choosers = compile_choosers(spec, self.rules, self._notify, locate_bailouts=True)
            code = choosers.code
            place = np.zeros(1, np.int64)
            self.play(
                seating,
                range(game, game + 1),
                functools.partial(_seat_locating_code, number, code, place),
            )
            if place[0]:
                reason = (
                    f"in many games this line needs numbers of more than {self.form.places} bits, "
                    "changes a list that a loop is reading, or takes very long"
                )
                return spec.strategy.name, str(NotCompiled(reason, choosers.places[place[0] - 1]))
        return None


def _seat_locating_code(
    seat: int, code: native.Loaded, place: NDArray[np.int64], state: KernelState, _: Any
) -> None:
    """Seat code that writes to `place` where it bails out."""
    choosers = "own_choose" if state["seats"]["coaching"][0, seat] else "choose"
    state["seats"][choosers][0, seat] = code.addresses
    state["shared"] = 0
    state["bailout_place"] = place.ctypes.data
