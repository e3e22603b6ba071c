"""What one guess of a strategy leads to, and with what chances."""

import functools
import numbers
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from bench.game.reference import Fault
from bench.game.rules import Rules
from bench.solver.symbolic import Kind, KindSet, ScoreRead, Unknowable, Unknown
from strategies import PASS, Spec, View
from strategies.strategy import describe_exception

_UNSEEN, _SINGLE, _PAIRED, _MATCH, _FACE_UP = (1 << kind for kind in list(Kind)[:5])
_TABLE = _UNSEEN | _SINGLE | _PAIRED | _MATCH
_SCORE = Unknown(ScoreRead())
_COIN = Unknown(Unknowable("reads view.coin"))
_LAST_GUESS = Unknown(Unknowable("makes a choice that depends on position (the last guess)"))


class Position(NamedTuple):
    """The pairs on the table, by how many of their cards have been seen: none, one or both."""

    hidden: int
    half_seen: int
    known: int

    def moved(self, stage: int, further: int) -> "Position":
        """With one pair gone from a stage to a later one; stage 3 is off the table."""
        counts = [*self, 0]
        counts[stage] -= 1
        counts[further] += 1
        return Position(*counts[:3])


@dataclass(frozen=True, eq=False)
class Outcome:
    """`changes` holds the chance of each new position, with whether the guess was a match."""

    changes: tuple[tuple[Position, bool, float], ...] = ()
    idle: float = 0.0
    """The chance of a miss that shows nothing new."""
    passes: bool = False


class Oracle:
    """Asks one spec's two functions, and remembers the answers."""

    def __init__(self, spec: Spec, rules: Rules) -> None:
        self._spec, self._rules, self._arguments = spec, rules, spec.arguments(rules.pairs)
        self._answers = functools.cache(self._work_out)

    def outcome(self, position: Position, passed: bool, score: int | None) -> Outcome:
        """Raises ScoreRead if `score` is None and matters, Unknowable, or Fault."""
        try:
            outcome = self._answers(position, passed, score)
        except Unknowable as error:
            raise Unknowable(f"{self._spec.label} {error}") from None
        if outcome is None:
            raise ScoreRead
        return outcome

    def _work_out(self, position: Position, passed: bool, score: int | None) -> Outcome | None:
        taken = self._rules.pairs - sum(position)
        common = {
            "last_guess": _LAST_GUESS,
            "my_last_guess": _LAST_GUESS,
            "my_score": _SCORE if score is None else score,
            "their_score": _SCORE if score is None else taken - score,
            "columns": self._rules.columns,
            "can_pass": position.half_seen >= 2,
            "opponent_passed": passed,
            "coin": _COIN,
        }
        try:
            return self._guess(position, 2 * taken, common)
        except ScoreRead:
            return None

    def _guess(self, position: Position, taken: int, common: dict[str, Any]) -> Outcome:
        hidden, half_seen, known = position
        unseen, singles, paired = 2 * hidden + half_seen, half_seen, 2 * known
        chosen = self._ask("first", (unseen, singles, paired, 0, 0, taken), 0, False, common)
        if chosen is None:
            if not common["can_pass"]:
                raise self._fault("passes without two singles")
            return Outcome(passes=True)

        # Each way to turn the first card: its kind, how many such cards, the stage of its pair,
        # and the sizes of the kinds that are left.
        firsts = [
            (_UNSEEN, 2 * hidden, 0, (unseen - 1, singles, paired, 0)),
            (_UNSEEN, half_seen, 1, (unseen - 1, singles - 1, paired, 1)),
            (_SINGLE, singles, 1, (unseen, singles - 1, paired, 0)),
            (_PAIRED, paired, 2, (unseen, singles, paired - 2, 1)),
        ]
        firsts = [way for way in firsts if way[0] & chosen and way[1]]
        chances: dict[tuple[Position, bool], float] = defaultdict(float)
        for kind, cards, stage, sizes in firsts:
            match_is = _PAIRED if kind == _PAIRED else _SINGLE
            second = self._ask("second", (*sizes, 1, taken), match_is, kind == _UNSEEN, common)
            if second is None:
                raise self._fault("returns PASS from `second`")
            seconds = _second_cards(position, kind, stage, second)
            share = cards / sum(way[1] for way in firsts) / sum(count for count, *_ in seconds)
            for count, after, matched in seconds:
                chances[after, matched] += share * count
        idle = chances.pop((position, False), 0.0)
        return Outcome(tuple((*key, chance) for key, chance in chances.items()), idle)

    def _ask(
        self, role: str, sizes: tuple[int, ...], match_is: int, was_unseen: bool, common: Any
    ) -> int | None:
        """The kinds of card that a function names; None for a pass."""
        cards = KindSet.everything(*sizes)
        sets: list[Any] = [
            cards.only(kinds)
            for kinds in (
                _TABLE,
                _UNSEEN,
                _SINGLE | _MATCH if match_is == _SINGLE else _SINGLE,
                _PAIRED | _MATCH if match_is == _PAIRED else _PAIRED,
                _MATCH,
                _FACE_UP,
            )
        ]
        view = View(*sets, face_up_was_unseen=was_unseen, **common)  # type: ignore[misc]
        try:
            choice = getattr(self._spec.strategy, role)(view, *self._arguments)
        except (Exception, SystemExit) as error:
            raise self._fault(f"raises {describe_exception(error)} in `{role}`") from error
        if not isinstance(choice, Unknown):
            if isinstance(choice, bool) or not isinstance(choice, numbers.Integral):
                raise self._fault(f"returns {choice!r} from `{role}`, which is not a set of cards")
            if int(choice) == PASS:
                return None
        if not (kinds := cards.kinds_of(choice) & _TABLE):
            raise self._fault(f"names no card on the table in `{role}`")
        return kinds

    def _fault(self, deed: str) -> Fault:
        return Fault(f"in a position that can arise, {self._spec.label} {deed}")


def _second_cards(
    position: Position, first: int, stage: int, chosen: int
) -> list[tuple[int, Position, bool]]:
    """For each way to turn the second card: how many cards, the new position, and if it matches."""
    partner = _MATCH if stage == 2 or (stage == 1 and first == _UNSEEN) else _UNSEEN
    others = position.moved(stage, 3)
    missed = position.moved(stage, stage + 1) if first == _UNSEEN else position
    ways = [
        (partner, 1, others, True),
        (_UNSEEN, 2 * others.hidden, missed.moved(0, 1), False),
        (_UNSEEN, others.half_seen, missed.moved(1, 2), False),
        (_SINGLE, others.half_seen, missed, False),
        (_PAIRED, 2 * others.known, missed, False),
    ]
    return [
        (count, after, matched) for kind, count, after, matched in ways if kind & chosen and count
    ]
