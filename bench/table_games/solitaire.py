"""Number solitaire: one player, one row of cards, positions from 0."""

import re
import shutil
import sys

from bench.game.limits import checked_seed, whole_number
from bench.game.table import Card, CardTable
from bench.table_games.prompts import ask, two_numbers
from groundwork.rules import Rules
from groundwork.wording import counted

TAKEN = -1
MOST_PAIRS = 1000
DEFAULT_SEED = 123
_SWAPS = 100_000


def generate_cards(n: int) -> list[int]:
    """The numbers 1 to n, twice: `[1, 2, 3, 1, 2, 3]` for 3."""
    return list(range(1, n + 1)) * 2


def shuffle_cards(cards: list[int], seed: int = DEFAULT_SEED) -> None:
    """Shuffle in place: 100,000 swaps of two indices, drawn as `java.util.Random(seed)` would."""
    generator = JavaRandom(seed)
    for _ in range(_SWAPS if cards else 0):
        i = generator.next_int(len(cards))
        j = generator.next_int(len(cards))
        cards[i], cards[j] = cards[j], cards[i]


def _faces(cards: list[int], x: int, y: int) -> list[str]:
    return [
        "*" if card == TAKEN else str(card) if position in (x, y) else "-"
        for position, card in enumerate(cards)
    ]


def display_cards(cards: list[int], x: int, y: int) -> None:
    """Print one line: the values at positions x and y, `*` for a taken card, `-` for the rest."""
    print(*_faces(cards, x, y))


def _display_under_ruler(cards: list[int], x: int, y: int) -> None:
    """Print each card under its position. On a terminal, a long row is cut into tens."""
    width = len(str(len(cards) - 1))
    ruler = [str(position).rjust(width) for position in range(len(cards))]
    faces = [face.rjust(width) for face in _faces(cards, x, y)]
    per_line = len(cards)
    fitting = shutil.get_terminal_size().columns // (width + 1)
    if sys.stdout.isatty() and fitting < len(cards):
        per_line = max(10, fitting // 10 * 10)
    for start in range(0, len(cards), per_line):
        print(*ruler[start : start + per_line])
        print(*faces[start : start + per_line])


def is_valid_guess(cards: list[int], x: int, y: int) -> bool:
    """Whether x and y are two different cards still in play. If not, print why."""
    if outside := [at for at in (x, y) if not 0 <= at < len(cards)]:
        print(f"Position {outside[0]} is out of range: choose from 0 to {len(cards) - 1}.")
    elif taken := [at for at in (x, y) if cards[at] == TAKEN]:
        print(f"The card at position {taken[0]} is already taken.")
    elif x == y:
        print("That is the same position twice: choose two different cards.")
    else:
        return True
    return False


def _ask_pairs() -> int:
    while True:
        answer = ask(f"How many pairs (1 to {MOST_PAIRS:,})? ")
        if re.fullmatch(r"[0-9]{1,4}|1,000", answer):  # noqa: SIM102
            if 1 <= (pairs := int(answer.replace(",", ""))) <= MOST_PAIRS:
                return pairs
        print(f"Type a whole number from 1 to {MOST_PAIRS:,}, or q to quit.")


def play_solitaire(pairs: int | None = None, seed: int = DEFAULT_SEED) -> int:
    """Play on standard input and output, and return the number of guesses that it took."""
    seed = checked_seed(seed)
    if pairs is not None:
        whole_number("pairs", pairs, 1, MOST_PAIRS)
    print(f"Number solitaire, shuffled with seed {seed} (--seed changes it). Type q to quit.")
    cards = generate_cards(pairs or _ask_pairs())
    shuffle_cards(cards, seed)
    table = CardTable(
        [Card(str(value), value) for value in cards], Rules(len(cards) // 2, players=1)
    )
    _display_under_ruler(cards, -1, -1)
    while not table.over:
        positions = two_numbers(ask(f"Two positions, 0 to {len(cards) - 1}: "))
        if positions is None:
            print("Type two positions, like 0 1 or 0,1.")
        elif is_valid_guess(cards, *positions):
            _display_under_ruler(cards, *positions)
            if table.guess(*positions).matched:
                print("A match!")
                cards[positions[0]] = cards[positions[1]] = TAKEN
    print(f"You found every pair. It took {counted(len(table.guesses), 'guess', 'guesses')}.")
    return len(table.guesses)


_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MODULUS = 2**48


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) % _MODULUS

    def next_int(self, bound: int) -> int:
        """As `nextInt(bound)`: from 0 to `bound - 1`."""
        while True:
            self._state = (self._state * _MULTIPLIER + _INCREMENT) % _MODULUS
            bits = self._state >> 17
            if bound.bit_count() == 1:  # Java takes the high bits for a power of two
                return bits * bound >> 31
            if bits - bits % bound + bound <= 2**31:  # else the draw would be biased
                return bits % bound
