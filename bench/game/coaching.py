"""A coach answers in a strategy's place in some positions. `lanes/coach.py` is the kernel's form.

So any strategy can be played with one thing changed, whatever runs it and with no new code.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reports.moves import Move
from strategies import PASS, Cards, Spec, View, count

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

OWN = len(Move)
"""In a table of moves: the strategy decides."""
DIE_FACES = 256


def die_of(coin: float) -> int:
    """A whole number from the coin's finer digits, which hardly sway a strategy's choice."""
    return int(coin * DIE_FACES**2) % DIE_FACES


@dataclass(frozen=True, eq=False)
class Coaching:
    """What a coach changes.

    Attributes:
        label: The coached player's, which keys its games.
        moves: [pairs left, singles, the opponent has just passed, the mover's matches]: a legal
            Move or OWN, for a guess that begins with no pair remembered.
        trial_faces: On this many faces of the die for each Move, that is tried instead.
        takes_pairs: Whether it opens with a remembered pair, if there is one.
        takes_matches: Whether it turns the first card's match, if that is remembered.
        code: The same change as Python for a strategy, if it is advice.
    """

    label: str
    moves: NDArray[np.int8]
    trial_faces: int = 0
    takes_pairs: bool = False
    takes_matches: bool = False
    code: str = ""

    def answer(self, view: View) -> Cards | None:
        """None leaves it to the strategy."""
        return self._second(view) if view.face_up else self._first(view)

    def _first(self, view: View) -> Cards | None:
        if view.pairs:
            return view.pairs if self.takes_pairs else None
        move = self._move(view)
        if move == OWN:
            return None
        return PASS if move == Move.PASS else view.unseen

    def _second(self, view: View) -> Cards | None:
        move = self._move(view) if view.face_up_was_unseen and not view.pairs else OWN
        if move == OWN:
            return view.match if view.match and self.takes_matches else None
        return view.match or (view.singles if move == Move.SINGLE else view.unseen)

    def _move(self, view: View) -> int:
        singles = count(view.singles)
        die = die_of(view.coin)
        tried = Move(die % len(Move))
        if die < len(Move) * self.trial_faces and singles >= tried.singles_needed:
            return tried
        left = count(view.table | view.face_up) // 2
        return int(self.moves[left, singles, int(view.opponent_passed), view.my_score])


@dataclass(frozen=True, eq=False)
class CoachedSpec(Spec):
    coaching: Coaching = field(kw_only=True)

    @property
    def label(self) -> str:
        return self.coaching.label


def coached(spec: Spec, coaching: Coaching | None) -> Spec:
    return CoachedSpec(spec.strategy, spec.settings, coaching=coaching) if coaching else spec


def coaching_of(spec: Spec) -> Coaching | None:
    return spec.coaching if isinstance(spec, CoachedSpec) else None
