"""Which games an analysis counts."""

from groundwork.command_lines import Flags, rules_flags
from groundwork.labels import STANDARD, rules_label
from groundwork.messages import Option
from groundwork.rules import Setup
from groundwork.wording import counted
from reports.errors import BadFileError
from reports.readers.inputs import Found


class Choice:
    """The setup whose games count.

    Setups are never mixed: each part is that asked for, or else that of the first game.
    """

    def __init__(
        self,
        pairs: int | None,
        match: str | None,
        extra_turn: bool | None,
        players: int | None,
        columns: int | None,
    ) -> None:
        numbers = {"pairs": pairs, "players": players, "columns": columns}
        self._wanted = {name: int(value) for name, value in numbers.items() if value is not None}
        self.rules = None
        self.left_out = 0
        self.flags: Flags = dict(self._wanted)
        if match is not None or extra_turn is not None:
            try:
                self.rules = rules_label(
                    match or "colour", True if extra_turn is None else extra_turn
                )
            except ValueError as error:
                raise BadFileError(str(error)) from None
            chosen = {"match": "colour"} if self.rules == STANDARD else rules_flags(self.rules)
            self.flags = {**self.flags, **chosen}
        self._first: Setup | None = None

    def admits(self, found: Found) -> bool:
        block = found.block
        setup = block.setup
        has_the_numbers = self._wanted.items() <= setup._asdict().items()
        if not has_the_numbers or self.rules not in (None, setup.rules):
            self.left_out += block.height
            return False
        self._first = self._first or setup
        if setup != self._first:
            raise BadFileError(f"{found.where} {block.place(0)}: " + _clash(setup, self._first))
        return True


def _clash(setup: Setup, first: Setup) -> str:
    for name in "players", "pairs", "columns":
        number = getattr(setup, name)
        if number != getattr(first, name):
            return (
                f"a table of {counted(number, name[:-1])}, after games with "
                f"{getattr(first, name)}. They cannot be averaged: choose one with "
                + Option(name)
                + "."
            )
    return (
        f"a game of the {setup.rules} rules, after games of the {first.rules} rules. They cannot "
        "be averaged: choose with "
        + Option("match", "colour")
        + ", "
        + Option("match", "rank")
        + " or "
        + Option("extra_turn", False)
        + "."
    )
