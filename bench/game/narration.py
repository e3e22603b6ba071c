"""Write a game as text that people, and the analyser, can read."""

from collections.abc import Iterable, Iterator

from bench.game.table import CardTable, Guess
from groundwork.labels import Seating, player_name
from groundwork.rules import STANDARD, Rules
from groundwork.wording import counted


def _table_in_words(rules: Rules) -> str:
    parts = [f"{rules.pairs} pairs"]
    if rules.label != STANDARD or not rules.is_classic:
        parts.append(f"rules {rules.label}")
    if not rules.is_classic:
        parts += [counted(rules.players, "player"), counted(rules.columns, "column")]
    return ", ".join(parts)


def heading(rules: Rules, seating: Seating, seed: int | None = None, game: int = 0) -> str:
    """A transcript's first lines. Without a seed, the game has no identity: a person played it."""
    table = _table_in_words(rules)
    title = f"({table})" if seed is None else f"{game} (seed {seed}, {table})"
    players = [f"{player_name(seat)}: {label}\n" for seat, label in enumerate(seating)]
    return "".join([f"Memory game {title}\n", *players])


def narrate(table: CardTable, guesses: Iterable[Guess], columns: int) -> Iterator[str]:
    """A paragraph for each guess, as it is played, and then the result."""
    cells = ["OO"] * len(table.cards)
    for guess in guesses:
        one = table.cards[guess.first].face
        two = table.cards[guess.second].face
        cells[guess.first] = one
        cells[guess.second] = two
        lines = ["", f"Player {guess.seat + 1} {'passes' if guess.passed else 'guesses'}:"]
        lines += [" ".join(cells[at : at + columns]) for at in range(0, len(cells), columns)]
        if guess.matched:
            lines.append(f"Congrats! You matched the cards {one} and {two}!")
        cells[guess.first] = cells[guess.second] = "XX" if guess.matched else "OO"
        yield "\n".join(lines) + "\n"
    yield "\n".join(["", *result_in_words(table), ""])


def result_in_words(table: CardTable) -> list[str]:
    """A sentence or two on how a game ended."""
    everyone = "Both" if len(table.scores) == 2 else "All"
    stalemate = [f"{everyone} players passed."] if table.stalemate else []
    return [*stalemate, _result(table)]


def _result(table: CardTable) -> str:
    if len(table.scores) == 1:
        return f"The table is cleared in {counted(len(table.guesses), 'guess', 'guesses')}."
    if table.leader is None:
        return "It was a tie."
    return f"Player {table.leader + 1} wins with {max(table.scores)} matches!"
