"""A strategy's answer in the form that the kernel reads."""

import numbers

from strategies import PASS, View


def offer_of(answer: object, view: View, card: int, top_bit: int) -> int:
    """The cards to pick from; for a pass, the singles less 2 ** top_bit; 0 for a fault."""
    if isinstance(answer, bool) or not isinstance(answer, int | numbers.Integral):
        return 0
    cards = int(answer)
    if cards == PASS:
        return view.singles - (1 << top_bit) if card == 0 and view.can_pass else 0
    return cards & view.table
