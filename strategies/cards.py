"""Work with sets of cards by loops, positions and recency. All of these compile."""

import operator

from strategies.view import Cards, View


def each(cards: Cards) -> tuple[Cards, ...]:
    """The set's cards in order of position, each as a set of one."""
    cards = operator.index(cards)
    found = []
    if cards < 0:
        raise ValueError("this set has no end, as ~ makes it; write each(cards & view.table)")
    while cards:
        found.append(cards & -cards)
        cards &= cards - 1
    return tuple(found)


def at(position: int) -> Cards:
    """The set of just the card at this position."""
    if position < 0:
        raise ValueError(f"positions count from 0, so there is no card at {position}")
    return 1 << operator.index(position)


def position(card: Cards) -> int:
    """The position of a set of one card."""
    card = operator.index(card)
    if card <= 0 or card & (card - 1):
        raise ValueError("position() takes a set of exactly one card, such as each() gives")
    return card.bit_length() - 1


def neighbours(view: View, cards: Cards) -> Cards:
    """The face-down cards directly left of, right of, above or below any of these."""
    columns = view.columns
    cards = operator.index(cards)
    rows = 256 // columns + 1  # as many as the largest table has
    left_edge = ((1 << columns * rows) - 1) // ((1 << columns) - 1)
    beside = (cards << 1) & ~left_edge | (cards & ~left_edge) >> 1
    return view.table & (beside | cards << columns | cards >> columns)


def newest(view: View, cards: Cards, n: int = 1) -> Cards:
    """The `n` remembered cards of the set that were seen last; all of them if there are fewer."""
    found = seen_at_an_end(view, cards, True) if n > 0 else 0
    for _ in range(min(n, 256) - 1):
        found |= seen_at_an_end(view, cards & ~found, True)
    return found


def oldest(view: View, cards: Cards, n: int = 1) -> Cards:
    """The `n` remembered cards of the set that were seen first; all of them if there are fewer."""
    found = seen_at_an_end(view, cards, False) if n > 0 else 0
    for _ in range(min(n, 256) - 1):
        found |= seen_at_an_end(view, cards & ~found, False)
    return found


def seen_at_an_end(view: View, cards: Cards, last: bool) -> Cards:
    times = view.seen_at
    remembered = each(cards & (view.singles | view.pairs))
    return (max if last else min)(
        remembered, key=lambda card: times[card.bit_length() - 1], default=0
    )
