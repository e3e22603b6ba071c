"""Changes that a person can state in a sentence, and those of them that a model expects to gain."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.game.coaching import OWN, Coaching
from bench.solver.hindsight import Values
from groundwork.wording import counted, listed
from reports.moves import Move
from reports.stats.commands.habits import Habit, Habits

Mask = NDArray[np.bool_]

_COST_OF_A_CONDITION = 0.85  # a longer sentence must promise so much more
_MOST_CONDITIONS = 3
_THEN = "turn an unseen card, then its match if you remember it, or else"
_ACTIONS = {
    Move.PASS: "pass",
    Move.SINGLE: f"{_THEN} a single",
    Move.UNSEEN: f"{_THEN} another unseen card",
}


_TAKES_A_PAIR = ["if view.pairs:", "    return view.pairs"]
_TAKES_A_MATCH = ["if view.match:", "    return view.match"]


def _as_python(first: Sequence[str] = (), second: Sequence[str] = ()) -> str:
    """A strategy's functions, beginning with those lines."""
    used = [name for name in ("PASS", "count") if any(name in line for line in (*first, *second))]
    lines = [f"from strategies import {', '.join(used)}"] if used else []
    for role, opening in ("first", first), ("second", second):
        if opening:
            lines += [f"def {role}(view):", *(f"    {line}" for line in opening)]
            lines.append("    ...  # as before")
    return "\n".join(lines)


def own_moves(pairs: int) -> NDArray[np.int8]:
    return np.full((pairs + 1, pairs + 1, 2, pairs + 1), OWN, np.int8)


def taking_what_it_knows(habits: Habits, pairs: int) -> list[Coaching]:
    """For a strategy that leaves remembered pairs or matches lying."""
    a_match = "When you remember the match of your first card, turn it."
    a_pair = "When you remember a pair, open with one of its cards."
    both = "Open with a pair whenever you remember one, and always turn a match that you remember."
    moves = own_moves(pairs)
    found = []
    if habits[Habit.MATCHES_DECLINED].value:
        code = _as_python(second=_TAKES_A_MATCH)
        found.append(Coaching(a_match, moves, takes_matches=True, code=code))
    if habits[Habit.PAIRS_IGNORED].value:
        found.append(Coaching(a_pair, moves, takes_pairs=True, code=_as_python(_TAKES_A_PAIR)))
    if len(found) == 2:
        code = _as_python(_TAKES_A_PAIR, _TAKES_A_MATCH)
        found.append(Coaching(both, moves, takes_pairs=True, takes_matches=True, code=code))
    return found


class _Condition(NamedTuple):
    words: str
    """Empty if it always holds."""
    holds: Mask
    code: str = ""


def _situations(pairs: int) -> Iterator[list[_Condition]]:
    """The conditions beside ranges, on the axes of a plan."""
    counts = np.arange(pairs + 1)
    left, singles, passed, matches = np.ix_(counts, counts, np.arange(2), counts)
    lead = 2 * matches - (pairs - left)
    always = _Condition("", np.ones((1, 1, 1, 1), bool))
    on_the_table = [
        *(
            _Condition(
                f"an {parity} sum of pairs left and singles",
                (left + singles) % 2 == rest,
                f"(pairs_left + singles) % 2 == {rest}",
            )
            for rest, parity in enumerate(["even", "odd"])
        ),
        *(
            _Condition(
                f"exactly {counted(gap, 'more pair')} left than singles",
                left - singles == gap,
                f"pairs_left == singles + {gap}",
            )
            for gap in (1, 2, 3)
        ),
    ]
    on_the_score = [
        _Condition(
            f"{amount} matches than the opponent", holds, f"view.my_score {sign} view.their_score"
        )
        for amount, holds, sign in (
            ("more", lead > 0, ">"),
            ("fewer", lead < 0, "<"),
            ("no fewer", lead >= 0, ">="),
            ("no more", lead <= 0, "<="),
        )
    ]
    on_the_last_guess = [
        _Condition("the opponent having just passed", passed == 1, "view.opponent_passed")
    ]
    kinds = ([always, *kind] for kind in (on_the_table, on_the_score, on_the_last_guess))
    for conditions in itertools.product(*kinds):
        yield [condition for condition in conditions if condition.words]


class _Ranges:
    """Those of a count that are quick to say: all, up to a number, from one, or just one."""

    def __init__(self, least: int, most: int) -> None:
        self._most = most
        inner = range(least, most + 1)
        spans = [(least, most), *((least, n) for n in inner), *((n, most) for n in inner)]
        self.spans = list(dict.fromkeys([*spans, *((n, n) for n in inner)]))
        lows, highs = np.transpose(self.spans)[..., None]
        self.masks = (lows <= np.arange(most + 1)) & (np.arange(most + 1) <= highs)
        self.conditions = np.minimum(np.arange(len(self.spans)), 1)

    def words(self, index: int, noun: str, fewest: int) -> str:
        """Empty for all that there can be, which is from `fewest` up."""
        low, high = self.spans[index]
        if high == self._most:
            return "" if low == fewest else f"at least {counted(low, noun)}"
        if low == high:
            return f"exactly {counted(low, noun)}"
        return f"at most {counted(high, noun)}" if low == fewest else f"{low} to {high} {noun}s"

    def code(self, index: int, name: str, fewest: int) -> str:
        low, high = self.spans[index]
        if high == self._most:
            return "" if low == fewest else f"{name} >= {low}"
        if low == high:
            return f"{name} == {low}"
        return f"{name} <= {high}" if low == fewest else f"{low} <= {name} <= {high}"


def _rule_as_python(move: Move, conditions: list[str]) -> str:
    counts = {
        "pairs_left": "count(view.table | view.face_up) // 2",
        "singles": "count(view.singles)",
    }
    test = " and ".join(["not view.pairs", *filter(None, conditions)])
    opening = [f"{name} = {value}" for name, value in counts.items() if name in test]
    opening.append(f"if {test}:")
    if move is Move.PASS:
        return _as_python([*opening, "    return PASS"])
    otherwise = "view.singles" if move is Move.SINGLE else "view.unseen"
    second = ["    if view.face_up_was_unseen:", f"        return view.match or {otherwise}"]
    return _as_python([*opening, "    return view.unseen"], [*opening, *second])


class _Rule(NamedTuple):
    merit: float
    sentence: str
    code: str
    move: Move
    holds: Mask


def _best_rule(gains: Values, gains_left: Values, move: Move, situation: list[_Condition]) -> _Rule:
    """A rule must gain by itself, and beyond what the earlier rules gain."""
    pairs = len(gains) - 1
    holds = np.ones(gains.shape[:-1], bool)
    for condition in situation:
        holds &= condition.holds
    lefts = _Ranges(1, pairs)
    singles = _Ranges(move.singles_needed, pairs)
    grids = (np.sum(one[..., move], axis=(2, 3), where=holds) for one in (gains, gains_left))
    sums = np.minimum(*(lefts.masks @ grid @ singles.masks.T for grid in grids))
    conditions = len(situation) + np.add.outer(lefts.conditions, singles.conditions)
    merits = sums.round(9) * _COST_OF_A_CONDITION**conditions * (conditions <= _MOST_CONDITIONS)
    by_left, by_singles = map(int, np.unravel_index(merits.argmax(), merits.shape))

    on_pairs = lefts.words(by_left, "pair", fewest=1)
    parts = [
        "no pair remembered",
        on_pairs and f"{on_pairs} left",
        singles.words(by_singles, "single", fewest=0),
        *(condition.words for condition in situation),
    ]
    sentence = f"With {listed(list(filter(None, parts)), len(parts))}: {_ACTIONS[move]}."
    holds &= np.outer(lefts.masks[by_left], singles.masks[by_singles])[..., None, None]
    tests = [
        lefts.code(by_left, "pairs_left", fewest=1),
        singles.code(by_singles, "singles", fewest=0),
        *(condition.code for condition in situation),
    ]
    return _Rule(float(merits.max()), sentence, _rule_as_python(move, tests), move, holds)


def promising_rules(gains: Values, least_gain: float) -> Iterator[Coaching]:
    """Each is labelled with its sentence. The most promising is first.

    `gains` has the axes of a plan, and the move: the score that making it just there would gain.
    """
    pairs = len(gains) - 1
    moves = [move for move in Move if move.singles_needed <= pairs]
    gains_left = gains
    while True:
        candidates = itertools.product(moves, _situations(pairs))
        rules = (_best_rule(gains, gains_left, *candidate) for candidate in candidates)
        best = max(rules, key=lambda rule: rule.merit)
        if best.merit < least_gain:
            return
        plan = np.where(best.holds, best.move, OWN).astype(np.int8)
        yield Coaching(best.sentence, plan, code=best.code)
        already_had = np.maximum(gains_left[..., [best.move]], 0) * best.holds[..., None]
        gains_left = gains_left - already_had
