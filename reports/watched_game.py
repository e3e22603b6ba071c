"""One game as a spectator sees it, who also knows what each player remembers."""

from typing import NamedTuple

from groundwork.labels import Seating
from groundwork.rules import Rules
from reports.guesses import Facts


class WatchedGuess(NamedTuple):
    seat: int
    first: int
    second: int
    facts: Facts
    recall_changes: list[list[int]]
    """By seat: the positions that it remembers before this guess or after it, but not both."""
    is_ordered: bool = True
    """A transcript does not say which card was turned first."""


class WatchedGame(NamedTuple):
    seed: int | None
    rules: Rules
    seating: Seating
    number: int
    faces: list[str]
    """By position."""
    guesses: list[WatchedGuess]
    ending: str
    """Who won, or what the fault was."""
    is_faulty: bool
    face_up: int | None
    """The first card of a guess that a fault cut short."""
    agents: tuple[int, ...] = ()
    """The seats whose memory is not known."""
