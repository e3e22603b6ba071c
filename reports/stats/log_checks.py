"""What an analysis could check in other programs' logs, and what it had to assume."""

from dataclasses import dataclass


@dataclass
class LogChecks:
    games: int = 0
    starters_assumed: int = 0
    """Games in which whoever moved first was taken for Player 1, as no line said otherwise."""
    mover_lines: int = 0
    winner_lines: int = 0

    def add(self, other: "LogChecks") -> None:
        self.games += other.games
        self.starters_assumed += other.starters_assumed
        self.mover_lines += other.mover_lines
        self.winner_lines += other.winner_lines
