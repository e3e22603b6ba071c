"""Compare a strategy's compiled functions with its Python, on the Views of real games.

The kernel plays as usual, but each call of the strategy's code is followed by one of the chooser
that calls Python, which hands over the Views.
"""

import ctypes
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.errors import MISMATCH_ADVICE, EngineMismatchError
from bench.game.arguments import Notes
from bench.game.call_limits import Mark
from bench.game.supervision import Overdue, Supervisor
from bench.kernel.arguments import offer_of
from bench.kernel.calling.python_callee import PythonCallee
from bench.kernel.engine import Kernel
from bench.kernel.lanes.layout import LANES, KernelState, Upkeep
from groundwork.labels import Seating, versus
from reports.rows import Integers
from strategies import View
from strategies.hints import describe_exception, show_cards
from strategies.strategy import ROLES

_CHOOSER_TYPES = None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_int64
_Chooser = ctypes.CFUNCTYPE(*_CHOOSER_TYPES)
_ChooserWithTheGil = ctypes.PYFUNCTYPE(*_CHOOSER_TYPES)
_BIT_OF_LANE = np.uint64(1) << np.arange(LANES, dtype=np.uint64)
_LONGEST_DECIMAL = 9999  # in a message, a larger number is a set, which reads better in hex


class _Answers(NamedTuple):
    """What compiled code made of some Views. A set or a note is one or two 64-bit words."""

    views: list[View]
    rows: NDArray[np.int32]
    offers: NDArray[np.int64]
    """[view, word]"""
    notes_before: NDArray[np.int64]
    """[view, note, word]"""
    notes_after: NDArray[np.int64]


class _Recorder:
    """A stand-in for one seat's choosers, which keeps every answer that they give."""

    def __init__(self, kernel: Kernel, label: str, seat: int) -> None:
        self.calls: list[list[_Answers]] = [[], []]
        """By card."""
        self._seat = seat
        self._nowhere = kernel.form.nowhere
        self._compiled = list(map(_Chooser, kernel.seats[label].choosers.code.addresses))
        self._hand_over = list(map(_ChooserWithTheGil, kernel.python_caller().addresses))
        self._hooks = [_Chooser(functools.partial(self._choose, card)) for card in (0, 1)]
        self._mark = Mark()
        self._views: list[View] = []
        self._callee = PythonCallee(self._take_view, (), lambda answer, view: 0)

    def install(self, state: KernelState, notes: list[NDArray[np.int64]]) -> None:
        self._offers = state["offers"][0].T
        self._first_cards = state["turned"][0, 0, 0]
        self._rows = state["row"][0]
        self._notes = notes[self._seat]
        addresses = [ctypes.cast(hook, ctypes.c_void_p).value for hook in self._hooks]
        state["seats"]["choose"][0, self._seat] = addresses
        state["seats"]["callee"][0, self._seat] = self._callee.address
        state["mark"] = ctypes.addressof(self._mark)
        state["shared"] = 0
        state["upkeep"] = ~Upkeep(0)

    def _take_view(self, view: View) -> None:
        self._views.append(view)

    def _choose(self, card: int, state: int, seat: int, asked: int, anywhere: int) -> None:
        notes_before = self._notes.copy()
        self._compiled[card](state, seat, asked, anywhere)
        offers = self._offers.copy()
        has_answered = offers.any(axis=1) & (_BIT_OF_LANE & asked != 0)
        if card:
            has_answered &= self._first_cards != self._nowhere
        lanes = has_answered.nonzero()
        self._views = []
        self._hand_over[card](state, seat, int(_BIT_OF_LANE[lanes].sum()), False)
        self._offers[:] = offers
        by_lane = self._rows, offers, notes_before, self._notes
        self.calls[card].append(_Answers(self._views, *(array[lanes] for array in by_lane)))


def _spread_over(calls: list[_Answers], stride: int) -> _Answers:
    """Every so many of all the answers."""
    views, *arrays = zip(*calls, strict=True)
    all_views = list(itertools.chain(*views))
    return _Answers(all_views[::stride], *(np.concatenate(parts)[::stride] for parts in arrays))


def audit(kernel: Kernel, seating: Seating, seat: int, games: range, wanted: int) -> int:
    """Compare at least `wanted` Views, spread over the games, or all; and return how many."""
    spec = kernel.seats[seating[seat]].spec
    arguments = spec.arguments(kernel.rules.pairs)
    top_bit = kernel.form.nowhere
    recorder = _Recorder(kernel, spec.label, seat)
    kernel.play(seating, games, recorder.install)
    recorded = sum(len(call.views) for calls in recorder.calls for call in calls)
    supervisor = Supervisor()
    compared = 0
    with supervisor.watching(0):
        for card, calls in enumerate(recorder.calls):
            if not calls:
                continue
            function = getattr(spec.strategy, ROLES[card])
            answers = _spread_over(calls, max(1, recorded // wanted))
            for view, row, offer, notes, notes_after in _one_by_one(answers):
                try:
                    answer = supervisor.call(function, view, *arguments, *notes)
                except (Exception, SystemExit, Overdue) as error:
                    answer = error
                pythons = offer_of(answer, view, card, top_bit)
                if pythons != offer or notes != notes_after:
                    in_python = _describe(pythons, notes) if pythons else _describe_illegal(answer)
                    where = f"game {games[row]} of {versus(seating)}"
                    compiled = _describe(offer, notes_after)
                    raise _difference(spec.label, ROLES[card], where, view, compiled, in_python)
            compared += len(answers.views)
    return compared


def _one_by_one(answers: _Answers) -> Iterator[tuple[View, int, int, list[Notes], list[Notes]]]:
    return zip(
        answers.views,
        answers.rows.tolist(),
        _joined(answers.offers).tolist(),
        _as_arguments(answers.notes_before),
        _as_arguments(answers.notes_after),
        strict=False,
    )


def _joined(words: NDArray[np.int64]) -> Integers:
    """The signed numbers whose 64-bit words lie along the last axis, the low one first."""
    if words.shape[-1] == 1:
        return words[..., 0]
    low = words[..., 0].astype(np.uint64).astype(object)
    high = words[..., 1].astype(object)
    return np.asarray(high << 64 | low)


def _as_arguments(notes: NDArray[np.int64]) -> Iterable[list[Notes]]:
    """For each View, what the strategy takes last: its notes, or nothing if it has none."""
    if not notes.size:
        return itertools.repeat([])
    return ([Notes(numbers)] for numbers in _joined(notes).tolist())


def _describe(offer: int, notes: list[Notes]) -> str:
    text = "PASS" if offer < 0 else f"the positions {show_cards(offer, 64)}"
    return f"{text}, leaving the notes {list(*notes)}" if notes else text


def _describe_illegal(answer: object) -> str:
    if isinstance(answer, BaseException):
        return f"raised {describe_exception(answer)}"
    return repr(answer)[:80]


def _describe_view(view: View) -> str:
    fields = []
    for name, value in view._asdict().items():
        if value != View._field_defaults[name]:
            is_large = isinstance(value, int) and value > _LONGEST_DECIMAL
            fields.append(f"{name}={hex(value) if is_large else value}")
    return f"View({', '.join(fields)})"


def _difference(
    label: str, role: str, where: str, view: View, compiled: str, in_python: str
) -> EngineMismatchError:
    return EngineMismatchError(
        f"The compiled `{role}` of {label} differs from its Python in {where}, so the results "
        "cannot be trusted.\n  "
        f"{_describe_view(view)}\n  "
        f"compiled: {compiled}\n  "
        f"Python:   {in_python}\n" + MISMATCH_ADVICE
    ).about(label)
