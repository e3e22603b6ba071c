"""Which games an analysis counts."""

from collections.abc import Mapping

from groundwork.command_lines import Flags
from groundwork.messages import Option, joined
from groundwork.rules import VARIANTS, Rules, label_chosen_by
from groundwork.wording import counted
from reports.errors import BadFileError
from reports.readers.inputs import Found


class Selection:
    """The rules whose games count.

    Only the pairs may vary. Each other part is that asked for, or else that of the first game.
    """

    def __init__(self, sizes: Mapping[str, int | None], variants: Mapping[str, object]) -> None:
        self._wanted = {name: int(value) for name, value in sizes.items() if value is not None}
        self.label = None
        self.left_out = 0
        self.flags: Flags = dict(self._wanted)
        if given := {keyword: value for keyword, value in variants.items() if value is not None}:
            try:
                self.label = label_chosen_by(given)
            except ValueError as error:
                raise BadFileError(str(error)) from None
            self.flags = {**self.flags, **(Rules(label=self.label).flags or {"match": "colour"})}
        self._first: Rules | None = None

    def admits(self, found: Found) -> bool:
        block = found.block
        rules = block.rules
        has_the_numbers = self._wanted.items() <= rules.figures.items()
        if not has_the_numbers or self.label not in (None, rules.label):
            self.left_out += block.height
            return False
        self._first = self._first or rules
        if rules._replace(pairs=self._first.pairs) != self._first:
            raise BadFileError(f"{found.where} {block.place(0)}: " + _clash(rules, self._first))
        return True


def _clash(rules: Rules, first: Rules) -> str:
    for name in "players", "columns":
        number = getattr(rules, name)
        if number != getattr(first, name):
            return (
                f"a table of {counted(number, name[:-1])}, after games with "
                f"{getattr(first, name)}. They cannot be averaged: choose one with "
                + Option(name)
                + "."
            )
    options = [Option("match", "colour"), *(variant.option for variant in VARIANTS)]
    return (
        f"a game of the {rules.label} rules, after games of the {first.label} rules. They cannot "
        "be averaged: choose with " + joined(", ", options[:-1]) + " or " + options[-1] + "."
    )
