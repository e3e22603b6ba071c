"""A best reply as a strategy file that stands alone."""

import itertools
from collections.abc import Iterator

from bench.game.rules import Rules
from bench.solver.moves import PASSES, as_memory
from bench.solver.positions import MATCH, PAIRED, SINGLE, UNSEEN
from bench.solver.replies import BestReply

_WORDS = {PASSES: "pass", UNSEEN: "unseen", SINGLE: "single", PAIRED: "paired", MATCH: "match"}
_FILE = '''\
"""The best reply to {opponent}, with {pairs} pairs and the {rules} rules.

It scores {scores[0]:.9f} as Player 1 and {scores[1]:.9f} as Player 2 against that opponent.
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
        raise ValueError(f"this reply was solved for {{PAIRS}} pairs")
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


reply = Strategy(
    "reply",
    first,
    second,
    lookup=read_plan,
    rules="{rules}",
    players=2,
    description="The best reply to {opponent}.",
)

# A line has the pairs left, the singles, the known pairs, whether the opponent has just passed, and
# this player's matches; then the first card, the second, and the second if a match is known.
PLAN = """
left singles known passed scores first  second with-match
{plan}"""
'''


def _lines(reply: BestReply, pairs: int) -> Iterator[str]:
    for position, passed in sorted(
        reply.reached, key=lambda key: (-sum(key[0]), key[0][1:], key[1])
    ):
        by_score = reply.moves_at(position, passed)
        low = 0
        left = sum(position)
        for move, run in itertools.groupby(
            by_score if by_score[1:] else by_score * (pairs - left + 1)
        ):
            high = low + len(list(run)) - 1
            if move != as_memory(position):
                counts = f"{left:4} {position.half_seen:7} {position.known:5}"
                kinds = " ".join(f"{_WORDS[kind]:6}" for kind in move).rstrip()
                yield f"{counts} {'yes' if passed else 'no':6} {f'{low}-{high}':6} {kinds}\n"
            low = high + 1


def reply_file(reply: BestReply, opponent: str, rules: Rules, scores: tuple[float, float]) -> str:
    plan = "".join(_lines(reply, rules.pairs))
    return _FILE.format(
        opponent=opponent, pairs=rules.pairs, rules=rules.label, scores=scores, plan=plan
    )
