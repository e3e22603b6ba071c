"""Write a game as text that people, and the analyser, can read."""

from collections.abc import Iterable, Iterator

from bench.game.rules import Rules
from bench.game.table import Guess, Table
from reports.labels import STANDARD, Seating, player_name


def heading(rules: Rules, seating: Seating, seed: int | None = None, game: int = 0) -> str:
    """A transcript's first lines. Without a seed, the game has no identity: a person played it."""
    pairs = f"{rules.pairs} pairs" + ("" if rules.label == STANDARD else f", rules {rules.label}")
    title = f"({pairs})" if seed is None else f"{game} (seed {seed}, {pairs})"
    players = [f"{player_name(seat)}: {label}\n" for seat, label in enumerate(seating)]
    return "".join([f"Memory game {title}\n", *players])


def narrate(table: Table, guesses: Iterable[Guess], columns: int) -> Iterator[str]:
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
    yield "\nBoth players passed.\n" if table.stalemate else "\n"
    if table.leader is None:
        yield "It was a tie.\n"
    else:
        yield f"Player {table.leader + 1} wins with {max(table.scores)} matches!\n"
