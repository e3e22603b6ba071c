"""The fields of a Strategy that a fingerprint covers, where another strategy reaches it.

The product's own words and defaults change no move, yet stored fingerprints cover them. So these
copies stand in for them, and must never change.
"""

from groundwork.rules import LABELS
from strategies.builtin import BUILT_IN
from strategies.strategy import Strategy

_FIELDS = "name", "first", "second", "params", "lookup", "description", "notes", "rules", "_tables"
_ANY_RULES = "standard", "rank", "no-extra-turn", "rank+no-extra-turn"
_DESCRIPTIONS = {
    "random": "Turns any two cards.",
    "unseen-first": "Turns an unseen card while there is one, then any card.",
    "random-then-memory": "Turns any card, then its partner if remembered, else an unseen card.",
    "memory": "Takes remembered pairs; else turns an unseen card, then its partner if "
    "remembered, else another unseen card.",
    "zwick-paterson": "Takes remembered pairs; else passes, or turns one or two unseen cards, "
    "for the best expected margin (Zwick and Paterson, 1993).",
    "optimal": "Takes remembered pairs; else passes, or turns one or two unseen cards, "
    "whichever gives the best chance of winning at the present score.",
}


def stored_fields(strategy: Strategy) -> dict[str, object]:
    fields = {name: getattr(strategy, name) for name in _FIELDS}
    if strategy.rules == LABELS:
        fields["rules"] = _ANY_RULES
    if strategy in BUILT_IN:
        fields["description"] = _DESCRIPTIONS.get(strategy.name, "")
    own = vars(strategy).keys() - Strategy.__dataclass_fields__.keys()  # those of a subclass
    return fields | {name: value for name, value in vars(strategy).items() if name in own}
