"""The letter game: a square grid of lettered pairs, for two people."""

import random
import string
from collections.abc import Callable

from bench.errors import InputError
from bench.game.limits import checked_seed
from bench.game.table import Card, CardTable
from bench.table_games.board import Board
from groundwork.messages import Option
from groundwork.rules import Rules

SIZES = (2, 4, 6)


def deal_letters(
    size: int = 4, seed: int | None = None, show: Callable[[str], object] | None = None
) -> list[list[str]]:
    """Draw the deck A A B B ... at random into a `size` by `size` grid, each card once.

    An attempt names any place in the deck, and is wasted if that card is already drawn.
    `show` receives the deck before every attempt, with a space for each drawn card.
    """
    if size not in SIZES:
        raise InputError(
            Option("size")
            + f" must be 2, 4 or 6, not {size}: the grid must hold whole pairs, and the alphabet "
            "cannot fill a larger one."
        )
    generator = random.Random(checked_seed(seed))
    deck = [letter for letter in string.ascii_uppercase[: size * size // 2] for _ in range(2)]
    drawn: list[str] = []
    while len(drawn) < len(deck):
        if show:
            show(" ".join(deck))
        # Of Random's methods, only random() is promised to repeat in every Python version.
        place = int(generator.random() * len(deck))
        if deck[place] != " ":
            drawn.append(deck[place])
            deck[place] = " "
    return [drawn[start : start + size] for start in range(0, len(drawn), size)]


def play_letters(size: int = 4, seed: int | None = None) -> CardTable:
    """Two people take turns on standard input and output. Returns the finished game."""
    seed = checked_seed(seed)
    cards = [Card(letter, ord(letter)) for row in deal_letters(size, seed) for letter in row]
    table = CardTable(cards, Rules(len(cards) // 2, columns=size))
    title = f"Letters, seed {seed}. Name a card like b2, or both like a1 b2; q quits."
    board = Board(table, size, ("Player 1", "Player 2"), title)
    with board.screen():
        while not table.over:
            if guess := table.turn(board.choose()):
                board.reveal(guess)
    print(board.result())
    return table
