"""Follow a player through their games, for the chance of each guess under some models."""

import numba
import numpy as np
from numpy.typing import NDArray

from bench.code_digest import code_digest
from bench.fitting import choices, minds
from bench.fitting.choices import NO_CARD
from bench.fitting.minds import LONGEST_LAG, MOST_CARDS, Record, compiled, kind_of
from bench.kernel.jit.numba_cache import load_compiled
from groundwork.notices import Notify
from reports.flips import MOST_ALIKE

Records = NDArray[np.void]

STEP = np.dtype(
    [
        ("cards", "i8"),  # on the table as the guess begins
        ("turned", "i8", 2),
        ("places", "i8", 2),  # theirs, in the order in which a tidy player goes through the table
        ("starts_a_game", "?"),
        ("is_choice", "?"),  # the player chose these cards, and did not only watch
        ("is_ordered", "?"),
    ],
    align=True,
)
OUTCOME = np.dtype(
    [
        ("chance", "f8"),
        ("as_listed", "f8"),  # the chance that the two cards were turned in that order
        ("lapsed", "f8", 2),  # that each flip was a lapse
    ],
    align=True,
)
OVERFLOW = np.dtype([("held", "f8", LONGEST_LAG + 1), ("pushed_out", "f8", LONGEST_LAG + 1)])
"""By lag: the cards that a capacity could have pushed out, and those that it did."""
_ROOM = np.dtype(
    [
        ("mind", minds.MIND),
        ("flip", choices.FLIP),
        ("tally", OVERFLOW),
        ("oldest", "i8"),
    ],
    align=True,
)


@compiled
def _guess(
    model: Record, mind: Record, flip: Record, step: Record, first: int
) -> tuple[float, float, float]:
    """The chance of a guess that begins with one of its cards, and of each flip being a lapse."""
    second = 1 - first
    flip.card = step.turned[first]
    flip.face_up = NO_CARD
    choices.choose(model, mind, flip, step.cards, step.places[first], NO_CARD)
    chance = flip.chance
    first_lapsed = flip.by_lapse / flip.chance
    flip.card = step.turned[second]
    flip.face_up = step.turned[first]
    choices.choose(model, mind, flip, step.cards - 1, step.places[second], step.places[first])
    return chance * flip.chance, first_lapsed, flip.by_lapse / flip.chance


@compiled
def _choose(model: Record, room: Record, step: Record, outcome: Record) -> None:
    mind = room.mind
    if not step.is_ordered:
        minds.set_aside(mind)
    chance, first_lapsed, second_lapsed = _guess(model, mind, room.flip, step, 0)
    if not step.is_ordered:
        minds.swap(mind)
        other, other_first, other_second = _guess(model, mind, room.flip, step, 1)
        chance += other
        share = other / chance
        minds.mix(mind, share)
        first_lapsed += share * (other_first - first_lapsed)
        second_lapsed += share * (other_second - second_lapsed)
        outcome.as_listed = 1 - share
    outcome.chance = chance
    outcome.lapsed[0] = first_lapsed
    outcome.lapsed[1] = second_lapsed


@compiled
def _watch(mind: Record, step: Record, now: int) -> None:
    for flip in range(2):
        minds.show(mind, step.turned[flip], step.places[flip], now)
        if kind_of(step.turned[0]) == kind_of(step.turned[1]):
            minds.take(mind, step.turned[flip])


@compiled
def _held(mind: Record, card: int, since: int) -> float:
    return minds.remembered(mind, card) if mind.shown_in[card] == since else 0.0


@compiled
def _push_out(
    capacity: int, mind: Record, steps: Records, outcomes: Records, oldest: int, tally: Record
) -> int:
    """Lose the oldest cards of the `steps` so far. Returns the first step that may hold any."""
    excess = -float(capacity)
    for since in range(oldest, len(steps)):
        turned = steps[since]["turned"]
        held = _held(mind, turned[0], since) + _held(mind, turned[1], since)
        tally.held[min(len(steps) - since, LONGEST_LAG)] += held
        excess += held
    for since in range(oldest, len(steps)):
        turned = steps[since]["turned"]
        one = _held(mind, turned[0], since)
        other = _held(mind, turned[1], since)
        lost = min(max(excess, 0.0), one + other)
        as_listed = outcomes[since]["as_listed"]
        of_one = as_listed * min(lost, one) + (1 - as_listed) * max(lost - other, 0.0)
        if one:
            minds.lose(mind, turned[0], min(of_one / one, 1.0))
        if other:
            minds.lose(mind, turned[1], min(max(lost - of_one, 0.0) / other, 1.0))
        tally.pushed_out[min(len(steps) - since, LONGEST_LAG)] += lost
        excess -= lost
        if lost < one + other:
            return since
    return len(steps)


@compiled
def _fade(model: Record, mind: Record, now: int) -> None:
    for kind in range(mind.kinds):
        for copy in range(MOST_ALIKE):
            if mind.shown[kind] >> copy & 1:
                card = kind * MOST_ALIKE + copy
                lag = now + 1 - mind.shown_in[card]
                minds.lose(mind, card, model.hazards[min(lag, LONGEST_LAG)])


@compiled
def _take_step(model: Record, steps: Records, room: Record, outcomes: Records) -> None:
    """The last of the `steps`."""
    now = len(steps) - 1
    step = steps[now]
    outcome = outcomes[now]
    if step["starts_a_game"]:
        minds.clear(room.mind, step["cards"])
        room.oldest = now
    outcome["chance"] = 1.0
    outcome["as_listed"] = 1.0 if step["is_ordered"] else 0.5
    if step["is_choice"]:
        _choose(model, room, step, outcome)
    _watch(room.mind, step, now)
    if model.capacity < MOST_CARDS:
        room.oldest = _push_out(model.capacity, room.mind, steps, outcomes, room.oldest, room.tally)
    if model.hazards[1]:
        _fade(model, room.mind, now)


@compiled
def _follow(models: Records, steps: Records, rooms: Records, outcomes: Records) -> None:
    for index in range(len(models)):
        choices.prepare(models[index], rooms[index]["flip"])
    # The models take each step in turn, so that the processor can foresee its branches.
    for now in range(len(steps)):
        for index in range(len(models)):
            _take_step(models[index], steps[: now + 1], rooms[index], outcomes[index])


def load(notify: Notify) -> None:
    """Take the machine code from the cache, or compile it."""
    examples = np.zeros(1, choices.MODEL), np.zeros(1, STEP), np.zeros(1, _ROOM)
    signature = tuple(map(numba.typeof, [*examples, np.zeros((1, 1), OUTCOME)]))
    key = "fit", code_digest(("bench/fitting", "reports/flips.py"))
    load_compiled(key, _follow, signature, notify)


def follow(models: Records, steps: Records) -> tuple[Records, Records]:
    """An OUTCOME for each model and step, and an OVERFLOW for each model."""
    outcomes = np.zeros((len(models), len(steps)), OUTCOME)
    rooms = np.zeros(len(models), _ROOM)
    _follow(models, steps, rooms, outcomes)
    return outcomes, rooms["tally"].copy()
