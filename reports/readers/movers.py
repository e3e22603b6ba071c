"""Set what another program's log says of whose turn it is beside what its tables show."""

from typing import NamedTuple

from groundwork.messages import Option
from reports.readers.logged_game import LogError


class _Mention(NamedTuple):
    line: int
    named: int
    to_move: int
    """By the tables, counting whoever started as 0."""
    just_moved: int | None


class Movers:
    def __init__(self) -> None:
        self.starter: int | None = None
        """Whom the log says starts, in so many words."""
        self._opening: list[_Mention] = []
        self._turns: list[_Mention] = []
        self._scorers: list[_Mention] = []

    def hear_turn(self, line: int, named: int, to_move: int, just_moved: int | None) -> None:
        if just_moved is None:
            self._opening = [_Mention(line, named, 0, None)]
        else:
            self._turns.append(_Mention(line, named, to_move, just_moved))

    def hear_scorer(self, line: int, named: int, mover: int) -> None:
        self._scorers.append(_Mention(line, named, mover, mover))

    @property
    def mentions(self) -> list[_Mention]:
        """The mentions that can be checked. Sentences that name only one player are chatter."""
        groups = [
            group
            for group in (self._turns, self._scorers)
            if len({mention.named for mention in group}) == 2
        ]
        return sorted(mention for group in groups for mention in group)

    @property
    def lines_checked(self) -> int:
        return len(self.mentions) + len(self._opening) if self.mentions else 0

    def names_one_mover(self, guesses: int) -> bool:
        """Whether the log gives every guess to one player, though by the tables two moved."""
        named = {mention.named for mention in self._turns}
        movers = {mention.to_move for mention in self._turns}
        return len(self._turns) >= guesses - 1 and len(named) == 1 and len(movers) == 2

    @property
    def names_the_starter(self) -> bool:
        return self.starter is not None or bool(self._opening or self.mentions)

    def who_started(self) -> int:
        """Raises LogError if nothing fits."""
        said = (
            self.starter
            if self.starter is not None or not self._opening
            else self._opening[0].named
        )
        mentions = self.mentions
        starters = {mention.named ^ mention.to_move for mention in mentions}
        if len(starters) == 2 and not self._opening:  # it may name the mover after the table
            starters = {mention.named ^ (mention.just_moved or 0) for mention in mentions}
        if len(starters) < 2 and (said is None or starters <= {said}):
            return said if said is not None else min(starters, default=0)
        expected = said or 0
        wrong = next(
            mention
            for mention in mentions
            if mention.named ^ mention.to_move != expected or mention is mentions[-1]
        )
        raise LogError(
            f"Player {wrong.named + 1} is named, but by the tables it is Player "
            f"{(wrong.to_move ^ expected) + 1}'s turn: the log hides a miss, or has another rule "
            "for turns (see " + Option("extra_turn", False) + ")",
            wrong.line,
        )
