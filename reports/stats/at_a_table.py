"""What every result says of the table that it is about."""

from groundwork.rules import Rules


class AtATable:
    """The attributes are those of the JSON."""

    table: Rules

    @property
    def pairs(self) -> int:
        return self.table.pairs

    @property
    def rules(self) -> str:
        return self.table.label

    @property
    def players(self) -> int:
        return self.table.players

    @property
    def columns(self) -> int:
        return self.table.columns
