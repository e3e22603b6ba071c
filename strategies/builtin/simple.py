"""The four strategies that never pass and never count."""

from strategies.strategy import Strategy
from strategies.view import Cards, View


def any_card(view: View) -> Cards:
    return view.table


def unseen_else_any(view: View) -> Cards:
    return view.unseen or view.table


def pair_else_unseen(view: View) -> Cards:
    return view.pairs or view.unseen


def match_else_unseen(view: View) -> Cards:
    return view.match or view.unseen


RANDOM = Strategy("random", any_card, any_card, description="Turns any two cards.")
UNSEEN_FIRST = Strategy(
    "unseen-first",
    unseen_else_any,
    any_card,
    description="Turns an unseen card while there is one, then any card.",
)
RANDOM_THEN_MEMORY = Strategy(
    "random-then-memory",
    any_card,
    match_else_unseen,
    description="Turns any card, then its partner if remembered, else an unseen card.",
)
MEMORY = Strategy(
    "memory",
    pair_else_unseen,
    match_else_unseen,
    description="Takes remembered pairs; else turns an unseen card, then its partner if "
    "remembered, else another unseen card.",
)
