"""The chance that a player turns a card, and what that tells of their memory.

A flip is a lapse, to any card; or tidy, to the first unknown card, if no match is remembered; or
else goes to each card in proportion to its weight. The sum of all the weights is uncertain. But
1 / sum is the integral over t of exp(-t * sum), and that has a factor for each kind of card.
"""

import numpy as np

from bench.fitting.minds import (
    LONGEST_LAG,
    MOST_CARDS,
    NOT_SHOWN,
    SUBSETS,
    Record,
    bit_of,
    compiled,
    is_shown,
    kind_of,
)
from groundwork.rules import MAX_PAIRS
from reports.flips import MOST_ALIKE

NO_CARD = -1
# The roles of a flip: a first card; a second, after a new first or one shown before. The last
# is only for weights: those of the face-up card's own kind.
FIRST, AFTER_NEW, AFTER_SHOWN, MATCHING = range(4)

MODEL = np.dtype(
    [
        ("capacity", "i8"),
        ("hazards", "f8", LONGEST_LAG + 1),  # by lag: the chance of losing a card just then
        ("forgotten", "f8"),  # its weight; that of a card never shown is 1
        ("weights", "f8", (4, MOST_ALIKE + 1)),  # of a remembered card, by role and copies
        ("lapses", "f8", 3),  # by role
        ("tidiness", "f8", 3),
    ],
    align=True,
)

# The trapezoid rule in log t, which is good to 3 in 10,000 for sums from 0.01 to 20,000.
_NODES = 24
_SPACING = 0.9
_TIMES = np.exp(_SPACING * np.arange(_NODES) - 13.6)
_SPANS = _SPACING * _TIMES
_SPANS[0] /= 1 - np.exp(-_SPACING)  # it stands for all the smaller times too
_TINY = 1e-100  # smaller numbers would be slow to multiply
_NEVER_SHOWN = _SPANS * np.maximum(np.exp(-np.outer(range(MOST_CARDS + 1), _TIMES)), _TINY)
_SIZES = np.array([subset.bit_count() for subset in range(SUBSETS)])

FLIP = np.dtype(
    [
        ("decays", "f8", (4, MOST_ALIKE + 1, MOST_ALIKE + 1, _NODES)),  # of each set of weights
        ("factors", "f8", (MAX_PAIRS, _NODES)),
        ("product", "f8", _NODES),
        ("earlier", "i8", MAX_PAIRS),  # by kind: the copies that lie before the card
        ("tidy_factors", "f8", MAX_PAIRS),
        ("nodes", "i8"),  # as a constant, it would keep LLVM from vectorising the loops
        ("card", "i8"),
        ("face_up", "i8"),
        ("role", "i8"),
        ("by_lapse", "f8"),  # the chance of the flip, and that it is a lapse
        ("by_tidiness", "f8"),
        ("chance", "f8"),
    ],
    align=True,
)


@compiled
def prepare(model: Record, flip: Record) -> None:
    flip.nodes = _NODES
    for role in range(4):
        for known in range(MOST_ALIKE + 1):
            for forgotten in range(MOST_ALIKE + 1 - known):
                weight = known * model.weights[role, known] + forgotten * model.forgotten
                for node in range(flip.nodes):
                    decay = np.exp(-min(weight * _TIMES[node], 200.0))
                    flip.decays[role, known, forgotten, node] = decay


@compiled
def _copies(mind: Record, flip: Record, kind: int) -> tuple[int, int, int]:
    """A kind's face-down copies that have been shown; the one now turned; and their role."""
    copies = mind.shown[kind]
    chosen = copies & bit_of(flip.card) if kind == kind_of(flip.card) else 0
    if kind == kind_of(flip.face_up):
        return copies & ~bit_of(flip.face_up), chosen, MATCHING
    return copies, chosen, flip.role


@compiled
def _makes_a_match(known: int, role: int) -> bool:
    return known > 1 if role == FIRST else known > 0 and role == MATCHING


@compiled
def _weight(model: Record, flip: Record, is_remembered: bool, known: int, role: int) -> float:
    """That of the card turned. A match is also what a tidy player turns."""
    weight: float = model.weights[role, known] if is_remembered else model.forgotten
    if is_remembered and _makes_a_match(known, role):
        weight /= 1 - model.tidiness[flip.role]
    return weight


@compiled
def _is_tidy(flip: Record, kind: int, remembered: int, chosen: int, role: int) -> bool:
    """Whether the card would be a tidy player's, as far as this kind goes."""
    skips_one = flip.earlier[kind] & ~remembered
    return not (skips_one or remembered & chosen or _makes_a_match(_SIZES[remembered], role))


@compiled
def _weigh(model: Record, mind: Record, flip: Record, cards: int) -> float:
    """The chance of the card, if it is picked by weight."""
    never_shown = cards
    for node in range(flip.nodes):
        flip.product[node] = 1.0
    for kind in range(mind.kinds):
        if not mind.shown[kind]:
            continue
        copies, chosen, role = _copies(mind, flip, kind)
        never_shown -= _SIZES[copies]
        for node in range(flip.nodes):
            flip.factors[kind, node] = _TINY
        for subset in range(mind.shown[kind] + 1):
            share = mind.beliefs[kind, subset]
            if share:
                known = _SIZES[subset & copies]
                forgotten = _SIZES[copies] - known
                if chosen:
                    share *= _weight(model, flip, bool(subset & chosen), known, role)
                for node in range(flip.nodes):
                    flip.factors[kind, node] += share * flip.decays[role, known, forgotten, node]
        for node in range(flip.nodes):
            flip.product[node] = max(flip.product[node] * flip.factors[kind, node], _TINY)
    integral = 0.0
    for node in range(flip.nodes):
        flip.product[node] *= _NEVER_SHOWN[never_shown, node]
        integral += flip.product[node]
    return integral


@compiled
def _tidy(mind: Record, flip: Record, place: int, face_up_place: int) -> float:
    """The chance that the card is the first unknown one, with no match remembered."""
    for kind in range(mind.kinds):
        flip.earlier[kind] = 0
    for earlier in range(place):
        card = mind.card_at[earlier]
        if earlier == face_up_place:
            continue
        if card == NOT_SHOWN:
            return 0.0
        flip.earlier[kind_of(card)] |= bit_of(card) & mind.shown[kind_of(card)]
    chance = 1.0
    for kind in range(mind.kinds):
        copies, chosen, role = _copies(mind, flip, kind)
        factor = 0.0
        for subset in range(mind.shown[kind] + 1):
            if _is_tidy(flip, kind, subset & copies, chosen, role):
                factor += mind.beliefs[kind, subset]
        flip.tidy_factors[kind] = factor
        chance *= factor
    return chance


@compiled
def _update(model: Record, mind: Record, flip: Record, by_weight: float) -> None:
    """Bayes' rule, for each kind. `by_weight` is the share of flips that are picked so."""
    for kind in range(mind.kinds):
        is_certain = mind.beliefs[kind, 0] == 1 or mind.beliefs[kind, mind.shown[kind]] == 1
        if is_certain or not mind.shown[kind]:
            continue
        copies, chosen, role = _copies(mind, flip, kind)
        for node in range(flip.nodes):  # from now on, that of all the other kinds
            flip.factors[kind, node] = flip.product[node] / flip.factors[kind, node]
        for subset in range(mind.shown[kind] + 1):
            if not mind.beliefs[kind, subset]:
                continue
            known = _SIZES[subset & copies]
            forgotten = _SIZES[copies] - known
            integral = 0.0
            for node in range(flip.nodes):
                integral += flip.factors[kind, node] * flip.decays[role, known, forgotten, node]
            if chosen:
                integral *= _weight(model, flip, bool(subset & chosen), known, role)
            chance = flip.by_lapse + by_weight * integral
            if flip.by_tidiness and _is_tidy(flip, kind, subset & copies, chosen, role):
                chance += flip.by_tidiness / flip.tidy_factors[kind]
            mind.beliefs[kind, subset] *= chance / flip.chance


@compiled
def choose(
    model: Record, mind: Record, flip: Record, cards: int, place: int, face_up_place: int
) -> None:
    """Work out the chance of a flip among so many face-down cards, and learn from it."""
    flip.role = FIRST
    if flip.face_up != NO_CARD:
        flip.role = AFTER_SHOWN if is_shown(mind, flip.face_up) else AFTER_NEW
    lapse = model.lapses[flip.role]
    tidiness = model.tidiness[flip.role]
    by_weight = (1 - lapse) * (1 - tidiness)
    flip.by_lapse = lapse / cards
    flip.by_tidiness = (1 - lapse) * tidiness * _tidy(mind, flip, place, face_up_place)
    flip.chance = flip.by_lapse + flip.by_tidiness + by_weight * _weigh(model, mind, flip, cards)
    _update(model, mind, flip, by_weight)
