"""Which games an analysis counts."""

from reports.command_lines import Flags, rules_flags
from reports.errors import BadFileError
from reports.labels import STANDARD, rules_label
from reports.readers.inputs import Found
from reports.setups import Setup


class Choice:
    """The setup whose games count.

    Setups are never mixed: each part is that asked for, or else that of the first game.
    """

    def __init__(self, pairs: int | None, match: str | None, extra_turn: bool | None) -> None:
        self.pairs = pairs and int(pairs)
        self.rules = None
        self.left_out = 0
        self.flags: Flags = {} if pairs is None else {"--pairs": pairs}
        if match is not None or extra_turn is not None:
            try:
                self.rules = rules_label(
                    match or "colour", True if extra_turn is None else extra_turn
                )
            except ValueError as error:
                raise BadFileError(str(error)) from None
            chosen = {"--match": "colour"} if self.rules == STANDARD else rules_flags(self.rules)
            self.flags = {**self.flags, **chosen}
        self._first: Setup | None = None

    def admits(self, found: Found) -> bool:
        block = found.block
        setup = block.setup
        if self.pairs not in (None, setup.pairs) or self.rules not in (None, setup.rules):
            self.left_out += block.height
            return False
        self._first = self._first or setup
        if setup != self._first:
            raise BadFileError(f"{found.where} {block.place(0)}: {_clash(setup, self._first)}")
        return True


def _clash(setup: Setup, first: Setup) -> str:
    if setup.pairs != first.pairs:
        return (
            f"a table of {setup.pairs} pairs, after games with {first.pairs}. "
            "They cannot be averaged: choose one with --pairs."
        )
    return (
        f"a game of the {setup.rules} rules, after games of the {first.rules} rules. "
        "They cannot be averaged: choose with --match colour, --match rank or --no-extra-turn."
    )
