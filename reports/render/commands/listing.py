"""The list of strategies."""

from typing import NamedTuple

from groundwork.command_lines import provenance
from groundwork.labels import printable
from groundwork.rules import LABELS, MAX_PLAYERS
from groundwork.wording import counted, numbers_of_players, wrap
from reports.stats.frames import Figures

_SETTINGS = """\
Every strategy also takes these, as in memory:capacity=7,forget=0.05
    capacity=K  remember only the K newest cards (default: all)
    forget=P    lose each card with chance P after every guess (default: 0)
    slip=P      with chance P, turn a remembered card's neighbour (default: 0)"""


class Listing(NamedTuple):
    strategies: list[Figures]
    news: str = ""
    command: str = ""
    made_by: str = ""

    def to_dict(self) -> Figures:
        return {"strategies": self.strategies, **provenance(self.made_by, {"json": True})}

    def __repr__(self) -> str:
        if self.news:
            return f"{printable(self.news)}:\n  {printable(self.command)}"
        return "\n".join([*map(_entry, self.strategies), "", _SETTINGS])


def _entry(strategy: Figures) -> str:
    defaults = ", ".join(f"{key}={value}" for key, value in strategy["params"].items())
    text = strategy["description"]
    if strategy["notes"]:
        text += f" It keeps {counted(strategy['notes'], 'note')}, which recall does not limit."
    if len(strategy["rules"]) < len(LABELS):
        text += f" Rules: {', '.join(strategy['rules'])}."
    if len(strategy["players"]) < MAX_PLAYERS:
        text += f" For {numbers_of_players(strategy['players'])}."
    return (
        str(strategy["name"])
        + (f"  (parameters: {defaults})" if defaults else "")
        + "\n"
        + wrap(text, "    ")
    )
