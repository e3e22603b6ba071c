"""A word on stalemates, where they are so common that a score means something else."""

from collections.abc import Iterable, Mapping

from groundwork.labels import Seating, versus
from groundwork.wording import percent
from reports.render.document import Document, Role, Text
from reports.stats.standings.model import Lineup

_MANY = 0.1


def warning(shares: Mapping[Seating, float]) -> Document:
    """`shares` has, for each lineup, the share of its games that end in stalemate."""
    many = {lineup: share for lineup, share in shares.items() if share >= _MANY}
    if not many:
        return []
    most = max(many, key=many.__getitem__)
    of_whom = f" of {versus(most)}" if len(shares) > 1 else ""
    others = " It is common in others too." if len(many) > 1 else ""
    text = (
        f"{percent(many[most], 1)} of the games{of_whom} end in stalemate: all pass, and "
        f"the matches so far decide.{others}"
    )
    return [Text(text, Role.MORE)]


def in_games(lineups: Iterable[Lineup]) -> Document:
    return warning({one.labels: one.tally.stalemates / one.tally.games for one in lineups})
