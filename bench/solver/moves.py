"""Every move that a View allows a player with perfect recall, and what each leads to."""

from typing import NamedTuple

from bench.solver.positions import MATCH, PAIRED, SINGLE, UNSEEN, Outcome, Position, second_cards
from reports.moves import Choice, Move

PASSES = 0
AS_MEMORY = "plays as memory does"


class Kinds(NamedTuple):
    """The kind of the first card; of the second; and of the second if a match is known."""

    first: int
    second: int = UNSEEN
    with_match: int = MATCH


A_PASS = Kinds(PASSES)
KINDS_OF = {Move.UNSEEN: Kinds(UNSEEN), Move.SINGLE: Kinds(UNSEEN, SINGLE), Move.PASS: A_PASS}
"""Of moves that are equally good, the earlier is played."""


def turning_moves(position: Position) -> list[Move]:
    return [Move.UNSEEN, Move.SINGLE] if position.half_seen else [Move.UNSEEN]


def as_memory(position: Position) -> Kinds:
    return Kinds(PAIRED if position.known else UNSEEN)


def idle_move(position: Position) -> Kinds | None:
    """Two known cards that do not match, without a pass."""
    if position.half_seen >= 2:
        return Kinds(SINGLE, SINGLE)
    if position.known and position.half_seen:
        return Kinds(SINGLE, PAIRED)
    return Kinds(PAIRED, with_match=PAIRED) if position.known >= 2 else None


def ways(
    position: Position, first: int, stage: int
) -> dict[int, list[tuple[float, Position, bool]]]:
    """For each kind of second card that there is: the chances of the positions that follow."""
    found = {}
    for kind in MATCH, UNSEEN, SINGLE, PAIRED:
        if cards := second_cards(position, first, stage, kind):
            total = sum([count for count, _, _ in cards])
            found[kind] = [(count / total, after, matched) for count, after, matched in cards]
    return found


def first_cards(position: Position, first: int) -> list[tuple[float, int, bool]]:
    """The chance of each stage of the first card's pair, and whether its partner is known."""
    if first != UNSEEN:
        return [(1.0, 1, False)] if first == SINGLE else [(1.0, 2, True)]
    unseen = 2 * position.hidden + position.half_seen
    stages = (2 * position.hidden, 0, False), (position.half_seen, 1, True)
    return [(cards / unseen, stage, known) for cards, stage, known in stages if cards]


def outcome_of(position: Position, move: Kinds, capacity: int | None) -> Outcome:
    if move == A_PASS:
        return Outcome(passes=True)
    changes = []
    for share, stage, known in first_cards(position, move.first):
        second = move.with_match if known else move.second
        for chance, after, matched in ways(position, move.first, stage)[second]:
            changes.append((after, matched, share * chance))
    return Outcome.of(position, changes, capacity)


def in_words(position: Position, move: Kinds) -> str:
    """How a move departs from that of `memory`."""
    if move == A_PASS:
        return "passes, leaving a known pair" if position.known else "passes"
    if position.known and (move.first, move.with_match) != (PAIRED, MATCH):
        return "leaves a known pair on the table"
    if move.first == SINGLE:
        return (
            "opens with a single"
            if move.second == UNSEEN
            else "turns two known cards, without passing"
        )
    if move.with_match != MATCH:
        return "opens an unseen card, and declines a known match"
    if move.second != UNSEEN:
        return "opens an unseen card; without a match, turns a single"
    return AS_MEMORY


def choice_of(position: Position, move: Kinds) -> Choice:
    if move == A_PASS:
        return Choice.PASS
    if move.with_match != MATCH or (position.known and move.first != PAIRED):
        return Choice.LEAVES_A_MATCH
    if position.known:
        return Choice.TAKES_A_MATCH
    if move.first == SINGLE:
        return Choice.KNOWN_FIRST
    return Choice.TWO_UNSEEN if move.second == UNSEEN else Choice.UNSEEN_THEN_KNOWN
