"""A spec as the kernel's state holds it."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.game.chance import lifetime_bounds, slip_bound
from bench.game.coaching import Coaching
from bench.kernel.arguments import AddressOf, address_here, pack
from bench.kernel.jit.native import Loaded
from bench.kernel.lanes.layout import (
    COACHING,
    EPOCH,
    GUIDE_BITS,
    LANES,
    LATER,
    Form,
    KernelState,
    Upkeep,
)
from groundwork.labels import RunsAs, Seating
from groundwork.rules import Rules
from strategies import Spec
from strategies.strategy import ROLES


class Choosers(NamedTuple):
    """The machine code that the kernel calls for a strategy's two cards."""

    runs_as: RunsAs
    code: Loaded
    upkeep: Upkeep
    lookup: tuple[NDArray[np.generic], ...] = ()
    """The strategy's lookup, if it has one, in the form that the code reads."""
    places: tuple[tuple[str, int] | None, ...] = ()
    """If the code locates its bailouts: the file and line that each number from 1 stands for."""


class Callee(NamedTuple):
    """What a chooser calls, for a strategy that is not compiled."""

    address: int
    draws: bool
    """Whether it may use `random` or `numpy.random`."""
    owner: Any
    """The address is good as long as this lives."""


class Seat:
    """One spec's fields of the state. It owns the arrays whose addresses they hold."""

    def __init__(self, spec: Spec, rules: Rules, choosers: Choosers) -> None:
        self.spec = spec
        self.choosers = choosers
        self.runs_as = choosers.runs_as
        self.has_capacity = spec.capacity is not None and spec.capacity < rules.cards
        self.private = bool(self.has_capacity or spec.forget)
        self.upkeep = choosers.upkeep | (Upkeep.KNOWN if spec.slip else 0)
        self.arguments = _packable(spec, rules, choosers)
        self.packed = pack(self.arguments)
        self._tables = _lifetime_tables(spec.forget, rules) if spec.forget else {}
        self.fields = {
            "choose": choosers.code.addresses,
            **self.settings(address_here(self.packed)),
        }

    def settings(self, arguments: int, address_of: AddressOf = address_here) -> dict[str, Any]:
        """The fields that any kernel needs, given the address of the packed arguments."""
        return {
            "arguments": arguments,
            "capacity": self.spec.capacity if self.has_capacity else -1,
            "slip": slip_bound(self.spec.slip),
            **{name: address_of(table) for name, table in self._tables.items()},
        }

    def coach_with(self, coach: Loaded, coaching: Coaching) -> None:
        """`coach` is the code of `lanes/coach.py`."""
        self._moves = np.ascontiguousarray(coaching.moves, np.int8)
        self._coaching = np.zeros(1, COACHING)
        self._coaching["moves"] = self._moves.ctypes.data
        self._coaching["size"] = len(self._moves)
        for name in "trial_faces", "takes_pairs", "takes_matches":
            self._coaching[name] = getattr(coaching, name)
        self.upkeep |= Upkeep.KNOWN | Upkeep.HINTED
        self.fields["own_choose"] = self.choosers.code.addresses
        self.fields["choose"] = coach.addresses
        self.fields["coaching"] = self._coaching.ctypes.data

    def shares_with(self, other: "Seat", role: str) -> bool:
        """Whether one call of compiled code can answer for both players."""
        ours = self.spec.strategy
        theirs = other.spec.strategy
        return (
            self.runs_as is other.runs_as is RunsAs.COMPILED
            and getattr(ours, role) is getattr(theirs, role)
            and not (ours.notes or theirs.notes)
            and not ("coaching" in self.fields or "coaching" in other.fields)
            and list(map(type, self.arguments)) == list(map(type, other.arguments))
            and np.array_equal(self.packed, other.packed)
        )


def take_seats(state: KernelState, seats: Sequence[Seat], form: Form) -> list[NDArray[np.int64]]:
    """Write a seating's settings to the state. Returns each seat's notes: [lane, note, word]."""
    notes = [np.empty((LANES, seat.spec.strategy.notes, form.words), np.int64) for seat in seats]
    for number, (seat, own_notes) in enumerate(zip(seats, notes, strict=True)):
        fields = seat.fields | {"notes": own_notes.ctypes.data, "note_bytes": own_notes[0].nbytes}
        for field, value in fields.items():
            state["seats"][field][0, number] = value
    first, *others = seats
    private = any(seat.private for seat in seats)
    upkeep = functools.reduce(operator.or_, [seat.upkeep for seat in seats])
    state["shared"] = [all(first.shares_with(other, role) for other in others) for role in ROLES]
    state["private"] = private
    state["upkeep"] = upkeep | Upkeep.HINTED if private else upkeep
    state["slipping"] = any(seat.spec.slip for seat in seats)
    return notes


def labels_of(seats: Sequence[Seat]) -> Seating:
    return tuple(seat.spec.label for seat in seats)


def _packable(spec: Spec, rules: Rules, choosers: Choosers) -> tuple[object, ...]:
    """The arguments after the View, as machine code takes them."""
    if choosers.runs_as is RunsAs.PYTHON:
        return ()
    arguments = spec.arguments(rules.pairs)
    if choosers.runs_as is RunsAs.NUMBA:
        return arguments
    return (*arguments[: len(spec.strategy.params)], *choosers.lookup)


def _lifetime_tables(forget: float, rules: Rules) -> dict[str, NDArray[np.generic]]:
    bounds = np.array([*lifetime_bounds(forget, rules.guess_limit), 2**32])
    lowest_draws = np.arange(2**GUIDE_BITS + 1) << 32 - GUIDE_BITS
    floors = np.searchsorted(bounds, lowest_draws, "right").astype(np.int32)
    certain = (floors[:-1] == floors[1:]) & (floors[:-1] < EPOCH - 1)
    guide = np.where(certain, floors[:-1], LATER).astype(np.uint8)
    return {"lifetime_bounds": bounds, "lifetime_floors": floors, "lifetime_guide": guide}
