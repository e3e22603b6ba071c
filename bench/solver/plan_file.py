"""A plan, such as a best reply, as a strategy file that stands alone."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.solver.moves import KINDS_OF, PASSES, Kinds, as_memory
from bench.solver.positions import MATCH, PAIRED, SINGLE, UNSEEN, Position
from groundwork.rules import Rules
from reports.errors import WriteError
from reports.moves import Move
from reports.storage.files import replacing

_WORDS = {PASSES: "pass", UNSEEN: "unseen", SINGLE: "single", PAIRED: "paired", MATCH: "match"}
_FILE = '''\
"""{title}, with {pairs} pairs and the {rules} rules.

{remark}
It plays as `memory` does, except where a line of PLAN, at the end, says otherwise.
"""

import numpy as np

from strategies import PASS, Strategy, count

PAIRS = {pairs}
KINDS = ["as memory", "unseen", "single", "paired", "match", "pass"]
AS_MEMORY, UNSEEN, SINGLE, PAIRED, MATCH, PASSES = range(6)
FIRST, SECOND, SECOND_WITH_MATCH = range(3)


def read_plan(pairs):
    if pairs != PAIRS:
        raise ValueError(f"this plan was made for {{PAIRS}} pairs")
    lines = [line.split() for line in PLAN.splitlines()[2:]]
    most_known = max([int(line[2]) for line in lines], default=0)
    plan = np.zeros((pairs + 1, pairs + 1, most_known + 2, 2, pairs + 1, 3), np.int8)
    for left, singles, known, passed, scores, *kinds in lines:
        low, high = map(int, scores.split("-"))
        place = int(left), int(singles), int(known), int(passed == "yes"), slice(low, high + 1)
        plan[place] = [KINDS.index(kind) for kind in kinds]
    return plan


def choose(view, plan, step):
    # The plan counts cards as they were before the first was turned.
    left = count(view.table | view.face_up) // 2
    singles = count(view.singles) + int(step == SECOND and not view.face_up_was_unseen)
    known = min((count(view.pairs) + 1) // 2, len(plan[0][0]) - 1)
    kind = plan[left, singles, known, int(view.opponent_passed), view.my_score, step]
    if kind == PASSES:
        return PASS
    if kind == UNSEEN:
        return view.unseen
    if kind == SINGLE:
        return view.singles & ~view.match
    if kind == PAIRED:
        return view.pairs & ~view.match
    return (view.pairs if step == FIRST else view.match) or view.unseen


def first(view, plan):
    return choose(view, plan, FIRST)


def second(view, plan):
    return choose(view, plan, SECOND_WITH_MATCH if view.match else SECOND)


{name} = Strategy(
    "{name}",
    first,
    second,
    lookup=read_plan,
    rules="{rules}",
    players=2,
    description="{title}.",
)

# A line has the pairs left, the singles, the known pairs, whether the opponent has just passed, and
# this player's matches; then the first card, the second, and the second if a match is known.
PLAN = """
left singles known passed scores first  second with-match
{plan}"""
'''


class Step(NamedTuple):
    """What a plan does in one position."""

    position: Position
    passed: bool
    by_score: Sequence[Kinds]
    """For each number of matches that the mover may have."""


def steps_of(moves: NDArray[np.int8]) -> Iterator[Step]:
    """`moves` is [pairs left, singles, the opponent has just passed, the mover's matches]."""
    pairs = len(moves) - 1
    for left in range(1, pairs + 1):
        for singles, passed in itertools.product(range(left + 1), (False, True)):
            by_score = moves[left, singles, int(passed), : pairs - left + 1].tolist()
            position = Position(left - singles, singles, 0)
            yield Step(position, passed, [KINDS_OF[Move(move)] for move in by_score])


def _in_order_of_play(step: Step) -> tuple[int, ...]:
    return -sum(step.position), step.position.half_seen, step.position.known, step.passed


def _lines(steps: Iterable[Step]) -> Iterator[str]:
    for position, passed, by_score in sorted(steps, key=_in_order_of_play):
        low = 0
        for kinds, run in itertools.groupby(by_score):
            high = low + len(list(run)) - 1
            if kinds != as_memory(position):
                counts = f"{sum(position):4} {position.half_seen:7} {position.known:5}"
                words = " ".join(f"{_WORDS[kind]:6}" for kind in kinds).rstrip()
                yield f"{counts} {'yes' if passed else 'no':6} {f'{low}-{high}':6} {words}\n"
            low = high + 1


class PlanFile(NamedTuple):
    name: str
    title: str
    remark: str
    rules: Rules
    steps: Iterable[Step]

    def save(self, paths: Sequence[Path]) -> tuple[str | None, list[str]]:
        """Returns the file that was written, if any, and what went wrong."""
        if not paths:
            return None, []
        table = {"pairs": self.rules.pairs, "rules": self.rules.label}
        text = _FILE.format_map(self._asdict() | table | {"plan": "".join(_lines(self.steps))})
        try:
            for path in paths:
                with replacing(path) as temporary:
                    temporary.write_text(text, "utf-8")
        except WriteError as error:
            return None, [str(error)]
        return str(paths[0]), []
